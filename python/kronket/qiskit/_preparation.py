"""Prepares a state from |0...0> with one diagonal gate for each qubit, where Qiskit takes 2^n small gates."""

from collections.abc import Iterator

import numpy as np

from .._matrices import Array


def turns(amplitudes: Array) -> Iterator[tuple[int, Array]]:
    """Each qubit, from the highest down, with the entries of a diagonal on it and those above it.

    Between `h` and `h; sdg` on that qubit, the diagonal is an `ry` whose angle the others pick. It shares their weight
    between the qubit's 0 and 1, so after the last one each amplitude has its modulus.
    """
    moduli = np.abs(amplitudes)
    diagonals: list[Array] = []
    while len(moduli) > 1:
        zero, one = moduli[0::2], moduli[1::2]
        turn = np.exp(1j * np.arctan2(one, zero))
        diagonals.append(np.column_stack([turn, turn.conj()]).ravel())
        moduli = np.hypot(zero, one)
    yield from reversed(list(enumerate(diagonals)))


def phases(amplitudes: Array) -> Array:
    """The entries of the diagonal that follows the turns."""
    return np.asarray(np.exp(1j * np.angle(amplitudes)), dtype=np.complex128)
