"""Qiskit's branches, loops and boxes, as the builder's."""

from collections.abc import Callable, Sequence
from functools import partial

from qiskit.circuit import (
    CASE_DEFAULT,
    BoxOp,
    ControlFlowOp,
    ForLoopOp,
    IfElseOp,
    QuantumCircuit,
    SwitchCaseOp,
    WhileLoopOp,
)
from qiskit.circuit.classical import expr

from .._core import Circuit, Classical
from ._classical import Bits, Expressions
from ._errors import ConversionError

AddBlock = Callable[[QuantumCircuit, Circuit], None]


def add_control_flow(
    circuit: Circuit, operation: ControlFlowOp, expressions: Expressions, bits: Bits, add_block: AddBlock
) -> None:
    match operation:
        case BoxOp():
            add_block(operation.blocks[0], circuit)
        case IfElseOp():
            bodies = [partial(add_block, block) for block in operation.blocks]
            circuit.when(expressions.condition(operation.condition, bits), *bodies)
        case WhileLoopOp():
            condition = expressions.condition(operation.condition, bits)
            circuit.repeat_while(condition, partial(add_block, operation.blocks[0]))
        case ForLoopOp():
            _add_for_loop(circuit, operation, expressions, add_block)
        case SwitchCaseOp():
            # A case may change what the switch has read.
            choice = circuit.add_variable("choice", expressions.value(expr.lift(operation.target), bits))
            earlier: list[int] = []
            for labels, block in operation.cases_specifier():
                numbers = [int(label) for label in labels if label is not CASE_DEFAULT]
                is_default = len(numbers) < len(labels)
                is_taken = choice.is_in(earlier).logical_not() if is_default else choice.is_in(numbers)
                circuit.when(is_taken, partial(add_block, block))
                earlier += numbers
        case _:
            raise ConversionError(f"the control flow '{operation.name}' is of a kind that Kronket does not know")


def _add_for_loop(circuit: Circuit, loop: ForLoopOp, expressions: Expressions, add_block: AddBlock) -> None:
    values, index, block = loop.params

    def with_variable(body: Circuit, value: Classical) -> None:
        expressions.declare(body, index, value)
        add_block(block, body)

    def with_angle(turns: Sequence[int], body: Circuit, turn: Classical) -> None:
        """The block is bound for each turn, and picked by bisection, which keeps a long loop fast and shallow."""
        if len(turns) == 1:
            add_block(block.assign_parameters({index: values[turns[0]]}), body)
            return
        early, late = turns[: len(turns) // 2], turns[len(turns) // 2 :]
        body.when(turn < late[0], partial(with_angle, early, turn=turn), partial(with_angle, late, turn=turn))

    if not values:
        return
    if isinstance(index, expr.Var):
        circuit.for_each(values, with_variable)
    elif index is not None and index in block.parameters:
        circuit.for_each(range(len(values)), partial(with_angle, range(len(values))))
    else:
        circuit.repeat(len(values), partial(add_block, block))
