#!/usr/bin/env python3
"""Time fidelities, reduced density matrices and entropies of a State on the CPU, beside NumPy on its amplitudes.

Exits with 1 if the results differ, or if NumPy is faster. docs/performance.md gives the method.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import circuits
import kronket

TOLERANCES = {"single": 1e-2, "double": 1e-9}  # NumPy's sums are in single.
SECONDS_EACH = 0.1

Call = Callable[[], Any]


def best(call: Call) -> tuple[float, Any]:
    """The least seconds of as many calls as fill SECONDS_EACH, and the result."""
    time.sleep(0.15)  # The other library's threads go on spinning for a while.
    times: list[float] = []
    while sum(times) < SECONDS_EACH:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def fidelity(a: Any, b: Any) -> Any:
    return abs(np.vdot(a, b)) ** 2


def reduced(vector: Any, qubits: list[int]) -> Any:
    width = vector.size.bit_length() - 1
    axes = [width - 1 - qubit for qubit in reversed(qubits)]
    rows = np.moveaxis(vector.reshape([2] * width), axes, range(len(axes))).reshape(2 ** len(axes), -1)
    return rows @ rows.conj().T


def entropy(vector: Any, qubits: list[int]) -> Any:
    weights = np.linalg.eigvalsh(reduced(vector, qubits))
    return -np.sum(weights[weights > 0] * np.log2(weights[weights > 0]))


def contests(simulator: kronket.Simulator, width: int, kept: list[int]) -> Iterator[tuple[str, Call, Call]]:
    circuit = kronket.qasm.parse(circuits.to_qasm(width, circuits.gates("qv", width)))
    state, twin = (simulator.simulate(circuit, method="statevector") for _ in range(2))
    amplitudes = state.to_numpy()
    loaded = simulator.prepare(amplitudes)  # Its qubits are in order, and those of a circuit's state are not.
    vector = amplitudes.astype(np.complex64) if state.precision == "single" else amplitudes
    by_numpy = partial(fidelity, vector, vector.copy())
    yield "fidelity, stored alike", partial(state.fidelity, twin), by_numpy
    yield "fidelity, stored in different orders", partial(state.fidelity, loaded), by_numpy
    for count in kept:
        qubits = list(range(count))
        yield (
            f"reduced matrix of {count}",
            partial(state.reduced_density_matrix, qubits),
            partial(reduced, vector, qubits),
        )
        if 2 * count <= width:
            yield f"entropy of {count}", partial(state.entanglement_entropy, qubits), partial(entropy, vector, qubits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qubits", type=int, default=22)
    parser.add_argument("--kept", type=int, nargs="*", default=range(1, 13), help="the widths of the reduced matrices")
    parser.add_argument("--precision", choices=TOLERANCES, nargs="+", default=TOLERANCES)
    arguments = parser.parse_args()
    print("| | precision | Kronket, ms | NumPy, ms | ratio |\n|---|---|---:|---:|---:|")
    passed = True
    for precision in arguments.precision:
        simulator = kronket.Simulator(backend="cpu", precision=precision)
        for name, *calls in contests(simulator, arguments.qubits, arguments.kept):
            (ours, found), (theirs, expected) = map(best, calls)
            agrees = bool(np.linalg.norm(found - expected) < TOLERANCES[precision] * np.linalg.norm(expected))
            cells = f"{name} | {precision} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {theirs / ours:.2f}"
            print(f"| {cells} |{'' if agrees else ' THE RESULTS DIFFER'}", flush=True)
            passed &= agrees and ours <= theirs
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
