"""Measurements as functions of the expectations of Pauli sums, which is how the device differentiates them."""

import functools
import itertools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.measurements import ExpectationMP, MeasurementProcess, ProbabilityMP, VarianceMP
from pennylane.operation import Operator
from pennylane.pauli import PauliSentence, PauliWord

from .._core import PauliSum
from .._front_end import pauli_terms
from ._gates import matrix_of
from ._runner import Reals

# A matrix on k wires is up to 4^k Pauli products.
_WIDEST_MATRIX = 6
_LETTERS = {"PauliX": "X", "PauliY": "Y", "PauliZ": "Z"}


def _parts_of(observable: Operator) -> tuple[Operator, ...]:
    if isinstance(observable, qml.ops.SProd):
        return (observable.base,)
    return tuple(observable.operands) if isinstance(observable, qml.ops.Sum | qml.ops.Prod) else ()


def _is_pauli_sum(observable: Operator) -> bool:
    if observable.pauli_rep is not None:
        return True
    if parts := _parts_of(observable):
        return all(map(_is_pauli_sum, parts))
    return len(observable.wires) <= _WIDEST_MATRIX and (observable.has_matrix or observable.has_sparse_matrix)


def _sentence_of(observable: Operator) -> PauliSentence:
    if observable.pauli_rep is not None:
        return observable.pauli_rep
    parts = [_sentence_of(part) for part in _parts_of(observable)]
    if isinstance(observable, qml.ops.SProd):
        return parts[0] * complex(observable.scalar)
    if parts:
        return functools.reduce(operator.add if isinstance(observable, qml.ops.Sum) else operator.matmul, parts)
    terms = pauli_terms(matrix_of(observable))
    return PauliSentence({PauliWord(dict(zip(observable.wires, word))): weight for word, weight in terms.items()})


def letters_of(measurement: MeasurementProcess) -> dict[Any, str] | None:
    """The Pauli matrix in whose basis each wire is measured, if the measurement is that simple."""
    observable = measurement.obs
    if observable is None:
        return dict.fromkeys(measurement.wires, "Z")
    factors = observable.operands if isinstance(observable, qml.ops.Prod) else [observable]
    if len(factors) != len(observable.wires) or any(factor.name not in _LETTERS for factor in factors):
        return None
    return {factor.wires[0]: _LETTERS[factor.name] for factor in factors}


def has_reading(measurement: MeasurementProcess, widest_distribution: int) -> bool:
    if measurement.mv is not None:
        return False
    if isinstance(measurement, ProbabilityMP):
        return 0 < len(measurement.wires) <= widest_distribution and letters_of(measurement) is not None
    is_moment = isinstance(measurement, ExpectationMP | VarianceMP)
    return is_moment and measurement.obs is not None and _is_pauli_sum(measurement.obs)


class Reading:
    """A measurement's value as a mixture of the expectations of `sums`; for a variance, less the first one's square."""

    def __init__(self, measurement: MeasurementProcess, qubit: Mapping[Any, int]) -> None:
        def to_sum(terms: Mapping[Any, Any]) -> PauliSum:
            total = PauliSum()
            for word, weight in terms.items():
                total.add(float(np.real(weight)), "".join(word.values()), [qubit[wire] for wire in word])
            return total

        self.is_variance = isinstance(measurement, VarianceMP)
        self._is_distribution = isinstance(measurement, ProbabilityMP)
        if self._is_distribution:
            letters = letters_of(measurement) or {}
            words = itertools.product(*(("I", letter) for letter in letters.values()))
            self.sums = [to_sum({PauliWord(dict(zip(letters, word))): 1}) for word in words]
            self._mixture = functools.reduce(np.kron, [np.array([[0.5, 0.5], [0.5, -0.5]])] * len(letters))
        else:
            total = to_sum(_sentence_of(measurement.obs))
            self.sums = [total, (total * total).simplified()] if self.is_variance else [total]
            self._mixture = np.eye(len(self.sums))[-1]
        self.shape = self._mixture.shape[:-1]

    def values(self, expectations: Reals) -> Reals:
        """For each row."""
        mixed: Reals = expectations @ self._mixture.T
        if self.is_variance:
            mixed -= expectations[:, 0] ** 2
        return np.maximum(mixed, 0) if self.is_variance or self._is_distribution else mixed

    def slopes(self, expectations: Reals) -> Reals:
        """The derivatives of the values by the expectations, as rows x shape x sums."""
        if self.is_variance:
            return np.column_stack([-2 * expectations[:, 0], np.ones(len(expectations))])
        return np.broadcast_to(self._mixture, (len(expectations), *self._mixture.shape))


def all_sums(readings: list[Reading]) -> list[PauliSum]:
    return [each for reading in readings for each in reading.sums]


def split(readings: list[Reading], array: Reals) -> list[Reals]:
    """Each reading's part of an array whose second axis runs over all_sums()."""
    return np.split(array, np.cumsum([len(reading.sums) for reading in readings])[:-1], axis=1)
