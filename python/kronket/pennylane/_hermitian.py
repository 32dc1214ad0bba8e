"""PennyLane lets any operator be measured, and then drops the imaginary part of its value. Kronket refuses it."""

from typing import Any

import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.operation import Operator

from .._real import are_real


def require_hermitian(observable: Operator) -> None:
    if not _is_hermitian(observable):
        raise DeviceError(
            f"the observable {observable!s:.80} is not Hermitian; measure its real and imaginary parts one by one"
        )


def is_hermitian_matrix(matrix: Any) -> bool:
    """Up to the rounding of single precision, in which many are made."""
    return not abs(matrix - matrix.conj().T).max() > 1e-6 * abs(matrix).max()


def _is_hermitian(observable: Operator) -> bool:
    if observable.pauli_rep is not None:
        return are_real(observable.pauli_rep.values())
    if _is_plainly_hermitian(observable):
        return True
    if observable.has_matrix:
        return is_hermitian_matrix(observable.matrix())
    return not observable.has_sparse_matrix or is_hermitian_matrix(observable.sparse_matrix())


def _is_plainly_hermitian(observable: Operator) -> bool:
    """By its parts, which spares a wide one its matrix."""
    if isinstance(observable, qml.ops.SProd):
        return are_real([observable.scalar]) and _is_hermitian(observable.base)
    if isinstance(observable, qml.ops.Sum | qml.ops.Prod):
        is_closed = isinstance(observable, qml.ops.Sum) or not observable.has_overlapping_wires
        return is_closed and all(map(_is_hermitian, observable.operands))
    return isinstance(observable, qml.Projector)
