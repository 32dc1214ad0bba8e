"""Cirq's operations as one Kronket circuit."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import cirq
import numpy as np
import sympy
from numpy.typing import NDArray

from .._core import Circuit, Classical, InputError, Parameter, ResourceError
from .._front_end import Step, matrix_step, to_channel
from .._matrices import WIDEST_CHANNEL, WIDEST_MATRIX
from .._real import real_numbers
from ._gates import RULES, Number
from ._records import Bits, Record, read_records, to_classical

# What is to be added to a circuit, once it is known how many qubits and bits that needs.
Statement = Step | Callable[[Circuit], Any]

_NARROW = 4  # As Cirq does, this takes the matrix of so narrow an operation rather than its decomposition.
_MOST_TURNS = 500  # Each shot has bits for the records of this many turns of a loop.


class UnresolvedError(InputError):
    """An operation needs numbers in place of its symbols."""


def _add_all(circuit: Circuit, statements: Iterable[Statement]) -> None:
    for statement in statements:
        if isinstance(statement, Step):
            circuit.apply(*statement)
        else:
            statement(circuit)


class Translation:
    """A circuit whose lowest qubits are `qubits`, backwards. Any others are scratch, and end as |0>.

    Each formula in symbols has become a parameter of its own.
    """

    def __init__(self, operations: Iterable[cirq.Operation], qubits: Sequence[cirq.Qid]) -> None:
        self.qubits = qubits
        self.index: dict[cirq.Qid, int] = {}
        self.is_noisy = False
        self.measured: set[int] = set()
        self._formulas: dict[sympy.Basic, Parameter] = {}
        self._records: list[Record] = []  # Those that are reported.
        self._earlier: list[Record] = []  # Those that conditions read.
        self._overflows: list[int] = []
        self._num_bits = 0
        self._indices(qubits[::-1])
        statements = self._translate_all(operations)
        self.parameters = list(self._formulas.values())
        self.circuit = Circuit(len(self.index), self._num_bits).add_parameters(self.parameters)
        _add_all(self.circuit, statements)

    def values(self, resolvers: Sequence[cirq.ParamResolver]) -> NDArray[np.float64]:
        values = np.empty((len(resolvers), len(self._formulas)))
        for row, resolver in zip(values, resolvers):
            for column, formula in enumerate(self._formulas):
                value = resolver.value_of(formula)
                if names := cirq.parameter_names(value):
                    raise UnresolvedError(f"the circuit's symbols {', '.join(sorted(names))} have no values")
                row[column] = value if isinstance(value, float) else real_numbers(value, f"the parameter {formula}")
        return values

    def records(self, samples: Bits, random: np.random.RandomState) -> dict[str, Bits]:
        if samples[:, self._overflows].any():
            raise ResourceError(f"a loop with repeat_until has taken {_MOST_TURNS} turns, the most that are recorded")
        return read_records(self._records, samples, random)

    def _indices(self, qubits: Sequence[cirq.Qid]) -> list[int]:
        try:
            return [self.index[qubit] for qubit in qubits]
        except KeyError:
            for qubit in qubits:
                if qubit.dimension != 2:
                    raise InputError(f"Kronket simulates only qubits, but {qubit!r} is a qudit") from None
            return [self.index.setdefault(qubit, len(self.index)) for qubit in qubits]

    def _new_bits(self, count: int) -> range:
        self._num_bits += count
        return range(self._num_bits - count, self._num_bits)

    def _number(self, value: Any) -> Number:
        if isinstance(value, sympy.Basic) and value.free_symbols:
            return self._formulas.setdefault(value, Parameter(f"p{len(self._formulas)}"))
        return float(value if isinstance(value, float | int) else real_numbers(value, "a gate's parameter"))

    def _translate_all(self, operations: Iterable[cirq.Operation]) -> list[Statement]:
        return [statement for op in operations for statement in self._translate(op)]

    def _translate(self, op: cirq.Operation) -> Sequence[Statement]:
        gate, qubits = op.gate, self._indices(op.qubits)
        if (rule := RULES.get(type(gate))) and (steps := rule(gate, qubits, self._number)) is not None:
            return steps
        op = op.untagged
        if isinstance(op, cirq.ClassicallyControlledOperation):
            tests = [to_classical(condition, self._earlier) for condition in op.classical_controls]
            then = functools.partial(_add_all, statements=self._translate(op.without_classical_controls()))
            return [lambda circuit: circuit.when(functools.reduce(Classical.logical_and, tests), then)]
        if isinstance(op, cirq.CircuitOperation) and not cirq.is_parameterized(op.repetitions):
            return self._translate_all(cirq.decompose_once(op)) if op.repeat_until is None else self._loop(op)
        if isinstance(op, cirq.ControlledOperation) and (cirq.is_parameterized(op) or cirq.has_unitary(op)):
            return self._controlled(op)
        if isinstance(gate, cirq.MeasurementGate):
            return self._measure(qubits, gate.mkey, inverted=gate.invert_mask, confusion=gate.confusion_map)
        if isinstance(gate, cirq.ResetChannel):
            return [lambda circuit: circuit.reset(qubits)]
        if cirq.is_parameterized(op):
            raise UnresolvedError(f"the symbols of {op} have no values")
        return self._by_protocols(op, qubits)

    def _by_protocols(self, op: cirq.Operation, qubits: list[int]) -> Sequence[Statement]:
        # The decomposition of a gate that has a matrix of its own need not have the same global phase.
        has_matrix = hasattr(op.gate, "_unitary_") or hasattr(op.gate, "_apply_unitary_")
        widest = WIDEST_MATRIX if isinstance(op.gate, cirq.MatrixGate) else 7 if has_matrix else _NARROW
        if len(qubits) <= widest and cirq.has_unitary(op):
            return [matrix_step(cirq.unitary(op), qubits, str(op))]
        if isinstance(op.gate, cirq.KrausChannel | cirq.MixedUnitaryChannel) and cirq.is_measurement(op):
            return self._recorded_channel(op, qubits)
        if (parts := cirq.decompose_once(op, None)) is not None:
            return self._translate_all(parts)
        if len(qubits) <= WIDEST_MATRIX and cirq.has_unitary(op):
            return [matrix_step(cirq.unitary(op), qubits, str(op))]
        if len(qubits) <= WIDEST_CHANNEL and cirq.has_kraus(op) and not cirq.is_measurement(op):
            return self._channel(cirq.kraus(op), qubits, op)
        raise InputError(
            f"Kronket cannot simulate {op}: it has no decomposition, and is neither a unitary on up to {WIDEST_MATRIX} "
            f"qubits nor a channel on up to {WIDEST_CHANNEL}"
        )

    def _controlled(self, op: cirq.ControlledOperation) -> list[Step]:
        statements = self._translate(op.sub_operation)
        steps = [step for step in statements if isinstance(step, Step)]
        if len(steps) < len(statements):
            raise UnresolvedError(f"the symbols of {op} have no values")
        controls = self._indices(op.controls)
        return [step.controlled(controls, values) for values in op.control_values.expand() for step in steps]

    def _channel(self, operators: Sequence[Any], qubits: list[int], op: cirq.Operation) -> list[Statement]:
        channel = to_channel(operators, str(op))
        self.is_noisy = True
        return [lambda circuit: circuit.channel(channel, qubits[::-1])]

    def _measure(self, qubits: list[int], key: cirq.MeasurementKey, **details: Any) -> list[Statement]:
        record = Record(key, self._new_bits(len(qubits)), **details)
        self._records.append(record)
        self._earlier.append(record)
        self.measured.update(qubits)
        return [lambda circuit: circuit.measure(qubits, record.bits)]

    def _recorded_channel(self, op: cirq.Operation, qubits: list[int]) -> list[Statement]:
        """A wider channel also writes the number of its operator on scratch qubits, which are measured."""
        operators = cirq.kraus(op)
        width = max(1, (len(operators) - 1).bit_length())
        if len(qubits) + width > WIDEST_CHANNEL:
            raise InputError(f"Kronket cannot record the key of {op}, which has too many qubits and operators")
        scratch = self._indices([cirq.ops.CleanQubit(place, prefix="kronket") for place in range(width)])
        basis = np.eye(2**width)
        wider = [np.kron(operator, np.outer(new, old)) for operator, new in zip(operators, basis) for old in basis]
        return [
            *self._channel(wider, qubits + scratch, op),
            *self._measure(scratch, cirq.measurement_key_obj(op), is_index=True),
            lambda circuit: circuit.reset(scratch),
        ]

    def _loop(self, op: cirq.CircuitOperation) -> list[Statement]:
        """Each turn pushes its bits, and a 1 that marks it, on to a history."""
        once = op.replace(repeat_until=None).mapped_circuit()
        keys = cirq.measurement_key_objs(once)
        first_bit, first_record, first_earlier = self._num_bits, len(self._records), len(self._earlier)
        first_overflow = len(self._overflows)
        body = self._translate_all(once.all_operations())
        if len(self._overflows) > first_overflow or keys & cirq.control_keys(once):
            raise InputError("Kronket takes no repeat_until loop that holds another, or that reads an earlier turn")
        mark = self._new_bits(1)[0]
        turn = range(first_bit, self._num_bits)
        history = self._new_bits(_MOST_TURNS * len(turn))
        offsets = [slot - first_bit for slot in reversed(history[:: len(turn)])]
        inside = self._records[first_record:]
        self._records[first_record:] = [each.moved(offset, mark + offset) for offset in offsets for each in inside]
        self._earlier[first_earlier:] = [replace(each, is_last_turn=True) for each in inside]
        self._overflows.append(history[-1])
        until = cirq.with_measurement_key_mapping(op.repeat_until, op.measurement_key_map)
        known = frozenset(record.key for record in self._earlier)
        is_done = to_classical(cirq.with_rescoped_keys(until, op.parent_path, known), self._earlier)

        def add_turn(circuit: Circuit) -> None:
            _add_all(circuit, body)
            circuit.assign(Classical.bit(mark), True)
            circuit.assign(Classical.bits(history), Classical.bits([*turn, *history[: -len(turn)]]))
            circuit.when(is_done.logical_or(Classical.bit(history[-1])), Circuit.break_loop)

        return [lambda circuit: circuit.repeat_while(Classical(True), add_turn)]
