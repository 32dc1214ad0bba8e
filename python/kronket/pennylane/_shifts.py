"""The derivatives that PennyLane gets wrong, or lacks, on a device that it cannot backpropagate through.

It takes a first derivative for a constant, so that the second is zero. It gives a real angle a complex gradient if a
result is complex, it has no shift rule for a broadcast angle, and its transforms have blind spots. Here a derivative
is a sum of the results of shifted tapes, which the framework can differentiate in turn, to any order.
"""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.measurements import ExpectationMP, ProbabilityMP, PurityMP, StateMP, VarianceMP
from pennylane.operation import Channel
from pennylane.tape import QuantumScript

from ._gates import RULES, core_of, is_variable
from ._plan import Plan
from ._preprocessing import Transformed, postselects

Arrays = Sequence[Any]


@dataclass(frozen=True)
class Shifting:
    """How the tapes of one call are run again."""

    execute: Callable[..., Any]  # PennyLane's, on this device.
    order: int  # The user's `max_diff`.
    plan: Plan
    suits: Callable[[QuantumScript], bool]  # Whether a tape has that plan.

    def separately(self, tape: QuantumScript) -> Transformed:
        """In a call of its own, and so by its own plan."""
        return [], lambda _: self.execute([tape], diff_method="best", max_diff=self.order)[0]


@dataclass(frozen=True)
class TapeFunction:
    """A tape's results, in one list, as a function of its parameters at `indices`."""

    tape: QuantumScript
    indices: list[int]
    shifting: Shifting

    def values(self, parameters: Arrays, *, differentiable: bool = False) -> Arrays:
        return self._run([parameters], differentiable)[0]

    def slopes(self, parameters: Arrays, place: int) -> Arrays:
        """By one parameter. If that is broadcast, each row's is by its own entry."""
        weights, shifts = self._rule(self.indices[place]).T.tolist()
        rows = [[*parameters[:place], parameters[place] + shift, *parameters[place + 1 :]] for shift in shifts]
        return [sum(w * value for w, value in zip(weights, values)) for values in zip(*self._run(rows, True))]

    def product(self, parameters: Arrays, place: int, cotangents: Arrays) -> Any:
        """One parameter's entry in the vector-Jacobian product."""
        shape = (*qml.math.shape(parameters[place]), -1)
        terms = (cotangent * slope for cotangent, slope in zip(cotangents, self.slopes(parameters, place)))
        return sum(qml.math.sum(qml.math.reshape(qml.math.real(term), shape), axis=-1) for term in terms)

    def require_higher_orders(self) -> None:
        if self.shifting.plan.is_linearised:
            raise DeviceError("SpecialUnitary has only a first derivative; build the gate from rotations")

    def _run(self, rows: Sequence[Arrays], differentiable: bool) -> list[Arrays]:
        tapes = [self.tape.bind_new_parameters(row, self.indices) for row in rows]
        method, order = "best" if differentiable else None, max(self.shifting.order - 1, 1)
        return [_flat(self.tape, each) for each in self.shifting.execute(tapes, diff_method=method, max_diff=order)]

    def _rule(self, index: int) -> Any:
        """Rows of a weight and a shift."""
        op, place = self.tape.par_info[index]["op"], self.tape.par_info[index]["p_idx"]
        if qml.math.ndim(op.data[place]) > (op.batch_size is not None and op.ndim_params[place] == 0):
            raise DeviceError(f"this derivative cannot be taken by the array in {op.name}")
        if isinstance(op, Channel) and self.tape.shots:
            raise DeviceError(f"with shots, this derivative cannot be taken by the parameter of {op.name}")
        # A result of degree d in the density matrix has the frequencies 1/2, 1, ..., d in each angle.
        degree = max(map(_degree, self.tape.measurements))
        if core_of(op).name in RULES and degree < np.inf and not any(map(postselects, self.tape.operations)):
            return qml.gradients.generate_shift_rule((0.5, 1.0, 1.5, 2.0)[: 2 * int(degree)])
        step = self.shifting.plan.step
        return qml.gradients.finite_diff_coeffs(1, 4, "center").T * [1 / step, step]


def _degree(measurement: Any) -> float:
    if isinstance(measurement, ExpectationMP | ProbabilityMP | StateMP):
        return 1
    return 2 if isinstance(measurement, VarianceMP | PurityMP) else np.inf


def _flat(tape: QuantumScript, results: Any) -> Arrays:
    entries = results if tape.shots.has_partitioned_shots else [results]
    return [value for entry in entries for value in (entry if len(tape.measurements) > 1 else [entry])]


def _nested(tape: QuantumScript, values: Arrays) -> Any:
    width = len(tape.measurements)
    entries = tuple(zip(*[iter(values)] * width)) if width > 1 else tuple(values)
    return entries if tape.shots.has_partitioned_shots else entries[0]


def is_complex(tape: QuantumScript) -> bool:
    return any(isinstance(each, StateMP) for each in tape.measurements)


@qml.transform
def set_misfit_aside(tape: QuantumScript, shifting: Shifting) -> Transformed:
    return ([tape], qml.devices.preprocess.null_postprocessing) if shifting.suits(tape) else shifting.separately(tape)


@qml.transform
def to_any_order(tape: QuantumScript, shifting: Shifting) -> Transformed:
    """The last step before the framework's boundary. PennyLane keeps the first derivatives that it gets right."""
    variables = {j: value for j, value in enumerate(tape.get_parameters(trainable_only=False)) if is_variable(value)}
    if not variables or shifting.plan.has_samples:
        return [tape], qml.devices.preprocess.null_postprocessing
    function, parameters = TapeFunction(tape, list(variables), shifting), list(variables.values())
    framework = importlib.import_module(f"._in_{qml.math.get_interface(parameters[0])}", __package__)
    tie = partial(framework.tie, function, parameters)
    shifts_rows = shifting.plan.method != "adjoint" and tape.batch_size and any(map(qml.math.ndim, parameters))
    defeats_pennylane = is_complex(tape) or shifts_rows or shifting.plan.blind_spot(tape)
    if defeats_pennylane or framework.must_run_alone(function, parameters):
        return [], lambda _: _nested(tape, tie([]))
    return [tape], lambda results: _nested(tape, tie(_flat(tape, results[0])))
