"""Aer's save instructions. Each is a barrier, at which a trace of the run reads the state of every branch."""

import copy
import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.quantum_info import DensityMatrix, Operator, Statevector, SuperOp

from .._core import Checkpoint, CheckpointState, Circuit, ResourceError, Result
from ._errors import ConversionError
from ._experiment import Experiment
from ._program import Save, observable

_OF_AMPLITUDES = ("save_statevector", "save_statevector_dict", "save_amplitudes")
_OF_MEANS = (
    "save_density_matrix",
    "save_probabilities",
    "save_probabilities_dict",
    "save_amplitudes_sq",
    "save_expval",
    "save_expval_var",
)

# These read what the circuit does to every state, by a simulation of their own with this method.
_OF_MAPS = {"save_unitary": "statevector", "save_superop": "density"}

# A mean is exact up to this many branches, and else over the shots.
_MOST_BRANCHES = 4096


@dataclass(frozen=True)
class SavedRun:
    """The data of a run by label, and its shots."""

    data: dict[str, Any]
    result: Result
    memory: list[str]  # Only if it was asked for.


def run_with_saves(experiment: Experiment, row: int) -> SavedRun:
    program = experiment.program
    names = [_name(experiment, save) for save in program.saves]
    labels = [_label(save, name) for save, name in zip(program.saves, names)]
    for save, name, label in zip(program.saves, names, labels):
        if name not in (*_OF_AMPLITUDES, *_OF_MEANS, *_OF_MAPS):
            raise ConversionError(f"the instruction '{name}' saves a form of state that Kronket does not have")
        if labels.count(label) > 1 or label in ("counts", "memory"):
            raise ConversionError(f"the label '{label}' of the instruction '{name}' is taken")
        if name == "save_unitary" and not save.is_unitary:
            raise ConversionError("the instruction 'save_unitary' cannot come after noise, a measurement or a reset")
        if name == "save_superop" and not save.is_channel:
            raise ConversionError("the instruction 'save_superop' cannot come after a measurement")

    data: dict[str, Any] = {}
    for kind in sorted(_OF_MAPS.keys() & set(names)):
        # With each qubit in a Bell pair, the state is the circuit's matrix, scaled down.
        width, paired = program.circuit.num_qubits, program.blank()
        for qubit, partner in enumerate(paired.add_qubits("columns of the matrix", width)):
            paired.h(partner).cx(partner, qubit)
        trace = _Trace(experiment, row, [name if name == kind else None for name in names])
        result = trace.run(paired.append(program.circuit), _OF_MAPS[kind], shots=0)
        data |= trace.data()
    if not _OF_MAPS.keys() >= set(names) or program.num_bits:
        trace = _Trace(experiment, row, [None if name in _OF_MAPS else name for name in names])
        result = trace.run(program.for_sampling(program.circuit), _method(experiment, names), trace.shots)
        data |= trace.data()
    return SavedRun({label: data[label] for label in labels}, result, trace.memory())


def _label(save: Save, name: str) -> str:
    return name.removeprefix("save_") if save.operation.label == "_method_" else str(save.operation.label)


def _name(experiment: Experiment, save: Save) -> str:
    """`save_state` stands for the instruction that suits the method."""
    if save.operation.name != "save_state":
        return str(save.operation.name)
    method = experiment.options["method"]
    return f"save_{_method_of_aer(experiment) if method == 'automatic' else method}"


def _method_of_aer(experiment: Experiment) -> str:
    """What Aer's `automatic` would take, of the methods that Kronket has."""
    program = experiment.program
    names = {save.operation.name for save in program.saves}
    if "save_superop" in names or "set_superop" in experiment.source.count_ops():
        return "superop"
    if "save_unitary" in names or "set_unitary" in experiment.source.count_ops():
        return "unitary"
    takes_density = (
        program.noise.has_errors
        and experiment.options["shots"] > 2**program.num_qubits
        and not program.output_needs_shots
        and names.isdisjoint(_OF_AMPLITUDES)
    )
    return "density_matrix" if takes_density or program.sets_mixed_state else "statevector"


