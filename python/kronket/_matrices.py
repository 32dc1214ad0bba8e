"""Other libraries' matrices, brought within Kronket's limits and tighter tolerances."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Array = NDArray[np.complex128]

# In qubits: the widest matrix that a gate may have, and the widest Kraus operators.
WIDEST_MATRIX = 10
WIDEST_CHANNEL = 5

_THEIR_TOLERANCE = 2e-5  # Qiskit compares with a relative tolerance of 1e-5.
_ROUNDING = 1e-13


def nearest_isometry(matrix: ArrayLike, what: str) -> Array:
    """`matrix`, with its columns made orthonormal if they are as nearly so as those libraries demand."""
    given = np.asarray(matrix, dtype=np.complex128)
    error = np.abs(given.conj().T @ given - np.eye(given.shape[1])).max()
    if error <= _ROUNDING:
        return given
    if not error <= _THEIR_TOLERANCE:
        raise InputError(f"{what} does not preserve the norm: it is off by {error:.3g}")
    left, _, right = np.linalg.svd(given, full_matrices=False)
    return np.asarray(left @ right, dtype=np.complex128)


def kraus_operators(choi: Array, what: str) -> list[Array]:
    """The fewest operators of a channel. Qiskit's own conversion drops those that weigh less than 1e-8."""
    side = round(len(choi) ** 0.5)
    weights, vectors = np.linalg.eigh(choi)
    if weights[0] < -_THEIR_TOLERANCE:
        raise InputError(f"{what} is not completely positive")
    kept = [
        np.sqrt(weight) * vector.reshape(side, side).T for weight, vector in zip(weights, vectors.T) if weight > 1e-14
    ]
    return list(nearest_isometry(np.vstack(kept), what).reshape(-1, side, side))
