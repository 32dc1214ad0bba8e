#!/usr/bin/env python3
"""Measure a split state: its time beside threads', its memory on each rank, and the planner's exchanges.

docs/distributed.md gives the method.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import circuits

ROOT = Path(__file__).resolve().parent.parent
GIB = 2**30
MIB = 2**20

Json = dict[str, Any]


def kronket(options: argparse.Namespace, qasm: str, *arguments: str, ranks: int = 1) -> tuple[Json, int]:
    """What the command prints, and the peak resident bytes of its largest process."""
    with tempfile.NamedTemporaryFile("w", suffix=".qasm") as file, tempfile.TemporaryFile() as output:
        file.write(qasm)
        file.flush()
        command = [str(options.kronket), *arguments, file.name, "--json", "--precision", options.precision]
        if ranks > 1:
            launcher = [str(ROOT / "tests/sim/ranks/launch"), str(ranks)]
            command = [*launcher, *command, "--distributed", "--split", "state"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output).pid, 0)
        if status != 0:
            sys.exit("kronket failed")
        output.seek(0)
        return json.load(output), 1024 * usage.ru_maxrss


def qasm_of(family: str, qubits: int) -> str:
    return circuits.to_qasm(qubits, circuits.gates(family, qubits))


def time(options: argparse.Namespace) -> None:
    """The least of several runs, taken in turn, of single-threaded ranks and of one process with as many threads."""
    probes = ",".join(map(str, circuits.probes(options.qubits)))
    run = ("run", "--method", "statevector", "--backend", options.backend, "--amplitudes", probes, "--threads")
    ratios = []
    print(f"| circuit | {options.ranks} threads | {options.ranks} ranks | ratio | exchanges |\n|---|---|---|---|---|")
    for family in circuits.HEADLINE:
        qasm = qasm_of(family, options.qubits)
        whole, split = [], []
        for _ in range(options.repeats):
            whole.append(kronket(options, qasm, *run, str(options.ranks))[0])
            split.append(kronket(options, qasm, *run, "1", ranks=options.ranks)[0])
        want, got = ([complex(*pair) for pair in runs[0]["amplitudes"].values()] for runs in (whole, split))
        tolerance = (1e-3 if options.precision == "single" else 1e-9) * max(map(abs, want))
        if any(abs(a - b) > tolerance for a, b in zip(got, want, strict=True)):
            sys.exit(f"{family}: the amplitudes differ")
        threads, ranks = (min(result["seconds"]["total"] for result in runs) for runs in (whole, split))
        ratios.append(ranks / threads)
        print(
            f"| {family} | {threads:.2f} s | {ranks:.2f} s | {ratios[-1]:.2f} | {split[0]['exchanges']} |", flush=True
        )
    print(f"geometric mean: {statistics.geometric_mean(ratios):.2f}")


def memory(options: argparse.Namespace) -> None:
    """Of a run that exchanges, samples, and reads a product that flips every qubit."""
    for qubits in range(options.qubits - 2, options.qubits + 1):
        qasm = qasm_of("adder", qubits)
        slice_bytes = kronket(options, qasm, "info", "--ranks", str(options.ranks))[0]["memory_bytes_per_rank"]
        run = ["run", "--method", "statevector", "--backend", "cpu", "--expect", "X" * qubits]
        _, peak = kronket(options, qasm, *run, ranks=options.ranks)
        print(f"{qubits} qubits: a slice of {slice_bytes / MIB:.0f} MiB, and {(peak - slice_bytes) / MIB:.0f} MiB more")


def plan(options: argparse.Namespace) -> None:
    """Nothing is simulated."""
    print(
        "| circuit | qubits | ranks | slice | exchanges | sent by each rank | sent in all |" + "\n" + 7 * "|---" + "|"
    )
    for qubits, ranks in ((36, 8), (42, 512)):
        for family in circuits.HEADLINE:
            info, _ = kronket(options, qasm_of(family, qubits), "info", "--ranks", str(ranks))
            print(f"| {family} | {qubits} | {ranks} | {info['memory_bytes_per_rank'] / GIB:.0f} GiB "
                  f"| {info['exchanges']} | {info['bytes_sent_per_rank'] / GIB:.0f} GiB "
                  f"| {info['bytes_sent'] / GIB / 1024:.1f} TiB |")  # fmt: skip


def main() -> None:
    measures = {measure.__name__: measure for measure in (time, memory, plan)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--qubits", type=int, default=26)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--backend", default="cpu", help="for `time`")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--precision", choices=("single", "double"), default="double")
    parser.add_argument("--kronket", type=Path, default=ROOT / "build/bin/kronket")
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
