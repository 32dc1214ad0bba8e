"""Keeps trainable amplitudes and matrices away from the points where their decompositions have no derivative.

Those points are the ones that people start from, such as a state with a zero in it or a diagonal matrix. So the array
is turned by fixed rotations of no special angle, and gates after it turn it back.
"""

from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._gates import core_of, is_trainable


def _turns(op: Operator) -> list[Operator]:
    """They differ between wires, since some states are unchanged by the same rotation of each."""
    angles = np.random.default_rng(0).uniform(0.7, 2.4, (len(op.wires), 3))
    return [qml.Rot(*row.tolist(), wire) for row, wire in zip(angles, op.wires)]


def _like(matrix: Any, array: Any) -> Any:
    return qml.math.cast_like(qml.math.convert_like(matrix, array), array)


def _turned_state(op: qml.StatePrep) -> list[Operator]:
    amplitudes, turns = op.data[0] + 0j, _turns(op)
    shape = qml.math.shape(amplitudes)
    for turn in reversed(turns):  # Each takes the last wire, and moves it to the front.
        pairs = qml.math.reshape(amplitudes, (-1, shape[-1] // 2, 2)) @ _like(turn.matrix().conj(), amplitudes)
        amplitudes = qml.math.reshape(qml.math.transpose(pairs, (0, 2, 1)), shape)
    return [qml.StatePrep(amplitudes, op.wires), *turns]


def _turned_matrices(op: Operator) -> list[Operator]:
    if not _may_hold_matrix(op):
        return [op]
    if isinstance(op, qml.ops.Controlled):
        return [qml.ctrl(part, op.control_wires, op.control_values) for part in _turned_matrices(op.base)]
    if isinstance(op, qml.ops.Adjoint):
        return [qml.adjoint(part) for part in reversed(_turned_matrices(op.base))]
    if isinstance(op, qml.ops.Conditional):
        return [qml.ops.Conditional(op.meas_val, part) for part in _turned_matrices(op.base)]
    if not isinstance(op, qml.QubitUnitary):
        return [turned for part in op.decomposition() for turned in _turned_matrices(part)]
    if len(op.wires) > 1:  # Its decomposition has wrong derivatives, or none.
        raise DeviceError(
            "a QubitUnitary on several wires cannot be trained; use SpecialUnitary, or give the matrix as a NumPy array"
        )
    matrix, (turn,) = op.data[0] + 0j, _turns(op)
    # Decomposed here, since PennyLane's decomposition of a controlled matrix has a wrong derivative by its phase.
    return [*qml.QubitUnitary(_like(turn.matrix().conj().T, matrix) @ matrix, op.wires).decomposition(), turn]


def _may_hold_matrix(op: Operator) -> bool:
    """A trainable one, also inside a product or a template."""
    shapes = [qml.math.shape(value) for value in op.data] if is_trainable(op) else []
    return any(len(shape) > 1 and shape[-1] == shape[-2] for shape in shapes) and core_of(op).has_decomposition


def _has_trainable_array(op: Operator) -> bool:
    return is_trainable(op) if isinstance(op, qml.StatePrep) else _may_hold_matrix(op)


@qml.QueuingManager.stop_recording()
def in_general_position(tape: QuantumScript) -> QuantumScript:
    """With the same results. On wires that have been used, a StatePrep means its decomposition, and so it stays."""
    if not any(map(_has_trainable_array, tape.operations)):
        return tape
    operations: list[Operator] = []
    used: set[Any] = set()
    for op in tape.operations:
        if not _has_trainable_array(op):
            operations.append(op)
        elif isinstance(op, qml.StatePrep):
            operations += _turned_state(op) if used.isdisjoint(op.wires) else [op]
        else:
            operations += _turned_matrices(op)
        used.update(op.wires)
    turned = tape.copy(operations=operations)
    turned.trainable_params = qml.math.get_trainable_indices(turned.get_parameters(trainable_only=False))
    return turned
