#!/usr/bin/env python3
"""Time Kronket beside other simulators, check the amplitudes, and write a table and a chart.

With no CONTEST it runs every one that this machine can. docs/performance.md gives the method.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import circuits
import kinds
import peers
import report

Json = dict[str, Any]
BENCH = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Contest:
    backend: str
    qubits: int
    precision: str
    peers: tuple[str, ...]
    has_kinds: bool = False  # The eight circuits of kinds.py, in place of the six of circuits.py.

    @property
    def name(self) -> str:
        return f"{self.backend}-{self.qubits}-{self.precision}{'-kinds' if self.has_kinds else ''}"


CONTESTS = [
    *(
        Contest(gpu, qubits, precision, ("custatevec",), qubits == 29)
        for gpu in ("cuda", "opencl")
        for qubits in (30, 29)
        for precision in ("single", "double")
    ),
    *(Contest("cuda", qubits, "double", ("custatevec",)) for qubits in (25, 22)),
    Contest("cpu", 25, "single", ("qsim", "qevedo")),
    Contest("cpu", 25, "double", ("qevedo", "prism")),
    Contest("cpu", 23, "single", ("qsim",), has_kinds=True),
    Contest("cpu", 16, "double", ("qevedo", "prism")),
]


def kronket(program: Path, *arguments: str) -> Json:
    done = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    result: Json = json.loads(done.stdout)
    return result


def as_complex(pairs: list[list[float]]) -> np.ndarray:
    return np.array([complex(*pair) for pair in pairs])


def recorded(family: str, qubits: int, precision: str) -> Json | None:
    """cuStateVec's row for an H100, with the amplitudes that it gave in double precision."""
    every = map(json.loads, (BENCH / "h100.jsonl").read_text().splitlines())
    rows = {row["precision"]: row for row in every if (row["circuit"], row["qubits"]) == (family, qubits)}
    return rows[precision] | {"amplitudes": rows["double"]["amplitudes"]} if precision in rows else None


def has_custatevec() -> bool:
    try:
        ctypes.CDLL("libcustatevec.so.1")
    except OSError:
        return False
    return True


