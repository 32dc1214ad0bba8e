"""Writes a QuantumCircuit as a Program: its instructions, their noise, and the definitions inside them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from qiskit.circuit import (
    AnnotatedOperation,
    Barrier,
    BreakLoopOp,
    CircuitInstruction,
    ContinueLoopOp,
    ControlFlowOp,
    ControlledGate,
    ControlModifier,
    Delay,
    InverseModifier,
    Measure,
    Operation,
    QuantumCircuit,
    Reset,
    Store,
)
from qiskit.circuit.library import DiagonalGate, Initialize, StatePreparation

from .._core import Gate, InputError
from .._matrices import Array, nearest_isometry
from . import _gates, _preparation
from ._classical import Bits, Classical
from ._control_flow import write_control_flow
from ._errors import ConversionError
from ._gates import Scope
from ._noise import AerError, AerModel, Noise
from ._program import Program, Replacement, Save, operands
from ._target import WHOLE_INSTRUCTIONS

Indices = Sequence[int]

# From this width on, Qiskit takes longer to find the gates that prepare a state than Kronket takes to load it.
_NARROWEST_LOADED_STATE = 7

# Narrower states take Qiskit's few gates, in which each method finds what structure there is.
_NARROWEST_STATE_BY_DIAGONALS = 4


def translate(circuit: QuantumCircuit, noise_model: AerModel | None, may_take_shortcuts: bool = True) -> Program:
    """The shortcuts are to prepared states. They take the circuit to start from |0...0>, and need wide operations."""
    noise = Noise(noise_model)
    circuit = noise.with_relaxation(circuit)
    program = Program(circuit.num_qubits, circuit.num_clbits, noise)
    translator = _Translator(program, circuit.global_phase, may_take_shortcuts)
    try:
        translator.block(
            circuit, range(circuit.num_qubits), range(circuit.num_clbits), Scope(noise.follows_instructions)
        )
    except InputError as error:
        raise ConversionError(str(error)) from error
    return program


class _Translator:
    def __init__(self, program: Program, global_phase: Any, may_take_shortcuts: bool) -> None:
        self._program = program
        self._emit = program.statements.append
        self._classical = Classical(program.warnings)
        self._global_phase = global_phase
        self._may_take_shortcuts = may_take_shortcuts
        self._used: set[int] = set()  # The qubits that may not be in |0>.
        self._has_variables = False

    def block(self, circuit: QuantumCircuit, qubits: Indices, bits: Indices, scope: Scope) -> None:
        """`qubits` and `bits` are where those of `circuit` lie in the program."""
        qubit_places = dict(zip(circuit.qubits, qubits))
        bit_places = dict(zip(circuit.clbits, bits))
        for variable in circuit.iter_declared_vars():
            self._emit(f"{self._classical.declaration(variable)};")
            self._has_variables = True
        if circuit.global_phase != 0:
            self._emit(scope.call(f"gphase({self._program.angle(circuit.global_phase)})", ()))
        for instruction in reversed(circuit.data) if scope.inverted else circuit.data:
            self._instruction(instruction, [qubit_places[qubit] for qubit in instruction.qubits], bit_places, scope)

    def _instruction(self, instruction: CircuitInstruction, qubits: Indices, bits: Bits, scope: Scope) -> None:
        """With its noise. A gate's label replaces its name, and the error of a measurement comes before it."""
        name = instruction.name
        if name not in ("measure", "barrier") and not name.startswith("save_"):
            self._program.touch(qubits)
        self._program.needs_shots |= name == "initialize"
        error = None
        if scope.noisy and instruction.is_directive():
            scope = replace(scope, noisy=False)
        elif scope.noisy and not instruction.is_control_flow():
            is_gate = name not in ("measure", "reset", "delay", "initialize")
            error = self._program.noise.error_of((is_gate and instruction.label) or name, qubits)
            if error is not None or name in WHOLE_INSTRUCTIONS or instruction.is_standard_gate():
                scope = replace(scope, noisy=False)
        if error is not None and name == "measure":
            self._error(error, qubits)
        if instruction.is_standard_gate() and name in _gates.SPELLINGS:  # Most are, and need no Python object.
            self._emit(scope.call(_gates.spell(name, map(self._program.angle, instruction.params)), qubits))
        else:
            self._operation(instruction.operation, qubits, [bits[bit] for bit in instruction.clbits], bits, scope)
        if error is not None and name != "measure":
            self._error(error, qubits)
        if name == "reset" and error is None and not scope.nested:
            self._used.difference_update(qubits)
        elif name != "barrier":
            self._used.update(qubits)

    def _error(self, error: AerError, qubits: Indices) -> None:
        if error.num_qubits > len(qubits):
            raise ConversionError(f"an error on {error.num_qubits} qubits follows an instruction on {len(qubits)}")
        self._program.touch(qubits[: error.num_qubits])
        self._emit(f"{self._program.noise.marker_of_error(error)} {operands(qubits[: error.num_qubits])};")

    def _operation(self, operation: Operation, qubits: Indices, own: Indices, bits: Bits, scope: Scope) -> None:
        """`own` are the places of the operation's bits, and `bits` those of the block around it."""
        program = self._program
        if isinstance(operation, Barrier | Delay):
            return
        if scope.is_modified and _gates.is_irreversible(operation):
            raise ConversionError(f"the instruction '{operation.name}' cannot be controlled or inverted")
        match operation:
            case Measure():
                self._emit(f"c[{own[0]}] = measure q[{qubits[0]}];")
                program.measured.add(qubits[0])
                program.output_needs_shots = program.needs_shots
                if not scope.nested:
                    program.collapsed.add(qubits[0])
            case Reset():
                self._emit(f"reset q[{qubits[0]}];")
                program.has_resets = True
            case Store():
                place = self._classical.place(operation.lvalue, bits)
                self._emit(f"{place} = {self._classical.value(operation.rvalue, bits)};")
                program.has_stores = True
            case ControlFlowOp():
                inner = replace(scope, nested=True)
                write_control_flow(
                    operation, program, self._classical, bits, lambda body: self.block(body, qubits, own, inner)
                )
            case BreakLoopOp() | ContinueLoopOp():
                self._emit("break;" if isinstance(operation, BreakLoopOp) else "continue;")
            case _ if operation.name == "kraus":
                self._emit(f"{program.noise.marker_of_kraus(operation.params)} {operands(qubits)};")
            case _ if operation.name == "quantum_channel":
                self._error(operation._quantum_error, qubits)
            case _ if operation.name.startswith("save_") and hasattr(operation, "_subtype"):
                self._save(operation, qubits, scope)
            case _ if not scope.is_modified and (amplitudes := _gates.amplitudes_of(operation)) is not None:
                self._state(operation, amplitudes, qubits, scope)
            case _:
                self._gate(operation, qubits, own, scope)

    def _gate(self, gate: Operation, qubits: Indices, bits: Indices, scope: Scope) -> None:
        # The gates under a modifier have no names that noise could match, so Qiskit's synthesis takes its place then.
        if isinstance(gate, AnnotatedOperation) and not scope.noisy:
            self._annotated(gate.base_op, gate.modifiers, qubits, scope)
        elif isinstance(gate, ControlledGate) and not scope.noisy and _gates.only_adds_controls(gate):
            count = gate.num_ctrl_qubits
            inner = scope.controlled(qubits[:count], gate.ctrl_state)
            self._instruction(CircuitInstruction(gate.base_gate), qubits[count:], {}, inner)
        elif isinstance(gate, DiagonalGate):
            self._diagonal(gate.params, qubits, scope)
        elif not _gates.is_matrix(gate) and (definition := _gates.definition_of(gate)) is not None:
            self.block(definition, qubits, bits, scope)
        else:
            self._matrix(gate, qubits, scope)

    def _diagonal(self, entries: Sequence[complex] | Array, qubits: Indices, scope: Scope) -> None:
        for state, part in enumerate(_gates.diagonal_parts(entries)):
            inner = scope.controlled(qubits[part.num_qubits :], state)
            self._emit(inner.call(self._program.name(part), qubits[: part.num_qubits]))

    def _annotated(self, base: Operation, modifiers: Sequence[Any], qubits: Indices, scope: Scope) -> None:
        if not modifiers:
            self._instruction(CircuitInstruction(base), qubits, {}, scope)
            return
        *inner, outer = modifiers
        if isinstance(outer, InverseModifier):
            self._annotated(base, inner, qubits, scope.inverse())
        elif isinstance(outer, ControlModifier):
            count = outer.num_ctrl_qubits
            self._annotated(base, inner, qubits[count:], scope.controlled(qubits[:count], outer.ctrl_state))
        elif _gates.is_repeated(power := outer.power, len(qubits)):
            self._emit(f"for int {self._classical.new_counter()} in [1:{abs(round(power))}] {{")
            self._annotated(base, inner, qubits, replace(scope.inverse() if power < 0 else scope, nested=True))
            self._emit("}")
        else:
            self._matrix(AnnotatedOperation(base, list(modifiers)), qubits, scope)

    def _matrix(self, gate: Operation, qubits: Indices, scope: Scope) -> None:
        matrix = nearest_isometry(_gates.matrix_of(gate), f"the gate '{gate.name}'")
        if qubits:
            self._emit(scope.call(self._program.name(Gate.unitary(matrix)), qubits))
        else:
            self._emit(scope.call(f"gphase({self._program.angle(np.angle(matrix[0, 0]))})", ()))

    def _state(self, operation: Operation, amplitudes: Array, qubits: Indices, scope: Scope) -> None:
        """As in Aer, `set_statevector` keeps no earlier phase, and `initialize` of all qubits only the circuit's."""
        program = self._program
        is_whole = list(qubits) == list(range(program.num_qubits))
        is_first = not program.saves and program.initial_state is None
        is_first = is_first and all(statement.startswith("gphase") for statement in program.statements)
        is_set = operation.name == "set_statevector"
        resets = is_set or isinstance(operation, Initialize)
        if is_set and is_first:
            program.statements.clear()
        may_shorten = self._may_take_shortcuts and not scope.noisy  # Errors would follow the gates that prepare it.
        if may_shorten and is_whole and len(qubits) >= _NARROWEST_LOADED_STATE:
            if resets and not is_first and not scope.nested and not self._has_left_a_trace():
                program.statements[:] = [] if is_set else [f"gphase({program.angle(self._global_phase)});"]
                program.replacement = None
                is_first = True
            if is_first:
                program.initial_state = amplitudes
                program.has_shortcuts = True
                return
        if resets:
            program.statements += [f"reset q[{qubit}];" for qubit in qubits]
            program.has_resets |= not is_first
            if not is_first and (len(qubits) == program.num_qubits if is_set else is_whole and not scope.nested):
                program.replacement = Replacement(len(program.statements), scope.nested)
                self._emit(f"gphase({program.angle(0 if is_set else self._global_phase)});")
        # On any other state than |0...0>, what a StatePreparation does is up to Qiskit's gates for it.
        is_zero = resets or (not scope.nested and self._used.isdisjoint(qubits))
        if may_shorten and is_zero and len(qubits) >= _NARROWEST_STATE_BY_DIAGONALS:
            self._prepare_by_diagonals(amplitudes, qubits, scope)
        else:
            self._gate(StatePreparation(amplitudes, normalize=True) if resets else operation, qubits, (), scope)

    def _has_left_a_trace(self) -> bool:
        """Whether the statements so far do more than change the state."""
        program = self._program
        is_classical = program.has_stores or program.has_conditions or self._has_variables
        return is_classical or bool(program.saves or program.measured)

    def _prepare_by_diagonals(self, amplitudes: Array, qubits: Indices, scope: Scope) -> None:
        self._program.has_shortcuts = True
        for index, entries in _preparation.turns(amplitudes):
            target = qubits[index : index + 1]
            self._emit(scope.call("h", target))
            self._diagonal(entries, qubits[index:], scope)
            self._emit(scope.call("h", target))
            self._emit(scope.call("sdg", target))
        self._diagonal(_preparation.phases(amplitudes), qubits, scope)

    def _save(self, operation: Operation, qubits: Indices, scope: Scope) -> None:
        if scope.nested:
            raise ConversionError(f"the instruction '{operation.name}' is inside control flow; move it outside")
        program = self._program
        program.output_needs_shots = program.needs_shots = program.needs_shots or bool(program.measured)
        program.saves.append(Save(operation, qubits, program.here()))
