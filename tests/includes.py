"""includes.py CLANG BUILD: checks that each file of the product compiles alone, which a unity build does not show.

The standard library is precompiled, which halves the time. So only its headers can go missing unnoticed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRODUCT = ("backends", "gates", "circuits", "sim", "cli", "python")


def united_files(build):
    """With its flags, each file that the build compiles only after others of its folder."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith(".cxx"):
            flags = re.findall(r"(?:-I|-D|-isystem )\S+", entry["command"])
            for name in re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())[1:]:
                if Path(name).resolve().relative_to(ROOT).parts[0] in PRODUCT:
                    found.setdefault(name, shlex.split(" ".join(flags)))
    return found


def main(clang, build):
    files = united_files(Path(build))
    assert files, f"{build} is not a unity build"
    compiler = [clang, "-std=c++20", "-w"]
    texts = (path.read_text() for folder in PRODUCT for path in (ROOT / folder).rglob("*.[ch]pp"))
    standard = {line for text in texts for line in re.findall(r"^#include <[a-z_]+>\n", text, re.MULTILINE)}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        header, precompiled = Path(scratch, "standard.hpp"), Path(scratch, "standard.pch")
        header.write_text("".join(sorted(standard)))
        subprocess.run([*compiler, "-fpch-instantiate-templates", header, "-o", precompiled], check=True)

        def fails(name):
            command = [*compiler, "-include-pch", precompiled, "-fsyntax-only", *files[name], name]
            return subprocess.run(command, check=False).returncode != 0

        failed = [name for name, failure in zip(files, pool.map(fails, files), strict=True) if failure]
    sys.exit("\n".join(f"{name} does not compile alone" for name in failed) or None)


main(*sys.argv[1:])
