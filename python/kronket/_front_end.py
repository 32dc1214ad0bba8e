"""What the front ends for PennyLane and Cirq share.

Both put the first qubit in the highest bit of an index, and Kronket puts it in the lowest. So they number their qubits
backwards, which leaves a state vector in their order, and give a matrix its operands backwards.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Channel, Circuit, Gate, State
from ._matrices import nearest_isometry

_PAULIS = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
_ROUNDING = 1e-14


class Step(NamedTuple):
    """A gate on its qubits."""

    gate: Gate
    qubits: Sequence[int]

    def controlled(self, controls: Sequence[int], values: Sequence[Any]) -> "Step":
        """Acts only where each of `controls` has its value."""
        gate = self.gate
        for value, run in itertools.groupby(map(bool, reversed(values))):
            count = len(list(run))
            gate = gate.controlled(count) if value else gate.negatively_controlled(count)
        return Step(gate, [*controls, *self.qubits])


def add_steps(circuit: Circuit, steps: Iterable[Step]) -> None:
    for gate, qubits in steps:
        circuit.apply(gate, qubits)


def matrix_step(matrix: ArrayLike, qubits: Sequence[int], what: str) -> Step:
    unitary = nearest_isometry(matrix, what)
    if not qubits:
        return Step(Gate("gphase", [np.angle(unitary.item())]), [])
    return Step(Gate.unitary(unitary), qubits[::-1])


def pauli_terms(matrix: ArrayLike) -> dict[str, complex]:
    """The matrix as a sum of Pauli strings, whose first letter is for the highest bit."""
    given = np.asarray(matrix, dtype=np.complex128)
    width = len(given).bit_length() - 1
    weights = given.reshape((2, 2) * width)
    for left in range(width, 0, -1):
        weights = np.tensordot(weights, _PAULIS / 2, ([0, left], [2, 1]))
    kept = np.argwhere(np.abs(weights) > _ROUNDING * np.abs(given).max())
    return {"".join("IXYZ"[letter] for letter in index): complex(weights[tuple(index)]) for index in kept}


def to_channel(operators: Sequence[ArrayLike], what: str) -> Channel:
    """The channel with these Kraus operators. Pauli errors are marked as such, since more methods take those."""
    stacked = nearest_isometry(np.vstack(operators), what)
    matrices: NDArray[np.complex128] = stacked.reshape(len(operators), -1, stacked.shape[1])
    errors: dict[str, float] = {}
    for matrix in matrices:
        terms = pauli_terms(matrix)
        if len(terms) > 1:
            return Channel.kraus(list(matrices))
        for paulis, weight in terms.items():
            errors[paulis] = errors.get(paulis, 0) + abs(weight) ** 2
    total = sum(errors.values())
    return Channel.pauli({paulis: weight / total for paulis, weight in errors.items()})


def collapse(circuit: Circuit, measured: Iterable[int]) -> Circuit:
    """A copy in which these qubits' measurements are not final, so that the state is read after them."""
    copy = circuit.copy()
    for qubit in measured:
        copy.x(qubit).x(qubit)
    return copy


def take_amplitudes(state: State) -> NDArray[Any]:
    """A writable array, without a copy if that can be, from a state that nothing else holds."""
    return np.asarray(state._into_numpy())  # type: ignore[attr-defined]


def method_for_noise(method: str, num_qubits: int, shots: int) -> str:
    """Without shots, noise needs a density matrix. With them, one costs as much as 2^n trajectories."""
    pays = shots == 0 or (num_qubits <= 12 and 2**num_qubits <= shots)
    return "density" if method == "auto" and pays else method
