"""Checks that includes run one way, and, given the library, that it exports nothing private."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

# A file may include those of its own part, and of the parts on later lines. It belongs to the longest part with which
# its path starts. docs/architecture.md says what each is for.
LAYERS = """
    sim/analysis/ sim/plots/ sim/validation/
    sim/
    sim/run/
    sim/batch/
    sim/gradient/ sim/files/
    sim/choice/
    sim/density/ sim/reference/ sim/stabilizer/ sim/sparse/ sim/mps/
    sim/statevector/
    sim/ranks/
    sim/engine/
    sim/include/
    circuits/
    circuits/drawing/
    circuits/qasm/
    circuits/execution/
    circuits/program/
    circuits/include/
    gates/decomposition/
    gates/
    gates/noise/
    gates/pauli/ gates/operators/ gates/angles/
    gates/include/
    backends/
    backends/cpu/ backends/cuda/ backends/opencl/ backends/eigen/
    backends/gpu/
    backends/compute/
    backends/device.
    backends/batch.
    backends/pass.
    backends/support/
    backends/include/
"""
DEPTH = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}
LIBRARY = ("sim", "circuits", "gates", "backends")
CLIENTS = ("cli", "python", "examples")
SUFFIXES = (".cpp", ".hpp", ".cu", ".cuh", ".cl", ".inc")


def sources(folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in SUFFIXES)
    return sorted(str(path.relative_to(ROOT)) for path in paths)


def part_of(file):
    return max((part for part in DEPTH if file.startswith(part)), key=len)


def include_faults():
    library = sources(LIBRARY)
    by_name = {file.split("/include/")[-1]: file for file in library}
    for file in library + sources(CLIENTS):
        if (
            file in library
            and not re.fullmatch(r"[^/]*", file.removeprefix(part_of(file)))
            and part_of(file)[:-1] in LIBRARY
        ):
            yield f"{file} lies in a folder that has no place in LAYERS"
        for name in re.findall(r'#include ["<]([^">]+)', (ROOT / file).read_text()):
            header = by_name.get(name)
            if header is None:
                continue
            if (file not in library or "/include/" in file) and "/include/" not in header:
                yield f"{file} includes the private {header}"
            if file in library and part_of(file) != part_of(header) and DEPTH[part_of(header)] <= DEPTH[part_of(file)]:
                yield f"{file} includes {header}, which is not below it"


def exports(library):
    lines = subprocess.check_output(["nm", "--dynamic", "--demangle", "--defined-only", library], text=True)
    return {line.split(" ", 2)[2] for line in lines.splitlines() if line.split()[1] == "T"}


def export_faults(library, internals):
    """Of the functions in these namespaces, only those that a public header declares there are exported."""
    public = {"circuits": "", "drawing": "", "plots": ""}
    for space, header in (
        ("sim", "sim/include/kronket/ranks.hpp"),
        ("gates", "gates/include/kronket/gate.hpp"),
        ("qasm", "circuits/include/kronket/qasm.hpp"),
        ("text", "backends/include/kronket/text.hpp"),
    ):
        public[space] = (ROOT / header).read_text().split(f"{space} {{")[-1].split("} // namespace")[0]
    exported = exports(library)
    for symbol in exports(internals):
        name = re.match(r"kronket::(\w+)::([\w:]+)", symbol)
        if name and name[1] in public and (symbol in exported) != (f" {name[2]}(" in public[name[1]]):
            yield f"cmake/exports.map and the public headers disagree on {symbol}"


faults = [*include_faults(), *(export_faults(*sys.argv[1:]) if sys.argv[1:] else [])]
sys.exit("\n".join(faults) or None)
