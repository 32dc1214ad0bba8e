#!/usr/bin/env python3
"""Time the whole call from a QuantumCircuit to its result, in kronket.qiskit and in Aer, and compare the states.

Exits with 1 if they differ, or if Kronket is not GOAL times as fast. docs/python.md gives the method.
"""

import time
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

import circuits
from kronket.qiskit import Backend
from whole_calls import Contest, could_be_drawn, main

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


def contest(family: str, num_qubits: int) -> Contest:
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

    drawn = np.repeat([int(key, 2) for key in sample], list(sample.values()))
    agrees = bool(np.linalg.norm(found - expected) < 1e-9) and could_be_drawn(drawn, expected)
    return Contest(fusion, (counts, aer_counts), (state, aer_state), agrees)


if __name__ == "__main__":
    main(__doc__, "Aer", GOAL, contest)
