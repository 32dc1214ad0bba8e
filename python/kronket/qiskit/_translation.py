"""Builds a QuantumCircuit as a Program: its instructions, their noise, and the definitions inside them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qiskit.circuit import (
    AnnotatedOperation,
    Barrier,
    BoxOp,
    BreakLoopOp,
    CircuitInstruction,
    ContinueLoopOp,
    ControlFlowOp,
    ControlledGate,
    ControlModifier,
    Delay,
    ForLoopOp,
    InverseModifier,
    Measure,
    Operation,
    QuantumCircuit,
    Reset,
    Store,
)
from qiskit.circuit.library import DiagonalGate, Initialize, StatePreparation, UnitaryGate
from qiskit.quantum_info import Choi, Clifford, SuperOp

from .._core import Circuit, Gate, InputError, prepare_state
from .._matrices import Array, kraus_operators
from . import _gates
from ._angles import Angles
from ._classical import Bits, Expressions
from ._control_flow import add_control_flow
from ._errors import ConversionError, warn
from ._noise import AerError, AerModel, Noise, kraus_error, pauli_error
from ._program import LIMITS, Program, Save
from ._target import WHOLE_INSTRUCTIONS

Indices = Sequence[int]

# From this width on, a state is loaded sooner than its gates are found.
_NARROWEST_LOADED_STATE = 7

# Narrower states take Qiskit's few gates, in which each method finds what structure there is.
_NARROWEST_STATE_BY_DIAGONALS = 4


@dataclass(frozen=True)
class Purpose:
    """What a translation is for. The shortcuts to prepared states take the circuit to start from |0...0>."""

    starts_from_zero: bool = True
    may_load: bool = True  # A state that the run starts from.
    may_use_diagonals: bool = True  # Wide ones, to prepare a state.
    saves_one_shot: bool = False  # Even a mean is that of one shot.
    keeps_barriers: bool = False


@dataclass(frozen=True)
class _Scope:
    """Where an instruction goes, and what lies around it."""

    body: Circuit | None = None  # In place of the program's circuit.
    noisy: bool = False
    nested: bool = False  # In control flow.
    modified: bool = False  # Controlled, inverted or raised to a power.


def convert(circuit: QuantumCircuit) -> Circuit:
    """The same circuit as Kronket's, with its registers, and its parameters under their names and in their order."""
    program = translate(circuit, None, Purpose(starts_from_zero=False, may_load=False, keeps_barriers=True))
    if program.saves:
        raise ConversionError(f"a Circuit has no place for '{program.saves[0].operation.name}'; use Backend")
    for formula in program.angles.derived.values():
        raise ConversionError(f"Kronket has no formula for the angle {formula}; assign its parameters first")
    for message in program.warnings:
        warn(message)
    return program.circuit


def translate(circuit: QuantumCircuit, noise_model: AerModel | None, purpose: Purpose) -> Program:
    noise = Noise(noise_model)
    circuit = noise.with_relaxation(circuit)
    angles = Angles(circuit.parameters)
    ours = Circuit().set_limits(LIMITS).add_parameters(list(angles.parameters.values()))
    for name, size in _registers(circuit.qregs, circuit.qubits, "all qubits") or [("no qubits", 1)]:
        ours.add_qubits(name, size)
    for name, size in _registers(circuit.cregs, circuit.clbits, "all bits"):
        ours.add_bits(name, size)
    program = Program(ours, circuit.num_qubits, circuit.num_clbits, angles, noise)
    translator = _Translator(program, purpose, circuit.global_phase)
    scope = _Scope(noisy=noise.follows_instructions)
    try:
        translator.block(circuit, range(circuit.num_qubits), range(circuit.num_clbits), scope)
    except InputError as error:
        raise ConversionError(str(error)) from error
    return program


def _registers(registers: Iterable[Any], bits: Sequence[Any], otherwise: str) -> list[tuple[str, int]]:
    """Qiskit's may overlap, or leave bits out. Then there is one for all."""
    if [bit for register in registers for bit in register] != list(bits):
        return [(otherwise, len(bits))]
    return [(register.name, register.size) for register in registers if register.size]


