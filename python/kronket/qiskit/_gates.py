"""How each kind of Qiskit gate reaches Kronket: by name, under modifiers, by its definition, or as a matrix."""

import numpy as np
from qiskit.circuit import (
    CircuitInstruction,
    ControlFlowOp,
    ControlledGate,
    Operation,
    ParameterExpression,
    QuantumCircuit,
    Reset,
    Store,
)
from qiskit.circuit.library import Initialize, StatePreparation, UnitaryGate, get_standard_gate_name_mapping
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import HighLevelSynthesis

from .._core import Gate
from .._matrices import WIDEST_MATRIX, Array, nearest_isometry
from ._errors import ConversionError

_MOST_REPEATS = 1024
_STANDARD = get_standard_gate_name_mapping()

# The standard gates that Kronket has under Qiskit's names. Any that Qiskit adds will go by their definitions.
_NAMES = """id x y z h s sdg t tdg sx sxdg rx ry rz r p u u1 u2 u3 global_phase cx cy cz ch cs csdg csx crx cry crz
    cp cu cu1 cu3 swap iswap dcx ecr rxx ryy rzz rzx xx_plus_yy xx_minus_yy ccx ccz cswap rccx c3sx rcccx"""
NAMED = frozenset(_NAMES.split())


def controlled(gate: Gate, count: int, state: int) -> Gate:
    """Acts only where `count` new first operands, the first being the lowest, spell `state`."""
    for j in reversed(range(count)):
        gate = gate.controlled() if state >> j & 1 else gate.negatively_controlled()
    return gate


def is_irreversible(operation: Operation) -> bool:
    return (
        operation.num_clbits > 0
        or isinstance(operation, Reset | Store | ControlFlowOp)
        or operation.name.startswith(("kraus", "quantum_channel", "save_", "set_"))
    )


def only_adds_controls(gate: ControlledGate) -> bool:
    """Whether its base gate and its controls say all. Otherwise only its definition does."""
    base = gate.base_gate
    if gate.num_qubits != gate.num_ctrl_qubits + base.num_qubits:  # It has ancillas, or several targets.
        return False
    if CircuitInstruction(base).is_standard_gate() and base.name in _STANDARD:  # That of cu lacks the fourth parameter.
        return len(gate.params) == len(_STANDARD[base.name].params)
    # Binding a parameter does not reach the definition of a base gate.
    definition = None if isinstance(base, UnitaryGate) else base.definition
    return definition is None or not definition.parameters


def is_repeated(power: float, num_qubits: int) -> bool:
    """Whether a power of a gate is taken by repeating it, and not from its matrix."""
    return power == round(power) and (abs(power) <= _MOST_REPEATS or num_qubits > WIDEST_MATRIX)


def amplitudes_of(operation: Operation) -> Array | None:
    """Those of the state that it makes from |0...0>, if it lists them."""
    if operation.name == "set_statevector":
        return np.array(operation.params[0], dtype=np.complex128)
    prepares = isinstance(operation, Initialize | StatePreparation) and not operation.name.endswith("_dg")
    is_listed = prepares and len(operation.params) == 2**operation.num_qubits
    return np.array(operation.params, dtype=np.complex128) if is_listed else None


def is_matrix(gate: Operation) -> bool:
    return isinstance(gate, UnitaryGate) and gate.num_qubits <= WIDEST_MATRIX


def definition_of(operation: Operation) -> QuantumCircuit | None:
    """Its own, or else what the transpiler would make of it."""
    circuit = QuantumCircuit(operation.num_qubits, operation.num_clbits)
    try:
        if (definition := getattr(operation, "definition", None)) is not None:
            return definition
    except (QiskitError, TypeError) as error:
        raise ConversionError(f"Qiskit cannot give the definition of '{operation.name}': {error}") from error
    circuit.append(operation, circuit.qubits, circuit.clbits)
    try:
        synthesized = HighLevelSynthesis(qubits_initially_zero=False)(circuit)
    except QiskitError:
        return None
    return None if operation.name in synthesized.count_ops() else synthesized


def by_matrix(gate: Operation) -> Gate:
    refusal = f"the instruction '{gate.name}' cannot be simulated: it has no definition"
    if gate.num_qubits > WIDEST_MATRIX:
        raise ConversionError(f"{refusal}, and a matrix may act on at most {WIDEST_MATRIX} qubits")
    if any(isinstance(value, ParameterExpression) and value.parameters for value in getattr(gate, "params", ())):
        raise ConversionError(f"{refusal}, and its parameters have no values")
    try:
        matrix = Operator(gate).data
    except (QiskitError, TypeError) as error:
        raise ConversionError(f"{refusal} and no matrix") from error
    return Gate.unitary(nearest_isometry(matrix, f"the gate '{gate.name}'"))
