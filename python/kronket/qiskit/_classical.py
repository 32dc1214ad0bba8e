"""Qiskit's classical expressions and variables, as Kronket's."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from qiskit.circuit import ClassicalRegister, Clbit
from qiskit.circuit.classical import expr, types

from .._core import Circuit, Classical
from ._errors import ConversionError

Bits = Mapping[Clbit, int]

_OPERATORS: dict[str, Callable[..., Classical]] = {
    "BIT_NOT": operator.invert,
    "LOGIC_NOT": Classical.logical_not,
    "NEGATE": operator.neg,
    "BIT_AND": operator.and_,
    "BIT_OR": operator.or_,
    "BIT_XOR": operator.xor,
    "LOGIC_AND": Classical.logical_and,
    "LOGIC_OR": Classical.logical_or,
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
    "SHIFT_LEFT": operator.lshift,
    "SHIFT_RIGHT": operator.rshift,
    "ADD": operator.add,
    "SUB": operator.sub,
    "MUL": operator.mul,
    "DIV": operator.truediv,
}
_WRAPPING = ("ADD", "SUB", "MUL")


class Expressions:
    """The expressions of one circuit. `bits` says where the bits of the current block lie in Kronket's circuit."""

    def __init__(self, warnings: list[str]) -> None:
        self._variables: dict[expr.Var, Classical] = {}
        self._warnings = warnings

    @property
    def has_variables(self) -> bool:
        return bool(self._variables)

    def declare(self, circuit: Circuit, variable: expr.Var, initial: Classical | int = 0) -> None:
        self._variables[variable] = circuit.add_variable(variable.name, _typed(Classical(initial), variable))

    def condition(self, condition: Any, bits: Bits) -> Classical:
        if isinstance(condition, expr.Expr):
            return self.value(condition, bits)
        target, number = condition
        if number < 0:
            raise ConversionError(f"bits cannot be compared with the negative number {number}")
        if isinstance(target, ClassicalRegister) and number >= 2**target.size:
            self._warnings.append(f"a condition is never true: the register '{target.name}' cannot hold {number}")
        return self.place(expr.lift(target), bits) == int(number)

    def place(self, node: expr.Expr, bits: Bits) -> Classical:
        """What an assignment can write to."""
        if isinstance(node, expr.Index):
            return self.place(node.target, bits)[self.value(node.index, bits)]
        if isinstance(node.var, Clbit):
            return Classical.bit(bits[node.var])
        if isinstance(node.var, ClassicalRegister):
            return Classical.bits([bits[bit] for bit in node.var])
        if node not in self._variables:
            raise ConversionError(f"the variable '{node.name}' is an input, and a run cannot give it a value")
        return self._variables[node]

    def value(self, node: expr.Expr, bits: Bits) -> Classical:
        """Each step is converted to Qiskit's type for it, so that Kronket's rules of promotion play no part."""
        _typed(Classical(0), node)  # A duration is refused before its operands are looked at.
        match node:
            case expr.Value():
                value = Classical(node.value)
            case expr.Var():
                value = self.place(node, bits)
            case expr.Cast():
                value = self.value(node.operand, bits)
            case expr.Index():
                value = self.value(node.target, bits)[self.value(node.index, bits)]
            case expr.Unary() if node.op.name in _OPERATORS:
                value = _OPERATORS[node.op.name](self.value(node.operand, bits))
            case expr.Binary() if node.op.name in _OPERATORS:
                sides = [self.value(side, bits) for side in (node.left, node.right)]
                if node.op.name in _WRAPPING and node.type.kind is types.Uint and node.type.width < 64:
                    sides = [side.as_uint(64) for side in sides]  # Widened to a signed type, they could overflow it.
                value = _OPERATORS[node.op.name](*sides)
            case _:
                raise ConversionError(f"the classical expression {node} is of a kind that Kronket does not know")
        return _typed(value, node)


def _typed(value: Classical, node: expr.Expr) -> Classical:
    if node.type.kind is types.Uint:
        return value.as_uint(node.type.width)
    if node.type.kind is types.Bool:
        return value.as_bool()
    if node.type.kind is types.Float:
        return value.as_real()
    raise ConversionError(f"the classical expression {node} is of type {node.type}, which Kronket cannot compute with")