def _method(experiment: Experiment, names: list[str]) -> str:
    method, saves = experiment.method(), experiment.program.saves
    if pure := [name for name in names if name in _OF_AMPLITUDES]:
        if method == "density":
            raise ConversionError(f"the instruction '{pure[0]}' needs a state vector, and a density matrix has none")
        return "statevector" if method == "auto" and set(pure) != {"save_amplitudes"} else method
    if experiment.options["shots"] == 1 or any(save.operation._subtype.endswith("list") for save in saves):
        return method
    # To add up the matrices of trajectories would cost more than to simulate one matrix that is little wider.
    widths = [len(save.qubits) for save, name in zip(saves, names) if name == "save_density_matrix"]
    is_nearly_whole = max(widths, default=0) + 2 >= experiment.width
    return "density" if experiment.has_choice and is_nearly_whole else experiment.method_for_means()


@dataclass
class _Record:
    """What one save has gathered of the shots that have certain bits, or of all."""

    total: Any = 0
    weight: float = 0
    by_shot: dict[int, Any] = field(default_factory=dict)  # By the place of a shot in the order of the results.


class _Trace:
    """One simulation, and what the saves that have a name gather from it."""

    def __init__(self, experiment: Experiment, row: int, names: list[str | None]) -> None:
        self.shots = max(int(experiment.options["shots"]), 1)
        self._experiment = experiment
        self._row = row
        self._names = dict(zip(map(id, experiment.program.saves), names))
        self._reads_phases = any(name in _OF_AMPLITUDES for name in names)
        self._is_exact = False
        self._forget(attempt=0)

    def run(self, circuit: Circuit, method: str, shots: int) -> Result:
        experiment = self._experiment
        has_means = any(name in _OF_MEANS for name in self._names.values())
        is_of_one_shot = experiment.options["shots"] == 1 and experiment.options["method"] != "density_matrix"
        self._is_exact = has_means and not is_of_one_shot and not experiment.averages_shots(method)
        run = functools.partial(
            experiment.simulator.trace,
            circuit,
            self._visit,
            shots=shots,
            seed=experiment.seed + self._row,
            parameters=experiment.table[self._row].tolist(),
            amplitudes=[0] if self._reads_phases and method == "auto" else [],  # So that the method has some.
            max_branches=_MOST_BRANCHES,
            **experiment.arguments(method),
        )
        if self._is_exact:
            try:
                return run(exact=True)
            except ResourceError as error:
                if "limit branches" not in str(error):
                    raise
            self._is_exact = False
            self._forget(attempt=0)
        return run(exact=False)

    def data(self) -> dict[str, Any]:
        data = {}
        for save in self._experiment.program.saves:
            if (name := self._names[id(save)]) is not None:
                values = {key: self._finish(save, name, record) for key, record in self._records[id(save)].items()}
                data[_label(save, name)] = values if save.operation._subtype.startswith("c_") else values[""]
        return data

    def memory(self) -> list[str]:
        return np.array(self._outcomes)[np.argsort(self._places)].tolist() if self._outcomes else []

    @functools.cached_property
    def _places(self) -> NDArray[np.int64]:
        """Branches end in no random order, so each shot gets a random place in the results."""
        return np.random.default_rng([self._experiment.seed, self._row]).permutation(self.shots)

    def _forget(self, attempt: int) -> None:
        self._attempt = attempt
        self._records: dict[int, dict[str, _Record]] = {key: {} for key in self._names}
        self._outcomes: list[str] = []
        # The phase to divide the amplitudes by, at the start and after each barrier of the branch.
        self._phases: list[complex] = [1]

    def _visit(self, point: Checkpoint) -> None:
        if point.attempt != self._attempt:
            self._forget(point.attempt)
        program = self._experiment.program
        if point.barrier is None:
            for key, count in point.counts.items() if self._experiment.options["memory"] else ():
                self._outcomes += [program.outcome(key)] * count
            return
        save = program.marks[point.barrier]
        phase = point.state.amplitude(0) if save is None and self._reads_phases else self._phases[point.passed]
        self._phases[point.passed + 1 :] = [phase]
        if save is not None and (name := self._names[id(save)]) is not None:
            self._gather(save, name, point, functools.partial(_read, save, name, point.state, phase / abs(phase)))

    def _gather(self, save: Save, name: str, point: Checkpoint, read: "functools.partial[Any]") -> None:
        kind = _kind(save, name)
        shots = self.shots if name in _OF_MAPS else point.shots
        weight = point.probability if kind == "average" and self._is_exact else shots
        is_conditional = save.operation._subtype.startswith("c_")
        if weight == 0 or (is_conditional and shots == 0 and kind != "average"):
            return
        key = hex(sum(bit << j for j, bit in enumerate(point.bits))) if is_conditional else ""
        record = self._records[id(save)].setdefault(key, _Record())
        if kind in ("average", "accum"):
            value = read()
            if isinstance(value, dict):
                record.total = record.total or Counter()
                record.total.update({index: weight * share for index, share in value.items()})
            else:
                record.total += weight * value
            record.weight += weight
            return
        places = self._places[point.first_shot : point.first_shot + shots]
        if kind == "list":
            record.by_shot |= dict.fromkeys(places.tolist(), read())
        elif (last := self.shots if shots == self.shots else int(places.max())) > max(record.by_shot, default=-1):
            record.by_shot = {last: read()}

    def _finish(self, save: Save, name: str, record: _Record) -> Any:
        kind, threshold = _kind(save, name), self._experiment.options["zero_threshold"]
        if kind == "list":
            values = [_wrap(save, name, copy.copy(record.by_shot[shot]), threshold) for shot in sorted(record.by_shot)]
            return np.array(values) if name == "save_expval" else values
        if kind == "single":
            return _wrap(save, name, next(iter(record.by_shot.values())), threshold)
        total, divisor = record.total, record.weight if kind == "average" else 1
        mean = {index: part / divisor for index, part in total.items()} if isinstance(total, dict) else total / divisor
        return _wrap(save, name, mean, threshold)