class Runner:
    def __init__(self, contest: Contest, options: argparse.Namespace, folder: Path) -> None:
        self.contest = contest
        self.options = options
        self.folder = folder

    def run(self, gates: list[circuits.Gate], *arguments: str) -> tuple[Json, np.ndarray]:
        """One fresh process, and the amplitudes that it gives."""
        contest = self.contest
        file = self.folder / "circuit.qasm"
        file.write_text(circuits.to_qasm(contest.qubits, gates))
        probes = [str(index) for index in circuits.probes(contest.qubits)]
        result = kronket(self.options.kronket, "run", str(file), "--shots", "0", "--amplitudes", ",".join(probes),
                         "--method", "statevector", "--backend", contest.backend,
                         "--precision", contest.precision, *arguments)  # fmt: skip
        return result, as_complex([result["amplitudes"][probe] for probe in probes])

    def run_matrices(self, family: str) -> tuple[Json, np.ndarray]:
        contest = self.contest
        file = self.folder / f"{family}.json"
        if not file.exists():
            file.write_text(kinds.to_json(contest.qubits, kinds.blocks(family, contest.qubits, self.options.seed)))
        probes = [str(index) for index in circuits.probes(contest.qubits)]
        program = self.options.kronket.with_name("bench-matrices")
        command = [program, file, contest.backend, contest.precision, "statevector", *probes]
        result = json.loads(subprocess.check_output(command))
        return result, as_complex([result["amplitudes"][probe] for probe in probes])

    def peer_row(self, family: str, device: str) -> Json | None:
        """The fastest peer's best time: measured now, or recorded for this GPU, whichever is less."""
        contest, seed = self.contest, self.options.seed
        rows = []
        if contest.backend == "cpu" or has_custatevec():
            rows = [peers.best_time(peer, family, contest.qubits, contest.precision, seed) for peer in contest.peers]
        if contest.backend != "cpu" and "H100" in device and seed == 1:
            rows += filter(None, [recorded(family, contest.qubits, contest.precision)])
        return rows[-1] | {"seconds": min(row["seconds"] for row in rows)} if rows else None

    def time(self, family: str) -> Json:
        contest = self.contest
        gates = [] if family in kinds.KINDS else circuits.gates(family, contest.qubits, self.options.seed)
        runs = [self.run(gates) if gates else self.run_matrices(family) for _ in range(self.options.repeats)]
        peer = self.peer_row(family, runs[0][0]["device"])
        if peer is None:
            sys.exit(f"{contest.name}: there is no recorded {family} time for this GPU; install custatevec-cu13")
        self.check(family, runs, as_complex(peer["amplitudes"]))
        row = {"circuit": family, "device": runs[0][0]["device"], "passes": runs[0][0]["passes"],
               "seconds": median_seconds(runs), "peer_seconds": peer["seconds"]}  # fmt: skip
        if self.options.dense and gates:
            row["dense_seconds"] = self.time_dense(family, gates)
        return row

    def time_dense(self, family: str, gates: list[circuits.Gate]) -> float:
        """From a state in which every qubit is entangled, where growing lazily saves nothing."""
        start = circuits.gates("transpiled", self.contest.qubits)[: 12 * self.contest.qubits]
        state = self.folder / "start.npy"
        if not state.exists():
            self.run(start, "--save-state", str(state))
        runs = [self.run(gates, "--initial-state", str(state))]
        self.check(family, runs, self.run(start + gates)[1])
        return median_seconds(runs)

    def check(self, family: str, runs: list[tuple[Json, np.ndarray]], expected: np.ndarray) -> None:
        contest = self.contest
        if not all(peers.agrees(contest.qubits, got, expected, contest.precision == "single") for _, got in runs):
            sys.exit(f"{contest.name}: the amplitudes of {family} are wrong")


def median_seconds(runs: list[tuple[Json, np.ndarray]]) -> float:
    return float(statistics.median(result["seconds"]["plan"] + result["seconds"]["simulate"] for result, _ in runs))


def runnable(program: Path) -> list[Contest]:
    """The CPU's contests, and those of each back end with a GPU that has room for 30 qubits."""
    backends = {"cpu"} | {
        backend["name"]
        for backend in kronket(program, "devices")["backends"]
        if any(device["gpu"] and device["memory_bytes"] > 17 << 30 for device in backend["devices"])
    }
    return [contest for contest in CONTESTS if contest.backend in backends]


def main() -> None:
    by_name = {contest.name: contest for contest in CONTESTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="*", metavar="CONTEST", help=", ".join(by_name))
    parser.add_argument("--circuits", nargs="+", choices=[*circuits.FAMILIES, *kinds.KINDS])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3, help="Kronket's time is the median of this many")
    parser.add_argument("--dense", action="store_true", help="also time Kronket from a dense starting state")
    parser.add_argument("--kronket", type=Path, default=BENCH.parent / "build/bin/kronket")
    parser.add_argument("--out", type=Path, default=BENCH.parent / "build/speed", help="the folder for the results")
    options = parser.parse_args()
    if unknown := set(options.contests) - set(by_name):
        parser.error(f"no such contest: {', '.join(sorted(unknown))}")

    options.out.mkdir(parents=True, exist_ok=True)
    for contest in [by_name[name] for name in options.contests] or runnable(options.kronket):
        with tempfile.TemporaryDirectory() as folder:
            runner = Runner(contest, options, Path(folder))
            rows = []
            for family in options.circuits or (kinds.KINDS if contest.has_kinds else circuits.HEADLINE):
                rows.append(runner.time(family))
                print(contest.name, json.dumps(rows[-1]), file=sys.stderr, flush=True)
        (options.out / f"{contest.name}.json").write_text(json.dumps(vars(contest) | {"rows": rows}))
    report.write(options.out)


if __name__ == "__main__":
    main()
