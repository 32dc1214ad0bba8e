#!/usr/bin/env python3
"""Measure how Kronket scales: width, shots, start-up, long circuits, threads, busy cores, and when a GPU pays."""

import argparse
import cmath
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import circuits

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Run:
    result: dict[str, Any]
    wall_seconds: float
    peak_bytes: int

    @property
    def seconds(self) -> float:
        return float(self.result["seconds"]["plan"] + self.result["seconds"]["simulate"])


def run(options: argparse.Namespace, n: int, gates: list[circuits.Gate], *arguments: str, backend: str = "") -> Run:
    with tempfile.NamedTemporaryFile("w", suffix=".qasm") as file, tempfile.TemporaryFile() as output:
        file.write(circuits.to_qasm(n, gates))
        file.flush()
        command = [str(options.kronket), "run", file.name, "--method", "statevector", "--json"]
        start = time.perf_counter()
        child = subprocess.Popen([*command, "--backend", backend or options.backend, "--precision", options.precision,
                                  *arguments], stdout=output)  # fmt: skip
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - start
        if status != 0:
            sys.exit("kronket failed")
        output.seek(0)
        return Run(json.load(output), wall_seconds, 1024 * usage.ru_maxrss)


def size(options: argparse.Namespace) -> None:
    """The Fourier transform of cos|x> + sin|not x>, every amplitude of which is known."""
    import numpy as np  # The other measures need only the standard library.

    import peers

    n, turn = options.qubits, 0.4
    x = random.Random(n).getrandbits(n)
    gates: list[circuits.Gate] = [("ry", (2 * turn,), (0,))]
    gates += [("cx", (), (q, q + 1)) for q in range(n - 1)]
    gates += [("x", (), (q,)) for q in range(n) if x >> q & 1]
    gates += circuits.gates("qft", n)[2 * n - 1 :]
    indices = [2**n - 1, 2**n - 2, 2 ** (n - 1), 0, *circuits.probes(n)]

    def wave(source: int, index: int) -> complex:
        return cmath.exp(2j * math.pi * (source * index % 2**n) / 2**n) / math.sqrt(2**n)

    want = np.array([math.cos(turn) * wave(x, k) + math.sin(turn) * wave(2**n - 1 - x, k) for k in indices])
    done = run(options, n, gates, "--amplitudes", ",".join(map(str, indices)))
    got = np.array([complex(*done.result["amplitudes"][str(index)]) for index in indices])
    print(f"{n} qubits: relative error {np.linalg.norm(got - want) / np.linalg.norm(want):.1e}, {done.seconds:.2f} s, "
          f"peak host memory {done.peak_bytes / 2**20:.0f} MiB")  # fmt: skip
    if not peers.agrees(n, got, want, options.precision == "single"):
        sys.exit("the amplitudes are wrong")


def shots(options: argparse.Namespace) -> None:
    done = run(options, options.qubits, circuits.gates("rcs", options.qubits), "--shots", "1000000")
    print(f"a million shots from {options.qubits} qubits: {done.result['seconds']['sample']:.3f} s")


