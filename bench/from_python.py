#!/usr/bin/env python3
"""Time the whole call from a QuantumCircuit to its result, in kronket.qiskit and in Aer, and compare the states.

Exits with 1 if they differ, or if Kronket is not GOAL times as fast. docs/python.md gives the method.
"""

import argparse
import sys
import time
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

import circuits
from kronket.qiskit import Backend

GOAL = 5
AER_FUSION_SIZES = (2, 3, 4, 5)
REPEATS = 3


def timed(backend: Any, circuit: QuantumCircuit) -> tuple[float, Any]:
    """The seconds, and the counts or the state."""
    start = time.perf_counter()
    result = backend.run(circuit, shots=1024, seed_simulator=1).result()
    value = result.get_counts() if circuit.num_clbits else np.asarray(result.get_statevector())
    return time.perf_counter() - start, value


def best(backend: Any, circuit: QuantumCircuit, repeats: int) -> tuple[float, Any]:
    return min((timed(backend, circuit) for _ in range(repeats)), key=lambda trial: trial[0])


def aer(fusion: int) -> Any:
    return AerSimulator(method="statevector", fusion_max_qubit=fusion)


def contest(family: str, num_qubits: int) -> bool:
    saving = QuantumCircuit.from_qasm_str(circuits.to_qasm(num_qubits, circuits.gates(family, num_qubits)))
    measuring = saving.measure_all(inplace=False)
    saving.save_statevector()
    trials = {fusion: timed(aer(fusion), measuring)[0] for fusion in AER_FUSION_SIZES}
    fusion = min(trials, key=trials.__getitem__)
    aer_counts = min(trials[fusion], timed(aer(fusion), measuring)[0])
    aer_state, expected = timed(aer(fusion), saving)

    backend = Backend(device="CPU")
    counts, sample = best(backend, measuring, REPEATS)
    state, found = best(backend, saving, REPEATS)

    # The mean probability of the sampled outcomes tells a sample of this state from one of another.
    probabilities = np.abs(expected) ** 2
    drawn = np.repeat([probabilities[int(key, 2)] for key in sample], list(sample.values()))
    mean = np.sum(probabilities**2)
    spread = np.sqrt((np.sum(probabilities**3) - mean**2) / len(drawn))
    agrees = np.linalg.norm(found - expected) < 1e-9 and abs(drawn.mean() - mean) < 6 * spread
    cells = [
        f"{ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f}"
        for ours, theirs in ((counts, aer_counts), (state, aer_state))
    ]
    print(f"| {family} | {fusion} | {' | '.join(cells)} |{'' if agrees else ' THE RESULTS DIFFER'}", flush=True)
    return bool(agrees) and min(aer_counts / counts, aer_state / state) >= GOAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="CIRCUIT", help=f"default: {' '.join(circuits.HEADLINE)}")
    parser.add_argument("--qubits", type=int, default=22)
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - circuits.FAMILIES.keys():
        parser.error(f"there is no circuit {', '.join(sorted(unknown))}; there are {', '.join(circuits.FAMILIES)}")
    print("| circuit | Aer's fusion | counts: Kronket | Aer | ratio | state: Kronket | Aer | ratio |")
    print("|---" * 8 + "|")
    passed = [contest(family, arguments.qubits) for family in arguments.families or circuits.HEADLINE]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