class _Translator:
    def __init__(self, program: Program, purpose: Purpose, global_phase: Any = 0) -> None:
        self._program = program
        self._purpose = purpose
        self._global_phase = global_phase
        self._expressions = Expressions(program.warnings)
        # The qubits that may not be in |0>.
        self._used: set[int] = set() if purpose.starts_from_zero else set(range(program.num_qubits))
        self._is_blank = True  # But for global phases.

    def block(self, block: QuantumCircuit, qubits: Indices, bits: Indices, scope: _Scope) -> None:
        """`qubits` and `bits` are where those of `block` lie in the program."""
        qubit_places = dict(zip(block.qubits, qubits))
        bit_places = dict(zip(block.clbits, bits))
        for variable in block.iter_declared_vars():
            self._expressions.declare(self._circuit(scope), variable)
        self._phase(block.global_phase, scope)
        for instruction in block.data:
            self._instruction(instruction, [qubit_places[qubit] for qubit in instruction.qubits], bit_places, scope)

    def _circuit(self, scope: _Scope) -> Circuit:
        return self._program.circuit if scope.body is None else scope.body

    def _phase(self, phase: Any, scope: _Scope) -> None:
        if phase != 0:
            self._circuit(scope).gphase(self._program.angles.of(phase))

    def _named(self, instruction: CircuitInstruction) -> Gate | None:
        """Most gates are, and need no Python object of Qiskit's."""
        if instruction.is_standard_gate() and instruction.name in _gates.NAMED:
            return Gate(instruction.name, [self._program.angles.of(value) for value in instruction.params])
        return None

    def _instruction(self, instruction: CircuitInstruction, qubits: Indices, bits: Bits, scope: _Scope) -> None:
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
            self._error(error, qubits, scope)
        if (gate := self._named(instruction)) is not None:
            self._circuit(scope).apply(gate, qubits)
        else:
            self._operation(instruction.operation, qubits, [bits[bit] for bit in instruction.clbits], bits, scope)
        if error is not None and name != "measure":
            self._error(error, qubits, scope)
        if name == "reset" and error is None and not scope.nested:
            self._used.difference_update(qubits)
        elif name != "barrier":
            self._used.update(qubits)
        self._is_blank &= name == "barrier"

    def _error(self, error: AerError, qubits: Indices, scope: _Scope) -> None:
        if error.num_qubits > len(qubits):
            raise ConversionError(f"an error on {error.num_qubits} qubits follows an instruction on {len(qubits)}")
        self._program.touch(qubits[: error.num_qubits])
        self._program.noise.add_error(self._circuit(scope), error, qubits[: error.num_qubits])

    def _operation(self, operation: Operation, qubits: Indices, own: Indices, bits: Bits, scope: _Scope) -> None:
        """`own` are the places of the operation's bits, and `bits` those of the block around it."""
        program, circuit = self._program, self._circuit(scope)
        if scope.modified and _gates.is_irreversible(operation):
            raise ConversionError(f"the instruction '{operation.name}' cannot be controlled or inverted")
        match operation:
            case Barrier() if self._purpose.keeps_barriers and qubits:
                circuit.barrier(qubits)
            case Barrier() | Delay():
                pass
            case _ if isinstance(operation, Measure) or (operation.name == "measure" and len(qubits) == len(own)):
                circuit.measure(qubits, own)
                program.measured.update(qubits)
                program.output_needs_shots = program.needs_shots
                if not scope.nested:
                    program.collapsed.update(qubits)
            case Reset():
                circuit.reset(qubits[0])
                program.has_resets = True
            case Store():
                expressions = self._expressions
                circuit.assign(expressions.place(operation.lvalue, bits), expressions.value(operation.rvalue, bits))
                program.has_stores = True
            case ControlFlowOp():
                self._control_flow(operation, qubits, own, bits, scope)
            case BreakLoopOp():
                circuit.break_loop()
            case ContinueLoopOp():
                circuit.continue_loop()
            case _ if operation.name == "kraus":
                program.noise.add(circuit, kraus_error(operation.params), qubits)
            case _ if operation.name == "quantum_channel":
                self._error(operation._quantum_error, qubits, scope)
            case _ if operation.name.startswith("save_") and hasattr(operation, "_subtype"):
                self._save(operation, qubits, scope)
            case _ if operation.name == "set_density_matrix":
                self._mixed_state(np.asarray(operation.params[0], dtype=np.complex128), qubits, scope)
            case _ if operation.name == "set_stabilizer":
                self._replace_state(0, scope)
                program.has_resets = True
                self._gate(Clifford.from_dict(operation.params[0]), qubits, (), scope)
            case _ if operation.name == "set_superop":
                self._channel(operation.params[0], qubits, scope)
            case _ if operation.name == "set_unitary":
                self._unitary(operation.params[0], qubits, scope)
            case _ if not scope.modified and (amplitudes := _gates.amplitudes_of(operation)) is not None:
                self._state(operation, amplitudes, qubits, scope)
            case _:
                self._gate(operation, qubits, own, scope)

    def _control_flow(self, flow: ControlFlowOp, qubits: Indices, own: Indices, bits: Bits, scope: _Scope) -> None:
        if not isinstance(flow, BoxOp | ForLoopOp):
            self._program.has_conditions = True
            self._program.needs_shots |= bool(self._program.measured)

        def add_block(block: QuantumCircuit, body: Circuit) -> None:
            self.block(block, qubits, own, replace(scope, body=body, nested=True))

        add_control_flow(self._circuit(scope), flow, self._expressions, bits, add_block)

    def _gate(self, gate: Operation, qubits: Indices, bits: Indices, scope: _Scope) -> None:
        circuit = self._circuit(scope)
        # The gates under a modifier have no names that noise could match, so Qiskit's synthesis takes its place then.
        if isinstance(gate, AnnotatedOperation) and not scope.noisy:
            circuit.apply(self._annotated(gate.base_op, gate.modifiers), qubits)
        elif isinstance(gate, ControlledGate) and not scope.noisy and _gates.only_adds_controls(gate):
            circuit.apply(_gates.controlled(self._whole(gate.base_gate), gate.num_ctrl_qubits, gate.ctrl_state), qubits)
        elif isinstance(gate, DiagonalGate):
            circuit.diagonal(np.exp(1j * np.angle(gate.params)), qubits)
        elif not _gates.is_matrix(gate) and (definition := _gates.definition_of(gate)) is not None:
            self.block(definition, qubits, bits, scope)
        else:
            circuit.apply(_gates.by_matrix(gate), qubits)

    def _whole(self, operation: Operation) -> Gate:
        """As one gate, which can take modifiers."""
        instruction, width = CircuitInstruction(operation), operation.num_qubits
        if (gate := self._named(instruction)) is not None:
            return gate
        if width == 0 or _gates.is_matrix(operation):
            return _gates.by_matrix(operation)
        inside = Program(Circuit(width).set_limits(LIMITS), width, 0, self._program.angles, Noise(None))
        _Translator(inside, self._purpose)._instruction(instruction, range(width), {}, _Scope(modified=True))
        return inside.circuit.to_gate(operation.name)

    def _annotated(self, base: Operation, modifiers: Sequence[Any]) -> Gate:
        if not modifiers:
            return self._whole(base)
        *inner, outer = modifiers
        if isinstance(outer, InverseModifier):
            return self._annotated(base, inner).inverse()
        if isinstance(outer, ControlModifier):
            return _gates.controlled(self._annotated(base, inner), outer.num_ctrl_qubits, outer.ctrl_state)
        whole = AnnotatedOperation(base, list(modifiers))
        if _gates.is_repeated(outer.power, whole.num_qubits):
            return self._annotated(base, inner).power(outer.power)
        return _gates.by_matrix(whole)

    def _state(self, operation: Operation, amplitudes: Array, qubits: Indices, scope: _Scope) -> None:
        """As in Aer, `set_statevector` keeps no earlier phase, and `initialize` of all qubits only the circuit's."""
        program, purpose = self._program, self._purpose
        is_whole = list(qubits) == list(range(program.num_qubits))
        is_set = operation.name == "set_statevector"
        resets = is_set or isinstance(operation, Initialize)
        if is_set and len(qubits) == program.num_qubits:
            self._replace_state(0, scope)
        elif resets and is_whole and not scope.nested and not self._is_blank:
            self._replace_state(self._global_phase, scope)
        elif resets:
            self._circuit(scope).reset([qubit for qubit in qubits if scope.nested or qubit in self._used])
        program.has_resets |= resets
        # On any other state than |0...0>, what a StatePreparation does is up to Qiskit's gates for it.
        # Under noise too, since errors follow those gates.
        is_free = (resets or (not scope.nested and self._used.isdisjoint(qubits))) and not scope.noisy
        if is_free and self._may_load(qubits, scope) and len(qubits) >= _NARROWEST_LOADED_STATE:
            program.initial_state = amplitudes
            program.has_shortcuts = True
        elif is_free and purpose.may_use_diagonals and len(qubits) >= _NARROWEST_STATE_BY_DIAGONALS:
            self._circuit(scope).append(prepare_state(amplitudes), qubits)
            program.has_shortcuts = True
        else:
            self._gate(StatePreparation(amplitudes, normalize=True) if resets else operation, qubits, (), scope)

    def _mixed_state(self, matrix: Array, qubits: Indices, scope: _Scope) -> None:
        program = self._program
        if len(qubits) != program.num_qubits:
            raise ConversionError("the instruction 'set_density_matrix' must act on all the qubits")
        self._replace_state(0, scope)
        program.has_resets = program.sets_mixed_state = True
        if self._may_load(qubits, scope):
            program.initial_state = matrix
            program.has_shortcuts = True
            return
        # Basis states with the weights of its eigenvalues lose their coherence, and are turned into its eigenvectors.
        weights, vectors = np.linalg.eigh(matrix)
        circuit = self._circuit(scope).append(prepare_state(np.sqrt(weights.clip(min=0))), qubits)
        for qubit in qubits:
            program.noise.add(circuit, pauli_error([("Z", 0.5)]), [qubit])
        self._gate(UnitaryGate(vectors), qubits, (), scope)

    def _unitary(self, matrix: Any, qubits: Indices, scope: _Scope) -> None:
        if len(qubits) != self._program.num_qubits or not (self._program.is_unitary and self._may_restart(scope)):
            raise ConversionError("the instruction 'set_unitary' must act on all the qubits, and follow only gates")
        self._restart()
        self._gate(UnitaryGate(matrix), qubits, (), scope)

    def _channel(self, matrix: Any, qubits: Indices, scope: _Scope) -> None:
        if len(qubits) != self._program.num_qubits or not self._may_restart(scope):
            raise ConversionError("the instruction 'set_superop' must act on all the qubits, before any measurement")
        self._restart()
        operators = kraus_operators(Choi(SuperOp(matrix)).data, "the instruction 'set_superop'")
        self._program.noise.add(self._circuit(scope), kraus_error(operators), qubits)

    def _may_load(self, qubits: Indices, scope: _Scope) -> bool:
        is_whole = list(qubits) == list(range(self._program.num_qubits))
        return self._purpose.may_load and is_whole and self._is_blank and not scope.nested

    def _may_restart(self, scope: _Scope) -> bool:
        """Whether the instructions so far do no more than change the state."""
        program = self._program
        is_classical = program.has_stores or program.has_conditions or self._expressions.has_variables
        return not (scope.nested or is_classical or program.marks or program.measured)

    def _restart(self) -> None:
        self._program.circuit = self._program.blank()
        self._program.initial_state = None
        self._used.clear()
        self._is_blank = True

    def _replace_state(self, phase: Any, scope: _Scope) -> None:
        """By |0...0>, with this phase."""
        if self._may_restart(scope):
            self._restart()
            if not self._purpose.starts_from_zero:
                self._circuit(scope).reset(range(self._program.num_qubits))
        else:
            self._circuit(scope).reset(range(self._program.num_qubits)).barrier()
            self._program.marks.append(None)
        self._phase(phase, scope)

    def _save(self, operation: Operation, qubits: Indices, scope: _Scope) -> None:
        if scope.nested:
            raise ConversionError(f"the instruction '{operation.name}' is inside control flow; move it outside")
        program = self._program
        program.output_needs_shots = program.needs_shots = program.needs_shots or bool(program.measured)
        # The measurements of a barrier's qubits happen, each splitting the run. A mean over all shots can do without.
        is_mean = operation._subtype == "average"
        settled = (program.measured - program.collapsed) if is_mean and not self._purpose.saves_one_shot else None
        program.circuit.barrier([] if settled is None else sorted(settled) or [0])
        waiting = frozenset(() if settled is None else program.collapsed)
        program.marks.append(Save(operation, qubits, waiting, program.is_unitary, not program.measured))
