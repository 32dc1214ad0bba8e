"""Qiskit's parameters and their expressions, as Kronket's."""

import cmath
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import Parameter, ParameterExpression

from .. import _core
from ._errors import ConversionError

Columns = Mapping[Parameter, NDArray[np.float64]]  # The value of each parameter in each run.

_UNARY: dict[str, Callable[[Any], Any]] = {
    "SIN": np.sin,
    "COS": np.cos,
    "TAN": np.tan,
    "ASIN": np.arcsin,
    "ACOS": np.arccos,
    "ATAN": np.arctan,
    "EXP": np.exp,
    "LOG": np.log,
    "ABS": lambda x: np.sqrt(x * x),
    "CONJ": lambda x: x,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "ADD": operator.add,
    "SUB": operator.sub,
    "MUL": operator.mul,
    "DIV": operator.truediv,
    "POW": operator.pow,
    "RSUB": lambda x, y: y - x,
    "RDIV": lambda x, y: y / x,
    "RPOW": lambda x, y: y**x,
}


class Angles:
    """The angles of one circuit, whose parameters keep their names.

    An expression that Kronket has no formula for, such as a sign, becomes one more parameter, which Qiskit evaluates.
    """

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        self.parameters = {parameter: _core.Parameter(parameter.name) for parameter in parameters}
        self.derived: dict[str, ParameterExpression] = {}
        self._trial = {parameter: 0.1 + 0.8 * (j * math.e % 1) for j, parameter in enumerate(self.parameters, 1)}

    def of(self, value: Any) -> float | _core.Angle:
        if isinstance(value, ParameterExpression):
            if strays := value.parameters.difference(self.parameters):
                raise ConversionError(f"a definition has the parameter '{strays.pop()}', which the circuit lacks")
            if value.parameters:
                return self.parameters[value] if isinstance(value, Parameter) else self._expression(value)
            value = _real(value.numeric(), value)
        if not math.isfinite(value):
            raise ConversionError(f"an angle of the circuit is {value}")
        return float(value)

    def table(self, names: Iterable[str], columns: Columns, num_rows: int) -> NDArray[np.float64]:
        """With a column for each of Kronket's parameters."""
        if missing := [parameter for parameter in self.parameters if parameter not in columns]:
            raise _core.InputError(f"no value was given for the circuit's parameter '{missing[0]}'")
        named: dict[str, Any] = {parameter.name: columns[parameter] for parameter in self.parameters}
        for name, formula in self.derived.items():
            rows = ({key: float(columns[key][row]) for key in formula.parameters} for row in range(num_rows))
            named[name] = [_real(formula.bind_all(values), formula) for values in rows]
        chosen = [named[name] for name in names]
        return np.array(chosen, dtype=np.float64).reshape(len(chosen), num_rows).T

    def _expression(self, formula: ParameterExpression) -> _core.Angle:
        """The steps of an expression are private to Qiskit, so their meaning is checked at one point."""
        try:
            angle = self._replay(formula._qpy_replay)
            trial = {parameter: self._trial[parameter] for parameter in formula.parameters}
            ours, theirs = angle.value({key.name: value for key, value in trial.items()}), formula.bind_all(trial)
            is_outside_domain = math.isnan(ours) and (cmath.isnan(theirs) or theirs.imag != 0)
            if is_outside_domain or cmath.isclose(ours, theirs, abs_tol=1e-12):
                return angle
        except (ArithmeticError, AttributeError, LookupError, TypeError, _core.Error):
            pass
        self.derived[name := f"{formula} (expression {len(self.derived)})"] = formula
        return _core.Parameter(name)

    def _replay(self, steps: Iterable[Any]) -> _core.Angle:
        """Each step pushes the operands that it names, and then works on the top of the stack."""
        stack: list[Any] = []
        for step in steps:
            for operand in (step.lhs, step.rhs):
                if operand is not None:
                    stack.append(self.parameters[operand] if isinstance(operand, Parameter) else float(operand))
            name = str(step.op).rpartition(".")[2]
            last = stack.pop()
            if name in _UNARY:
                stack.append(_UNARY[name](last))
            elif step.rhs is None and step.lhs is not None:
                stack.append(_BINARY[name](last, stack.pop()))
            else:
                stack.append(_BINARY[name](stack.pop(), last))
        angle: _core.Angle = stack.pop()
        return angle


def _real(number: complex, formula: ParameterExpression) -> float:
    if not (math.isfinite(number.real) and abs(number.imag) <= 1e-12 * max(1, abs(number.real))):
        raise ConversionError(f"the angle {formula} is {number}, which is not a finite real number")
    return float(number.real)
