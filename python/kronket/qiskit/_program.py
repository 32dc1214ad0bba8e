"""A Qiskit circuit in Kronket's terms: OpenQASM 3 statements, and what the language cannot spell."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from qiskit.circuit import Instruction, Parameter, ParameterExpression

from .._core import Circuit, Gate, InputError, Limits, PauliSum, parse
from .._matrices import Array
from ._errors import ConversionError
from ._noise import Noise

# The circuit is in memory already, so only the limits that stop an endless loop stay as they are.
_LIMITS = Limits(file_bytes=2**32 - 2, classical_steps=10**10, nesting=500)


def operands(qubits: Iterable[int]) -> str:
    return ", ".join([f"q[{qubit}]" for qubit in qubits])


def settle(qubits: Iterable[int]) -> list[str]:
    """Statements that make the measurements of `qubits` happen. Kronket would otherwise read the state before them."""
    return [f"p(0) q[{qubit}];" for qubit in sorted(qubits)]


@dataclass(frozen=True)
class Replacement:
    """A new state takes the place of the old one. After `position` statements, only the old one's phase is left."""

    position: int
    nested: bool  # In control flow.


@dataclass(frozen=True)
class Place:
    """A point of a program, after `position` statements, and what has happened by then."""

    position: int
    measured: frozenset[int]
    collapsed: frozenset[int]  # Those that nothing has touched since they were measured, on any branch.
    after_condition: bool
    after_chance: bool  # Whether the state here may differ between shots.
    replacement: Replacement | None


@dataclass(frozen=True)
class Save:
    """One of Aer's save instructions."""

    operation: Instruction
    qubits: Sequence[int]
    place: Place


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
    collapsed: set[int] = field(default_factory=set)
    replacement: Replacement | None = None
    warnings: list[str] = field(default_factory=list)
    has_conditions: bool = False
    has_stores: bool = False
    has_resets: bool = False
    has_shortcuts: bool = False  # To prepared states.

    # Whether Aer would simulate each shot by itself: for an `initialize`, or for what follows a measurement.
    # It drops whatever comes after the last measurement or save, so only the second counts.
    needs_shots: bool = False
    output_needs_shots: bool = False

    # Each expression is an input of its own, which Qiskit evaluates, so every function that it has works here.
    _inputs: list[ParameterExpression] = field(default_factory=list)

    def here(self) -> Place:
        """The end of the statements so far."""
        after_chance = bool(self.measured) or self.has_resets or self.noise.has_channels
        measured, collapsed = frozenset(self.measured), frozenset(self.collapsed)
        return Place(len(self.statements), measured, collapsed, self.has_conditions, after_chance, self.replacement)

    def touch(self, qubits: Sequence[int]) -> None:
        """Notes that something other than a measurement acts on `qubits`."""
        if self.collapsed and not self.collapsed.isdisjoint(qubits):
            self.collapsed.difference_update(qubits)
            self.needs_shots = True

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

    def circuit_for_means(self, place: Place, more: Iterable[str] = ()) -> Circuit:
        """Up to `place`. The measurements of its collapsed qubits are left to `observable`, which needs no branches."""
        return self.circuit(place.position, [*settle(place.measured - place.collapsed), *more])


def observable(terms: Iterable[tuple[str, Sequence[int], float]], place: Place) -> PauliSum:
    """Of Pauli letters, their qubits and a weight. On a qubit that was just measured, X and Y average to zero."""
    total = PauliSum()
    for letters, qubits, weight in terms:
        if not any(letter in "XY" and qubit in place.collapsed for letter, qubit in zip(letters, qubits)):
            total.add(weight, letters, qubits)
    return total


def _evaluate(formula: ParameterExpression, values: Mapping[Parameter, float]) -> float:
    if isinstance(formula, Parameter):
        return _real(values[formula], formula)
    return _real(formula.bind_all({parameter: values[parameter] for parameter in formula.parameters}), formula)


def _real(number: complex, formula: ParameterExpression) -> float:
    if not (math.isfinite(number.real) and abs(number.imag) <= 1e-12 * max(1, abs(number.real))):
        raise ConversionError(f"the angle {formula} is {number}, which is not a finite real number")
    return float(number.real)