def _kind(save: Save, name: str) -> str:
    """`single` is of the last shot, `list` of each, and `average` and `accum` are their mean and their sum."""
    kind = str(save.operation._subtype).removeprefix("c_")
    return "average" if kind == "single" and name in _OF_MEANS else kind


def _read(save: Save, name: str, state: CheckpointState, phase: complex) -> Any:
    """The value on one branch, as numbers that can be added up."""
    parameters, qubits = save.operation.params, save.qubits

    def expectation(terms: Iterable[tuple[str, float]]) -> float:
        return state.expectation(observable(((label[::-1], qubits, weight) for label, weight in terms), save.waiting))

    match name:
        case "save_statevector" | "save_statevector_dict":
            amplitudes = state.to_numpy()
            return amplitudes if phase == 1 else amplitudes / phase
        case "save_amplitudes":
            return np.array([state.amplitude(index) / phase for index in parameters])
        case "save_unitary":
            side = 2 ** len(qubits)
            return np.ascontiguousarray(state.to_numpy().reshape(side, side).T) * side**0.5
        case "save_superop":
            side = 2 ** len(qubits)
            choi = state.reduced_density_matrix(range(2 * len(qubits))).reshape((side,) * 4) * side
            return choi.transpose(3, 1, 2, 0).reshape(side**2, side**2)
        case "save_density_matrix":
            matrix = state.reduced_density_matrix(qubits)
            if measured := sum(1 << j for j, qubit in enumerate(qubits) if qubit in save.waiting):
                outcomes = np.arange(len(matrix)) & measured
                matrix[outcomes[:, None] != outcomes] = 0
            return matrix
        case "save_expval":
            return expectation((label, weights[0]) for label, weights in parameters)
        case "save_expval_var":  # The second weights are those of the operator's square.
            return np.array([expectation((label, weights[j]) for label, weights in parameters) for j in (0, 1)])
    return {int(key, 2): probability for key, probability in state.probabilities(qubits).items()}


def _wrap(save: Save, name: str, value: Any, threshold: float) -> Any:
    """In the form that Aer gives it."""
    match name:
        case "save_statevector":
            return Statevector(value)
        case "save_statevector_dict":
            return {hex(index): value[index] for index in np.flatnonzero(np.abs(value) > threshold)}
        case "save_unitary":
            return Operator(value)
        case "save_superop":
            return SuperOp(value)
        case "save_density_matrix":
            return DensityMatrix(value)
        case "save_expval_var":
            return np.array([value[0], value[1] - value[0] ** 2])
        case "save_probabilities":
            probabilities = np.zeros(2 ** len(save.qubits))
            probabilities[list(value)] = list(value.values())
            return probabilities
        case "save_probabilities_dict":
            return {index: probability for index, probability in sorted(value.items()) if probability > threshold}
        case "save_amplitudes_sq":
            return np.array([value.get(index, 0.0) for index in save.operation.params])
    return value
