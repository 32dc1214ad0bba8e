"""A tape's operations as one Kronket circuit, with a row of values for each entry of its broadcast."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
from numpy.typing import NDArray
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript
from pennylane.wires import Wires

from .._core import Angle, Circuit, Classical, Parameter, prepare_state
from .._front_end import add_steps, to_channel
from .._matrices import WIDEST_CHANNEL
from .._real import real_numbers
from ._gates import RULES, Angles, core_of, steps_of
from ._hermitian import is_hermitian_matrix, require_hermitian
from ._preprocessing import NAME

# A state on more wires is loaded, since preparing it takes as many gates as it has amplitudes.
_WIDEST_PREPARED = 6


def _replacement(density_matrix: Any) -> list[Any]:
    """The Kraus operators that discard a state, and put this one in its place."""
    if not is_hermitian_matrix(density_matrix):
        raise DeviceError("the matrix of a QubitDensityMatrix must be Hermitian")
    weights, vectors = np.linalg.eigh(density_matrix)
    roots = [np.sqrt(weight) * vector for weight, vector in zip(weights, vectors.T) if weight > 0]
    return [np.outer(root, old) for root in roots for old in np.eye(len(weights))]


class Program:
    """A tape's circuit, up to its final measurements.

    The parameters that are broadcast, or whose indices are in `trainable`, are symbolic. If the tape post-selects, the
    circuit has one more qubit than there are wires, `flag`, which ends as 1 where an outcome was not the wanted one.
    """

    def __init__(self, tape: QuantumScript, trainable: Collection[int] = ()) -> None:
        for measurement in tape.measurements:
            if measurement.obs is not None:
                require_hermitian(measurement.obs)
        whole = [each.wires for each in tape.measurements if type(each) is qml.measurements.StateMP]
        self.wires = Wires.all_wires([*whole, tape.wires])
        self.qubit = {wire: len(self.wires) - 1 - place for place, wire in enumerate(self.wires)}
        self.circuit = Circuit(len(self.wires))
        self.initial_state: Any = None
        self.is_noisy = False
        self.measured: list[int] = []  # The qubit of each bit.
        self.bit: dict[Operator, int] = {}
        self.flag: int | None = None
        self._wanted: dict[int, int] = {}
        self._columns: dict[int, NDArray[np.float64]] = {}

        first = 0
        for place, op in enumerate(tape.operations):
            angles = self._angles_of(op, first, trainable) if core_of(op).name in RULES else []
            first += len(op.data)
            if place == 0 and isinstance(op, qml.StatePrep):
                self._start_from(op)
            else:
                self._add(op, angles)
        self._raise_flag()

        self.column = {index: place for place, index in enumerate(self._columns)}
        self.is_broadcast = any(column.ndim for column in self._columns.values())
        self.values = (
            np.column_stack(np.broadcast_arrays(*self._columns.values())) if self._columns else np.empty((1, 0))
        )

    @property
    def is_pure(self) -> bool:
        return not self.is_noisy and not self.measured

    def wires_for(self, measurement: MeasurementProcess) -> list[Any]:
        """Those that must be measured at the end. A value from midway needs none, unless it has been deferred."""
        if measurement.mv is None:
            return list(measurement.wires)
        values = [measurement.mv] if isinstance(measurement.mv, qml.ops.MeasurementValue) else measurement.mv
        return list({each.wires[0]: None for value in values for each in value.measurements if each not in self.bit})

    def measuring(self, rotations: Iterable[Operator], wires: Sequence[Any]) -> Circuit:
        """With measurements after `rotations`. The bits are those measured midway, then the wires', then the flag."""
        circuit = self.circuit.copy()
        for op in rotations:
            add_steps(circuit, steps_of(op, op.data, self.qubit))
        qubits = [self.qubit[wire] for wire in wires] + ([] if self.flag is None else [self.flag])
        return circuit.measure(qubits, circuit.add_bits("final", len(qubits))) if qubits else circuit

    def _angles_of(self, op: Operator, first: int, trainable: Collection[int]) -> Angles:
        angles: list[Angle | float] = []
        for index, given in enumerate(op.data, first):
            value = real_numbers(given, f"the parameters of {op.name}")
            if value.ndim or index in trainable:
                self._columns[index] = value
                parameter = Parameter(f"p{index}")
                self.circuit.add_parameters([parameter])
                angles.append(parameter)
            else:
                angles.append(float(value))
        return angles

    def _start_from(self, op: qml.StatePrep) -> None:
        loads = len(op.wires) > _WIDEST_PREPARED
        vector = op.state_vector(self.wires if loads else op.wires)
        amplitudes = np.ravel(vector.toarray() if op.is_sparse else vector)
        if loads:
            self.initial_state = amplitudes
        else:
            self.circuit.append(prepare_state(amplitudes), self._operands(op))

    def _operands(self, op: Operator) -> list[int]:
        return [self.qubit[wire] for wire in reversed(op.wires)]

    def _add(self, op: Operator, angles: Angles) -> None:
        if isinstance(op, qml.ops.Conditional):
            self.circuit.when(self._condition(op.meas_val), lambda body: self._add_to(body, op.base, angles))
        elif isinstance(op, qml.ops.MidMeasure):
            self.bit[op] = self._measure(op.wires[0], op.postselect)
            if op.reset:
                self.circuit.reset(self.qubit[op.wires[0]])
        elif isinstance(op, qml.ops.qubit.BasisStateProjector):
            for wire, wanted in zip(op.wires, op.data[0]):
                self._measure(wire, wanted)
        else:
            self._add_to(self.circuit, op, angles)

    def _add_to(self, circuit: Circuit, op: Operator, angles: Angles) -> None:
        if op.name in RULES or not isinstance(op, Channel | qml.QubitDensityMatrix):
            add_steps(circuit, steps_of(op, angles, self.qubit))
            return
        if len(op.wires) > WIDEST_CHANNEL:
            raise DeviceError(f"{op.name} is not supported with {NAME} on more than {WIDEST_CHANNEL} wires")
        operators = op.kraus_matrices() if isinstance(op, Channel) else _replacement(op.data[0])
        circuit.channel(to_channel(operators, op.name), self._operands(op))
        self.is_noisy = True

    def _measure(self, wire: Any, wanted: int | None) -> int:
        (bit,) = self.circuit.add_bits(f"m{len(self.measured)}", 1)
        self.circuit.measure(self.qubit[wire], bit)
        self.measured.append(self.qubit[wire])
        if wanted is not None:
            self._wanted[bit] = int(wanted)
        return bit

    def _condition(self, value: qml.ops.MeasurementValue) -> Classical:
        """By its truth table, since the value is a Python function."""
        branches = itertools.product((0, 1), repeat=len(value.measurements))
        true = [number for number, branch in enumerate(branches) if value.processing_fn(*branch)]
        return Classical.bits([self.bit[each] for each in reversed(value.measurements)]).is_in(true)

    def _raise_flag(self) -> None:
        if not self._wanted:
            return
        (flag,) = self.circuit.add_qubits("flag", 1)
        wanted = sum(value << place for place, value in enumerate(self._wanted.values()))
        self.circuit.when(Classical.bits(list(self._wanted)) != wanted, lambda body: body.x(flag))
        self.flag = flag
        if self.initial_state is not None:
            self.initial_state = np.pad(self.initial_state, (0, len(self.initial_state)))