def start(options: argparse.Namespace) -> None:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run([options.kronket, "run", ROOT / "examples/bell.qasm"], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    print(f"bell.qasm as a whole process: {1000 * statistics.median(once() for _ in range(31)):.1f} ms")


def length(options: argparse.Namespace) -> None:
    rng = random.Random(1)
    for count in (100_000, 1_000_000):
        gates: list[circuits.Gate] = []
        while len(gates) < count:
            gates += [("u3", circuits.angles(rng, 3), (rng.randrange(12),)), ("cx", (), (*rng.sample(range(12), 2),))]
        seconds = run(options, 12, gates).result["seconds"]
        print(f"{count} gates on 12 qubits:", ", ".join(f"{part} {seconds[part]:.3f} s" for part in seconds))


def threads(options: argparse.Namespace) -> None:
    most = len(os.sched_getaffinity(0))
    gains = []
    for family in circuits.HEADLINE:
        gates = circuits.gates(family, options.qubits)
        one, many = (run(options, options.qubits, gates, "--threads", str(count)).seconds for count in (1, most))
        gains.append(one / many)
        print(f"{family}: 1 thread {one:.2f} s, {most} threads {many:.2f} s, {one / many:.1f} times", flush=True)
    print(f"geometric mean: {statistics.geometric_mean(gains):.1f} times")


def busy(options: argparse.Namespace) -> None:
    """All threads against one, on an idle machine and beside one busy process. Each figure is the median of 21 runs."""

    def compare(condition: str) -> float:
        ratios: list[float] = []
        for family in circuits.HEADLINE:
            gates = circuits.gates(family, options.qubits)
            pairs = [[run(options, options.qubits, gates, *flags).seconds for flags in (("--threads", "1"), ())]
                     for _ in range(21)]  # fmt: skip
            one, many = map(statistics.median, zip(*pairs))
            ratios.append(many / one)
            print(f"{condition}, {family}: 1 thread {1000 * one:.1f} ms, all threads {1000 * many:.1f} ms (slowest "
                  f"{1000 * max(pair[1] for pair in pairs):.1f}), {many / one:.2f} times as long",
                  flush=True)  # fmt: skip
        return max(ratios)

    compare("idle")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            worst = compare("busy")
        finally:
            neighbour.kill()
    if worst > 1.5:
        sys.exit("beside a busy process, all threads take more than 1.5 times as long as one")


def choosing(options: argparse.Namespace) -> None:
    """The method `auto` against `statevector`, on all fourteen circuits. Each figure is the least of five runs."""
    import kinds  # It needs NumPy.

    n = options.qubits
    texts = {f"{name}.qasm": circuits.to_qasm(n, circuits.gates(name, n)) for name in circuits.HEADLINE}
    texts |= {f"{name}.json": kinds.to_json(n, kinds.blocks(name, n)) for name in kinds.KINDS}
    losses = []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            (Path(folder) / name).write_text(text)
            program = options.kronket.with_name("bench-matrices")
            command = [program, Path(folder) / name, options.backend, options.precision]
            runs = [[json.loads(subprocess.check_output([*command, method, "0"])) for method in ("statevector", "auto")]
                    for _ in range(5)]  # fmt: skip
            named, chosen = (min(sum(run["seconds"].values()) for run in column) for column in zip(*runs))
            losses.append(chosen / named)
            taken = runs[0][1]["method"]
            print(f"{name}: {1000 * named:.1f} ms, {losses[-1] - 1:+.1%} under auto, by {taken}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(losses) - 1:+.1%}, worst {max(losses) - 1:+.1%}")


def break_even(options: argparse.Namespace) -> None:
    """Whole processes, so that each device's start-up counts."""
    for n in range(options.qubits - 4, options.qubits + 1):
        gates = circuits.gates("rcs", n)
        runs = [run(options, n, gates, backend=backend) for backend in ("cpu", options.backend, "auto")]
        print(f"{n} qubits, {len(gates)} gates: cpu {runs[0].wall_seconds:.2f} s (setup "
              f"{runs[0].result['seconds']['setup']:.2f}), {options.backend} {runs[1].wall_seconds:.2f} s, "
              f"auto took {runs[2].result['backend']}")  # fmt: skip


def main() -> None:
    measures = {each.__name__: each for each in (size, shots, start, length, threads, busy, choosing, break_even)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--qubits", type=int, help="default: 25, or 16 for busy")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--precision", choices=("single", "double"), default="single")
    parser.add_argument("--kronket", type=Path, default=ROOT / "build/bin/kronket")
    options = parser.parse_args()
    options.qubits = options.qubits or (16 if options.measure == "busy" else 25)
    measures[options.measure](options)


if __name__ == "__main__":
    main()
