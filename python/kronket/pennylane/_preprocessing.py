"""The transforms that bring a tape into the form that a Program takes."""

from functools import partial
from typing import Any

import pennylane as qml
from pennylane.devices import ExecutionConfig, preprocess
from pennylane.operation import Channel, Operator, StatePrepBase
from pennylane.tape import QuantumScript
from pennylane.wires import Wires

from ._gates import RULES, core_of, is_bystander, is_trainable, takes_matrix
from ._singularities import in_general_position

NAME = "kronket.qubit"

Transformed = tuple[Any, Any]  # The tapes, and the function that combines their results.


def postselects(op: Operator) -> bool:
    return isinstance(op, qml.Projector) or (isinstance(op, qml.ops.MidMeasure) and op.postselect is not None)


def _is_taken(op: Operator, *, adjoint: bool) -> bool:
    """Whether a Program takes `op`, at least once its broadcast has been expanded."""
    core = core_of(op)
    if core.name in RULES or core.name in ("Allocate", "Deallocate"):
        return True
    if isinstance(op, qml.ops.MidMeasure | qml.ops.qubit.BasisStateProjector | Channel | qml.QubitDensityMatrix):
        return True
    if core.batch_size is not None:
        return isinstance(core, StatePrepBase | qml.QubitUnitary) or not core.has_decomposition
    return not (adjoint and is_trainable(core)) and takes_matrix(core)


def _decomposed(tape: QuantumScript, wires: Wires | None, adjoint: bool) -> QuantumScript:
    first = tape.operations[:1]
    keeps_start = any(isinstance(op, qml.StatePrep) and not (adjoint and is_trainable(op)) for op in first)
    (decomposed,), _ = preprocess.decompose(
        tape,
        partial(_is_taken, adjoint=adjoint),
        skip_initial_state_prep=keeps_start,
        device_wires=wires,
        target_gates=set(RULES),
        name=NAME,
    )
    return decomposed


@qml.transform
def _decompose(tape: QuantumScript, wires: Wires | None, adjoint: bool) -> Transformed:
    """Only angles can differ between the rows of a batch, so any other broadcast becomes a tape for each row."""
    tape = _decomposed(in_general_position(tape) if adjoint else tape, wires, adjoint)
    if all(core_of(op).name in RULES or op.batch_size is None for op in tape.operations):
        return [tape], preprocess.null_postprocessing
    rows, combine = qml.transforms.broadcast_expand(tape)
    return [_decomposed(row, wires, adjoint) for row in rows], combine


@qml.transform
def _measure_all_wires(tape: QuantumScript) -> Transformed:
    """Gives a measurement without wires all those of the tape, before decomposing changes their order."""
    if all(measurement.wires for measurement in tape.measurements):
        return [tape], preprocess.null_postprocessing
    used = Wires.all_wires([tape.op_wires, tape.wires])
    used = Wires([wire for wire in used if not isinstance(wire, qml.allocation.DynamicWire)])
    is_numbered = all(set(wires) == set(range(len(wires))) for wires in (used, used & tape.op_wires))
    transformed: Transformed = preprocess.validate_device_wires(tape, Wires(range(len(used))) if is_numbered else used)
    return transformed


@qml.transform
def _freeze_bystanders(tape: QuantumScript) -> Transformed:
    def frozen(op: Operator | None) -> Operator | None:
        if op is None or not any(map(is_bystander, op.data)):
            return op
        return qml.ops.functions.bind_new_parameters(op, [x.numpy() if is_bystander(x) else x for x in op.data])

    measurements = [each if (obs := frozen(each.obs)) is each.obs else type(each)(obs) for each in tape.measurements]
    return [
        tape.copy(ops=list(map(frozen, tape.operations)), measurements=measurements)
    ], preprocess.null_postprocessing


@qml.transform
def _lift_coefficients(tape: QuantumScript) -> Transformed:
    """Leaves an observable's trainable coefficients to the framework, as the device differentiates only gates."""
    if any(each.obs is not None and is_trainable(each.obs) for each in tape.measurements):
        transformed: Transformed = qml.transforms.split_to_single_terms(tape)
        return transformed
    return [tape], preprocess.null_postprocessing


def pipeline(config: ExecutionConfig, wires: Wires | None) -> qml.CompilePipeline:
    adjoint = config.gradient_method == "adjoint"
    defers = config.mcm_config.mcm_method == "deferred"
    transforms = qml.CompilePipeline()
    if adjoint and config.interface == qml.math.Interface.AUTOGRAD:
        transforms.add_transform(_freeze_bystanders)
    if defers:
        transforms.add_transform(qml.defer_measurements)
    if wires is None:
        transforms.add_transform(_measure_all_wires)
    transforms.add_transform(_decompose, wires, adjoint)
    transforms.add_transform(preprocess.device_resolve_dynamic_wires, wires=wires, allow_resets=not defers)
    transforms.add_transform(preprocess.validate_device_wires, wires, name=NAME)
    transforms.add_transform(preprocess.validate_measurements, name=NAME)
    if adjoint:
        transforms.add_transform(_lift_coefficients)
    return transforms
