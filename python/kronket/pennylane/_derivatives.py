"""Adjoint derivatives: whole Jacobians, and their products with cotangents."""

from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.math import Interface
from pennylane.operation import Channel
from pennylane.tape import QuantumScript

from ._gates import RULES, core_of, is_trainable
from ._paulis import Reading, all_sums, has_reading, split
from ._preprocessing import postselects
from ._program import Program
from ._runner import Reals, Runner

# Probabilities on k wires are 2^k expectations.
_WIDEST_DISTRIBUTION = 10


def obstacle(tape: QuantumScript, *, defers: bool) -> str | None:
    """What keeps the adjoint method from a tape, if anything does."""
    if tape.shots:
        return "shots"
    for op in tape.operations:
        if core_of(op).name in RULES:
            continue
        if isinstance(op, Channel | qml.QubitDensityMatrix) or postselects(op):
            return str(op.name)
        if isinstance(op, qml.ops.MidMeasure) and not defers:
            return "a mid-circuit measurement"
        if is_trainable(op) and not core_of(op).has_decomposition:
            return f"the parameters of {op.name}"
    for each in tape.measurements:
        if not has_reading(each, _WIDEST_DISTRIBUTION):
            return f"the measurement {each}"
    return None


class Derivatives:
    """Those of one tape, by its trainable parameters."""

    def __init__(self, runner: Runner, tape: QuantumScript) -> None:
        if cause := obstacle(tape, defers=False):
            raise DeviceError(f"the adjoint method is not supported with {cause}; name another diff_method")
        self._runner = runner
        self._program = Program(tape, set(tape.trainable_params))
        parameters = tape.get_parameters(trainable_only=False)
        for index in tape.trainable_params:
            if index not in self._program.column:
                raise DeviceError(
                    f"the adjoint method cannot differentiate by {tape.par_info[index]['op'].name}'s parameter; "
                    "for an observable, use a sum of Pauli products with trainable coefficients"
                )
        self._columns = [self._program.column[index] for index in tape.trainable_params]
        self._are_broadcast = [np.ndim(parameters[index]) > 0 for index in tape.trainable_params]
        self._readings = [Reading(measurement, self._program.qubit) for measurement in tape.measurements]
        self._sums = all_sums(self._readings)

    def results_and_jacobian(self, interface: Interface) -> tuple[Any, Any]:
        if interface == Interface.JAX_JIT and any(self._are_broadcast):
            raise DeviceError("under jax.jit, a derivative by a broadcast parameter needs device_vjp=True")
        expectations, gradients = self._runner.gradients(self._program, self._sums)
        parts = zip(self._readings, split(self._readings, expectations), split(self._readings, gradients))
        results, jacobians = [], []
        for reading, its_expectations, its_gradients in parts:
            results.append(self._unbatched(reading.values(its_expectations)))
            by_column = np.einsum("r...s,rsp->pr...", reading.slopes(its_expectations), its_gradients)
            entries = [
                self._on_diagonal(by_column[column]) if is_broadcast else self._unbatched(by_column[column])
                for column, is_broadcast in zip(self._columns, self._are_broadcast)
            ]
            jacobians.append(_unless_single(entries))
        return _unless_single(results), _unless_single(jacobians)

    def product(self, cotangents: Any, interface: Interface) -> Any:
        """The vector-Jacobian product, with an entry for each parameter."""
        if not self._columns:
            return ()
        rows = len(self._program.values)
        if any(reading.is_variance for reading in self._readings):
            expectations = self._runner.expectations(self._program, self._sums)
        else:
            expectations = np.zeros((rows, len(self._sums)))
        given = [cotangents] if len(self._readings) == 1 else cotangents
        parts = []
        for reading, part, cotangent in zip(self._readings, split(self._readings, expectations), given):
            # JAX puts further axes in front, to get several products at once.
            cotangent = np.asarray(cotangent, float)
            front = cotangent.shape[: max(0, cotangent.ndim - len(reading.shape) - self._program.is_broadcast)]
            shape = (*front, *[rows][: self._program.is_broadcast], *reading.shape)
            flat = np.broadcast_to(cotangent, shape).reshape(*front, rows, 1, -1)
            parts.append((flat @ reading.slopes(part).reshape(rows, flat.shape[-1], -1))[..., 0, :])
        front = np.broadcast_shapes(*(part.shape[:-2] for part in parts))
        weights = np.concatenate([np.broadcast_to(part, front + part.shape[-2:]) for part in parts], axis=-1)
        each = weights.reshape(-1, rows, len(self._sums))
        found = np.array([self._runner.weighted_gradients(self._program, self._sums, one) for one in each])
        by_row = np.moveaxis(found.reshape(*front, rows, -1), -1, 0)[self._columns]
        if interface == Interface.TORCH and any(self._are_broadcast):
            # PennyLane wants entries of one shape here. PyTorch sums over the rows for a parameter that they share.
            return tuple(by_row)
        summed = by_row.sum(axis=-1)
        return tuple(by_row[j] if is_broadcast else summed[j] for j, is_broadcast in enumerate(self._are_broadcast))

    def _unbatched(self, rows: Reals) -> Reals:
        return rows if self._program.is_broadcast else np.asarray(rows[0])

    @staticmethod
    def _on_diagonal(rows: Reals) -> Reals:
        """A row's result depends only on that row's entry of a broadcast parameter."""
        return np.asarray(np.einsum("r...,rq->r...q", rows, np.eye(len(rows))))


def _unless_single(entries: list[Any]) -> Any:
    return entries[0] if len(entries) == 1 else tuple(entries)
