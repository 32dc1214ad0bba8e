#!/usr/bin/env python3
"""Time gradients, Pauli sums, sweeps, noise and feedback beside other simulators, and check that the results agree.

docs/performance.md gives the method.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import circuits
import workload_inputs as inputs
import workload_peers as peers

Json = dict[str, Any]


class Kronket:
    """Runs each workload in a fresh process, and gives its seconds and its values in the form that the peer does."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.command = command
        self.folder = folder

    def file(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def run(self, qasm: str, *arguments: str) -> tuple[float, list[Json]]:
        command = [*self.command, self.file("circuit.qasm", qasm), "--json", "--seed", "1", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        results = [json.loads(line) for line in done.stdout.splitlines()]
        seconds = results[-1]["seconds"]
        start_up = 0 if results[0]["backend"] == "cpu" else max(result["seconds"]["setup"] for result in results)
        return seconds["total"] - seconds["parse"] - start_up, results

    def expect(self, terms: list[inputs.Term]) -> list[str]:
        lines = (f"{weight!r} " + " ".join(f"{p}{q}" for p, q in zip(word, qubits)) for weight, word, qubits in terms)
        return ["--shots", "0", "--expect", "@" + self.file("terms.txt", "\n".join(lines))]

    def noisy(self, n: int, *arguments: str) -> tuple[float, list[Json]]:
        model = {"version": 1, "channels": [{"after": ["cz"], "type": "depolarizing", "p": inputs.ERROR_RATE}]}
        qasm = circuits.to_qasm(n, circuits.gates("rcs", n))
        return self.run(qasm, "--noise", self.file("noise.json", json.dumps(model)), *arguments)

    def energy(self, family: str, n: int, terms: list[inputs.Term], *arguments: str) -> tuple[float, list[float]]:
        qasm, values = inputs.with_inputs(family, n)
        bindings = [f"--param=p{i}={value!r}" for i, value in enumerate(values)]
        seconds, (result,) = self.run(qasm, *self.expect(terms), *bindings, *arguments)
        gradient = result.get("gradients", [{}])[0]
        return seconds, [*result["expectations"], *(gradient[f"p{i}"] for i in range(len(gradient)))]

    def gradient(self, n: int) -> tuple[float, list[float]]:
        return self.energy("vqe", n, inputs.heisenberg(n), "--gradient")

    def terms(self, n: int) -> tuple[float, list[float]]:
        _, (result,) = self.run(circuits.to_qasm(n, inputs.dense_start(n)), *self.expect(inputs.random_terms(n)))
        return result["seconds"]["sample"], result["expectations"]

    def sweep(self, n: int) -> tuple[float, list[float]]:
        sets = inputs.parameter_sets(n, inputs.ROWS)
        rows = [[f"p{i}" for i in range(len(sets[0]))], *(map(repr, values) for values in sets)]
        table = self.file("rows.csv", "\n".join(map(",".join, rows)))
        qasm, _ = inputs.with_inputs("vqe", n)
        seconds, results = self.run(qasm, *self.expect(inputs.heisenberg(n)), "--sweep", table)
        return seconds, [result["expectations"][0] for result in results]

    def trajectories(self, n: int) -> tuple[float, list[float]]:
        seconds, (result,) = self.noisy(n, "--shots", str(inputs.SHOTS))
        return seconds, inputs.cross_entropy(n, result["counts"])

    def density(self, n: int) -> tuple[float, list[float]]:
        seconds, (result,) = self.noisy(n, "--method", "density", "--shots", "0", "--probabilities")
        return seconds, [result["probabilities"][f"{index:0{n}b}"] for index in range(2**n)]

    def feedback(self, n: int) -> tuple[float, list[float]]:
        seconds, (result,) = self.run(inputs.feedback_qasm(n), "--shots", str(inputs.SHOTS))
        return seconds, inputs.share_of_ones(result["counts"])


@dataclass(frozen=True)
class Workload:
    qubits: int
    run: Callable[[Kronket, int], tuple[float, list[float]]]
    peer: str
    run_peer: peers.Peer
    tolerance: float  # For sampled values, about five standard deviations of the difference.


WORKLOADS = {
    "gradient": Workload(20, Kronket.gradient, "Lightning", peers.gradient, 1e-9),
    "terms": Workload(22, Kronket.terms, "Qulacs", peers.terms, 1e-9),
    "sweep": Workload(12, Kronket.sweep, "Qulacs", peers.sweep, 1e-9),
    "trajectories": Workload(14, Kronket.trajectories, "Aer", peers.trajectories, 0.12),
    "density": Workload(12, Kronket.density, "Aer", peers.density, 1e-12),
    "feedback": Workload(16, Kronket.feedback, "Aer", peers.feedback, 0.036),
}


def measure(name: str, kronket: Kronket, reference: Kronket | None, repeats: int) -> str:
    """One row of the table. The values are checked against the peer's, or else against those of `reference`."""
    workload = WORKLOADS[name]
    runs = [workload.run(kronket, workload.qubits) for _ in range(repeats)]
    seconds = statistics.median(run[0] for run in runs)
    if reference is None:
        setting, peer_seconds, expected = min(workload.run_peer(workload.qubits), key=lambda trial: trial[1])
        row = f"{workload.peer}, {setting} | {peer_seconds:.3g} | {seconds:.3g} | {peer_seconds / seconds:.1f}"
    else:
        expected = workload.run(reference, workload.qubits)[1]
        row = f" | | {seconds:.3g} | "
    if not all(np.allclose(values, expected, rtol=0, atol=workload.tolerance) for _, values in runs):
        sys.exit(f"{name}: the results differ")
    return f"| {name} | {row} |"


def gradient_costs(kronket: Kronket, n: int, repeats: int) -> None:
    """Prints the time of an energy with its gradient, over that of the energy alone."""
    families = ("vqe", "qaoa", "chemistry", "trotter", "transpiled", "qv")
    for family, terms in (*((family, inputs.heisenberg(n)) for family in families), ("vqe", inputs.random_terms(n))):
        alone, both = (statistics.median(kronket.energy(family, n, terms, *arguments)[0] for _ in range(repeats))
                       for arguments in ([], ["--gradient"]))  # fmt: skip
        parameters = len(inputs.with_inputs(family, n)[1])
        print(f"{family}, {parameters} parameters, {len(terms)} terms: {both / alone:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--backend", default="cpu", help="a GPU is checked against Kronket's CPU, and has no peer")
    parser.add_argument("--gradient-costs", type=int, metavar="QUBITS", help="only compare gradients with energies")
    parser.add_argument("--repeats", type=int, default=3, help="Kronket's time is the median of this many")
    parser.add_argument("--kronket", default=str(Path(__file__).resolve().parents[1] / "build/bin/kronket"))
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as folder:
        kronket, on_cpu = (Kronket([options.kronket, "run", "--backend", name], Path(folder))
                           for name in (options.backend, "cpu"))  # fmt: skip
        if options.gradient_costs:
            gradient_costs(kronket, options.gradient_costs, options.repeats)
            return
        print("| work | peer | its seconds | Kronket's | ratio |\n|---|---|---:|---:|---:|")
        for name in options.workloads or WORKLOADS:
            print(measure(name, kronket, None if options.backend == "cpu" else on_cpu, options.repeats), flush=True)


if __name__ == "__main__":
    main()
