#!/usr/bin/env python3
"""Time the whole call from a Cirq circuit to its result, in kronket.cirq and in qsimcirq, and compare the states.

Exits with 1 if they differ, or if Kronket is not GOAL times as fast. docs/performance.md gives the method.
"""

import os
import time
from collections.abc import Callable
from math import pi
from typing import Any

import cirq
import numpy as np
from qsimcirq import QSimOptions, QSimSimulator

import circuits
from kronket.cirq import Simulator
from whole_calls import Contest, could_be_drawn, main

GOAL = 3
QSIM_FUSION_SIZES = (2, 3, 4, 5)
REPEATS = 3

GATES: dict[str, Callable[..., Any]] = {
    "h": lambda: cirq.H,
    "sx": lambda: cirq.X**0.5,
    "rx": cirq.rx,
    "ry": cirq.ry,
    "rz": cirq.rz,
    "u3": lambda theta, phi, lam: cirq.PhasedXZGate(
        x_exponent=theta / pi, z_exponent=(phi + lam) / pi, axis_phase_exponent=0.5 - lam / pi
    ),
    "cx": lambda: cirq.CX,
    "cz": lambda: cirq.CZ,
    "cu1": lambda angle: cirq.CZ ** (angle / pi),
    "rzz": lambda angle: cirq.ZZ ** (angle / pi),
    "swap": lambda: cirq.SWAP,
    "ccx": lambda: cirq.CCX,
}


def timed(simulator: Any, circuit: Any, sampling: bool) -> tuple[float, Any]:
    """The seconds, and the outcomes as numbers or the state."""
    start = time.perf_counter()
    if sampling:
        bits = simulator.run(circuit, repetitions=1024).measurements["m"]
        return time.perf_counter() - start, bits @ (1 << np.arange(bits.shape[1]))[::-1]
    state = simulator.simulate(circuit).final_state_vector
    return time.perf_counter() - start, state


def best(simulator: Any, circuit: Any, sampling: bool) -> tuple[float, Any]:
    return min((timed(simulator, circuit, sampling) for _ in range(REPEATS)), key=lambda trial: trial[0])


def qsim(fusion: int) -> Any:
    return QSimSimulator(QSimOptions(cpu_threads=len(os.sched_getaffinity(0)), max_fused_gate_size=fusion))


def contest(family: str, num_qubits: int) -> Contest:
    line = cirq.LineQubit.range(num_qubits)
    gates = circuits.gates(family, num_qubits)
    plain = cirq.Circuit(GATES[name](*angles).on(*(line[q] for q in qubits)) for name, angles, qubits in gates)
    measuring = plain + cirq.Circuit(cirq.measure(*line, key="m"))
    fusion = min(QSIM_FUSION_SIZES, key=lambda size: timed(qsim(size), measuring, True)[0])
    qsim_shots, _ = best(qsim(fusion), measuring, True)
    qsim_state, expected = best(qsim(fusion), plain, False)

    simulator = Simulator(backend="cpu", dtype=np.complex64)
    shots, sample = best(simulator, measuring, True)
    state, found = best(simulator, plain, False)

    agrees = bool(np.linalg.norm(found - expected) < 1e-3) and could_be_drawn(sample, expected)
    return Contest(fusion, (shots, qsim_shots), (state, qsim_state), agrees)


if __name__ == "__main__":
    main(__doc__, "qsim", GOAL, contest)
