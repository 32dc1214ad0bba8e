"""A Qiskit circuit in Kronket's terms: OpenQASM 3 statements, and what the language cannot spell."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from qiskit.circuit import Instruction, Parameter, ParameterExpression

from .._core import Circuit, Gate, InputError, Limits, parse
from ._errors import ConversionError
from ._matrices import Array
from ._noise import Noise

# The circuit is in memory already, so only the limits that stop an endless loop stay as they are.
_LIMITS = Limits(file_bytes=2**32 - 2, classical_steps=10**10, nesting=500)


def operands(qubits: Iterable[int]) -> str:
    return ", ".join([f"q[{qubit}]" for qubit in qubits])


def settle(qubits: Iterable[int]) -> list[str]:
    """Statements that make the measurements of `qubits` happen. Kronket would otherwise read the state before them."""
    return [f"p(0) q[{qubit}];" for qubit in sorted(qubits)]


@dataclass(frozen=True)
class Save:
    """One of Aer's save instructions, which comes after `position` statements."""

    operation: Instruction
    qubits: Sequence[int]
    position: int
    measured: frozenset[int]
    after_condition: bool


@dataclass
class Program:
    """The statements act on the registers `q` and `c`, which hold all the circuit's qubits and bits in its order."""

    num_qubits: int
    num_bits: int
    noise: Noise
    statements: list[str] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    initial_state: Array | None = None
    saves: list[Save] = field(default_factory=list)
    measured: set[int] = field(default_factory=set)
    has_conditions: bool = False
    has_stores: bool = False

    # Each expression is an input of its own, which Qiskit evaluates, so every function that it has works here.
    _inputs: list[ParameterExpression] = field(default_factory=list)

    def angle(self, value: Any) -> str:
        if isinstance(value, ParameterExpression):
            if value.parameters:
                self._inputs.append(value)
                return f"a{len(self._inputs) - 1}"
            value = _real(value.numeric(), value)
        if not math.isfinite(value):
            raise ConversionError(f"an angle of the circuit is {value}")
        return repr(float(value))

    def name(self, gate: Gate) -> str:
        """A name by which the statements can call `gate`."""
        name = f"g{len(self.gates)}"
        self.gates[name] = gate
        return name

    def inputs(self, values: Mapping[Parameter, float]) -> dict[str, float]:
        """The parameters of `circuit()`, given those of the Qiskit circuit."""
        try:
            return {f"a{index}": _evaluate(formula, values) for index, formula in enumerate(self._inputs)}
        except KeyError as missing:
            raise InputError(f"no value was given for the circuit's parameter '{missing.args[0]}'") from None

    def circuit(self, end: int | None = None, more: Iterable[str] = ()) -> Circuit:
        """The statements up to `end`, and then `more`."""
        lines = ["OPENQASM 3;", f"qubit[{max(self.num_qubits, 1)}] q;", f"bit[{max(self.num_bits, 1)}] c;"]
        lines += [f"input float a{index};" for index in range(len(self._inputs))]
        lines += [*self.noise.definitions, *self.statements[:end], *more]
        return parse("\n".join(lines), name="<Qiskit circuit>", limits=_LIMITS, gates=self.gates)


def _evaluate(formula: ParameterExpression, values: Mapping[Parameter, float]) -> float:
    if isinstance(formula, Parameter):
        return _real(values[formula], formula)
    return _real(formula.bind_all({parameter: values[parameter] for parameter in formula.parameters}), formula)


def _real(number: complex, formula: ParameterExpression) -> float:
    if not (math.isfinite(number.real) and abs(number.imag) <= 1e-12 * max(1, abs(number.real))):
        raise ConversionError(f"the angle {formula} is {number}, which is not a finite real number")
    return float(number.real)
