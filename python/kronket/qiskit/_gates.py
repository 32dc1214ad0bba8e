"""How each kind of Qiskit gate reaches Kronket: by name, under modifiers, by its definition, or as a matrix."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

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
from .._matrices import Array
from ._errors import ConversionError
from ._program import operands

_WIDEST_MATRIX = 10
_MOST_REPEATS = 1024
_STANDARD = get_standard_gate_name_mapping()

# Qiskit's standard gates in OpenQASM 3, where u2 and u3 would have another phase. The others have short definitions.
SPELLINGS = {
    **{name: name for name in ("id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "sxdg", "swap", "iswap", "ecr")},
    **{name: name for name in ("cx", "cy", "cz", "ch", "csx", "ccx", "cswap", "rccx")},
    **{name: name + "({})" for name in ("rx", "ry", "rz", "p", "u", "u1", "rxx", "ryy", "rzz", "rzx")},
    **{name: name + "({})" for name in ("crx", "cry", "crz", "cp", "cu", "cu1", "cu3")},
    "u2": "u(pi / 2, {})",
    "u3": "u({})",
    "r": "prx({})",
    "global_phase": "gphase({})",
    "rcccx": "rc3x",
}


def spell(name: str, angles: Iterable[str]) -> str:
    return SPELLINGS[name].format(", ".join(angles))


@dataclass(frozen=True)
class Scope:
    """What the instructions around a gate do to it."""

    noisy: bool
    nested: bool = False  # In control flow.
    inverted: bool = False
    modifiers: str = ""
    controls: tuple[int, ...] = ()

    @property
    def is_modified(self) -> bool:
        return bool(self.modifiers)

    def inverse(self) -> "Scope":
        return replace(self, inverted=not self.inverted, modifiers=self.modifiers + "inv @ ")

    def controlled(self, qubits: Sequence[int], state: int) -> "Scope":
        """Acts only where `qubits`, the first being the lowest, spell `state`."""
        added = "".join("ctrl @ " if state >> j & 1 else "negctrl @ " for j in range(len(qubits)))
        return replace(self, modifiers=self.modifiers + added, controls=(*self.controls, *qubits))

    def call(self, gate: str, qubits: Sequence[int]) -> str:
        return f"{self.modifiers}{gate} {operands((*self.controls, *qubits))};"


def is_irreversible(operation: Operation) -> bool:
    return (
        operation.num_clbits > 0
        or isinstance(operation, Reset | Store | ControlFlowOp)
        or operation.name.startswith(("kraus", "quantum_channel", "save_", "set_statevector"))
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
    return power == round(power) and (abs(power) <= _MOST_REPEATS or num_qubits > _WIDEST_MATRIX)


def diagonal_parts(entries: Sequence[complex] | Array) -> Iterator[Gate]:
    """Gates on its low qubits, one for each value of the others."""
    diagonal = np.asarray(entries, dtype=np.complex128)
    for part in diagonal.reshape(-1, min(len(diagonal), 2**_WIDEST_MATRIX)):
        yield Gate.diagonal(part / np.abs(part))


def amplitudes_of(operation: Operation) -> Array | None:
    """Those of the state that it makes from |0...0>, if it lists them."""
    if operation.name == "set_statevector":
        return np.array(operation.params[0], dtype=np.complex128)
    prepares = isinstance(operation, Initialize | StatePreparation) and not operation.name.endswith("_dg")
    is_listed = prepares and len(operation.params) == 2**operation.num_qubits
    return np.array(operation.params, dtype=np.complex128) if is_listed else None


def is_matrix(gate: Operation) -> bool:
    return isinstance(gate, UnitaryGate) and gate.num_qubits <= _WIDEST_MATRIX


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


def matrix_of(gate: Operation) -> Array:
    refusal = f"the instruction '{gate.name}' cannot be simulated: it has no definition"
    if gate.num_qubits > _WIDEST_MATRIX:
        raise ConversionError(f"{refusal}, and a matrix may act on at most {_WIDEST_MATRIX} qubits")
    if any(isinstance(value, ParameterExpression) and value.parameters for value in getattr(gate, "params", ())):
        raise ConversionError(f"{refusal}, and its parameters have no values")
    try:
        return np.asarray(Operator(gate).data, dtype=np.complex128)
    except (QiskitError, TypeError) as error:
        raise ConversionError(f"{refusal} and no matrix") from error
