#!/usr/bin/env python3
"""Time batches of small circuits, beside a peer's script if one is named, and noisy shots.

docs/performance.md gives the method.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import circuits

SIZES = {"cpu": ((4, 8192), (8, 2048), (12, 256)), "gpu": ((8, 8192), (12, 2048), (16, 256))}
NOISY_WIDTHS = {"cpu": (8, 12), "gpu": (14, 20)}
NOISE = {
    "version": 1,
    "channels": [
        {"after": ["cz"], "type": "depolarizing", "p": 0.01},
        {"after": ["cz", "u3"], "type": "amplitude_damping", "gamma": 0.001},
    ],
}


def report_of(*command: object, **environment: str) -> Any:
    return json.loads(subprocess.check_output([str(word) for word in command], env=os.environ | environment))


def time_tables(options: argparse.Namespace, kind: str, folder: Path) -> None:
    ratios = []
    for qubits, rows in SIZES[kind]:
        np.random.default_rng(1).uniform(-np.pi, np.pi, (rows, 20 * qubits)).tofile(folder / "table")
        own = report_of(options.bin / "bench-batches", folder / "table", options.backend, "double", qubits)
        line = f"{qubits:2} x {rows:4} on {own['device']}:"
        peer = None
        if options.peer:
            peer = report_of(sys.executable, options.peer, qubits, rows, JAX_PLATFORMS="cpu" if kind == "cpu" else "")
            if not all(math.isclose(own[key], peer[key], abs_tol=1e-10) for key in ("first_energy", "first_slope")):
                sys.exit(f"the results differ: {own} and {peer}")
        for work in ("values", "gradients"):
            line += f"  {work} {1e3 * own[work]:.2f} ms"
            if peer:
                ratios.append(peer[work] / own[work])
                line += f" (peer {1e3 * peer[work]:.1f}, ratio {ratios[-1]:.1f})"
        print(line, flush=True)
    if ratios:
        print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, worst {min(ratios):.1f}")


def time_noise(options: argparse.Namespace, kind: str, folder: Path) -> None:
    (folder / "noise.json").write_text(json.dumps(NOISE))
    for qubits in NOISY_WIDTHS[kind]:
        (folder / "rcs.qasm").write_text(circuits.to_qasm(qubits, circuits.gates("rcs", qubits)))
        command = [options.bin / "kronket", "run", folder / "rcs.qasm", "--noise", folder / "noise.json", "--json"]
        runs = [report_of(*command, "--shots", 1000, "--backend", options.backend)["seconds"] for _ in range(3)]
        seconds = statistics.median(run["plan"] + run["simulate"] + run["sample"] for run in runs)
        print(f"1,000 noisy shots of rcs on {qubits} qubits: {seconds:.3f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu", choices=("cpu", "cuda", "opencl"))
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent.parent / "build/bin")
    parser.add_argument("--peer", help="a script that takes QUBITS ROWS, and reports as bench-batches does")
    options = parser.parse_args()
    kind = "cpu" if options.backend == "cpu" else "gpu"
    with tempfile.TemporaryDirectory() as folder:
        time_tables(options, kind, Path(folder))
        time_noise(options, kind, Path(folder))


if __name__ == "__main__":
    main()
