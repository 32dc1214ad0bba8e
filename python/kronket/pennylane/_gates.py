"""PennyLane's unitary operations as Kronket's gates."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pennylane as qml
from pennylane.operation import Operator

from .._core import Angle, Gate
from .._front_end import Step, matrix_step
from .._matrices import WIDEST_MATRIX

Angles = Sequence[Angle | float]
Rule = Callable[[Operator, Angles, list[int]], list[Step]]

# The matrix of any operation this narrow is quicker to get, and to apply, than its decomposition.
_NARROW = 4

_SAME_GATES = {
    "PauliX": "x", "PauliY": "y", "PauliZ": "z", "Hadamard": "h", "S": "s", "T": "t", "SX": "sx", "CNOT": "cx",
    "CY": "cy", "CZ": "cz", "SWAP": "swap", "ISWAP": "iswap", "Toffoli": "ccx", "RX": "rx", "RY": "ry", "RZ": "rz",
    "PhaseShift": "p", "U1": "p", "U2": "u2", "U3": "u", "IsingXX": "rxx", "IsingYY": "ryy", "IsingZZ": "rzz",
    "IsingXY": "xy", "PSWAP": "pswap",
}  # fmt: skip


def _same_gate(op: Operator, angles: Angles, qubits: list[int]) -> list[Step]:
    return [Step(Gate(_SAME_GATES[op.name], angles), qubits)]


def _rot(_op: Operator, angles: Angles, qubits: list[int]) -> list[Step]:
    return [Step(Gate(name, [angle]), qubits) for name, angle in zip(("rz", "ry", "rz"), angles)]


def _pauli_rotation(op: Operator, angles: Angles, qubits: list[int]) -> list[Step]:
    paulis = op.hyperparameters.get("pauli_word", "Z" * len(qubits))
    return [Step(Gate.pauli_rotation(paulis, angles[0]), qubits[::-1])]


def _single_excitation(_op: Operator, angles: Angles, qubits: list[int]) -> list[Step]:
    return [Step(Gate("xx_plus_yy", [angles[0], -math.pi / 2]), qubits)]


def _double_excitation(_op: Operator, angles: Angles, qubits: list[int]) -> list[Step]:
    # After the flips, 0011 and 1100 differ only in the first qubit.
    first, *others = qubits
    flips = [Step(Gate("cx"), [first, other]) for other in others]
    return [*flips, Step(Gate("ry", angles), [first]).controlled(others, [0, 1, 1]), *flips]


# The operations whose parameters may be symbolic.
RULES: dict[str, Rule] = {
    **dict.fromkeys(_SAME_GATES, _same_gate),
    **dict.fromkeys(("Identity", "Barrier", "WireCut", "Snapshot"), lambda *_: []),
    "GlobalPhase": lambda _op, angles, _qubits: [Step(Gate("gphase", [-angles[0]]), [])],
    "Rot": _rot,
    "MultiRZ": _pauli_rotation,
    "PauliRot": _pauli_rotation,
    "SingleExcitation": _single_excitation,
    "DoubleExcitation": _double_excitation,
}


def core_of(op: Operator) -> Operator:
    """`op` without its controls, its inverses and its condition."""
    while op.name not in RULES and isinstance(op, qml.ops.Controlled | qml.ops.Adjoint | qml.ops.Conditional):
        op = op.base
    return op


def is_bystander(value: Any) -> bool:
    """PennyLane's own arrays claim to be trainable, but autograd has boxed those that it is differentiating by."""
    return isinstance(value, qml.numpy.tensor)


def is_variable(value: Any) -> bool:
    return qml.math.requires_grad(value) and not is_bystander(value)


def is_trainable(op: Operator) -> bool:
    return any(map(is_variable, op.data))


def takes_matrix(op: Operator) -> bool:
    """Whether an operation that has no rule is best applied as a matrix."""
    width = len(op.wires)
    if width > WIDEST_MATRIX or not (op.has_matrix or op.has_sparse_matrix):
        return False
    return width <= _NARROW or isinstance(op, qml.QubitUnitary | qml.DiagonalQubitUnitary) or not op.has_decomposition


def matrix_of(op: Operator) -> Any:
    return op.matrix() if op.has_matrix else op.sparse_matrix().toarray()


def steps_of(op: Operator, angles: Angles, qubit: Mapping[Any, int]) -> list[Step]:
    """`angles` stand for the parameters of an operation whose core has a rule."""
    if rule := RULES.get(op.name):
        return rule(op, angles, [qubit[wire] for wire in op.wires])
    if isinstance(op, qml.ops.Controlled):
        controls = [qubit[wire] for wire in op.control_wires]
        return [step.controlled(controls, op.control_values) for step in steps_of(op.base, angles, qubit)]
    if isinstance(op, qml.ops.Adjoint):
        return [Step(gate.inverse(), qubits) for gate, qubits in reversed(steps_of(op.base, angles, qubit))]
    return [matrix_step(matrix_of(op), [qubit[wire] for wire in op.wires], op.name)]
