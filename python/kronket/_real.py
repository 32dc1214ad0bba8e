"""Numbers that must be real, but that other libraries hold as complex. Only rounding is ever dropped."""

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError


def real_numbers(values: Any, what: object) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(values)
        if numbers.dtype.kind in "biuf":
            return np.asarray(numbers, np.float64, "C")
        numbers = numbers.astype(np.complex128)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be real numbers, not {reprlib.repr(values)}") from error
    if (strays := numbers[np.abs(numbers.imag) > 1e-12 * np.maximum(1, np.abs(numbers.real))]).size:
        raise InputError(f"{what} must be real, but {strays[0]} is complex")
    return numbers.real.copy()


def are_real(weights: Iterable[Any]) -> bool:
    """Whether a sum of distinct Pauli products with these weights is Hermitian."""
    numbers = np.fromiter(map(complex, weights), np.complex128)
    return not (np.abs(numbers.imag) > 1e-14 + 1e-10 * np.abs(numbers).max(initial=0)).any()
