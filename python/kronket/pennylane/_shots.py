"""The results of a tape with shots. Measurements in the same basis share their shots, as on a real device."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.measurements import CountsMP, ExpectationMP, MeasurementProcess, SampleMP
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._hermitian import require_hermitian
from ._paulis import letters_of
from ._program import Program
from ._runner import Runner
from ._statistics import Outcomes

_PAULIS = {"X": qml.X, "Y": qml.Y, "Z": qml.Z}
_NO_SAMPLE = np.iinfo(np.int32).min  # PennyLane's mark, where an array must keep its length.
_MOST_SHOTS_TO_FILL = 10**8


@dataclass
class _Term:
    """A measurement, or one term of an expectation. Its `basis` has a Pauli letter or an observable for each wire."""

    index: int
    basis: dict[Any, Any]
    value: Callable[[Outcomes], Any]


@dataclass
class _Setting:
    """The terms that are read from the same shots."""

    basis: dict[Any, Any] = field(default_factory=dict)
    terms: list[_Term] = field(default_factory=list)

    def rotations(self) -> list[Operator]:
        paulis = [_PAULIS[letter](wire) for wire, letter in self.basis.items() if isinstance(letter, str)]
        others = dict.fromkeys(each for each in self.basis.values() if not isinstance(each, str))
        return [gate for observable in (*paulis, *others) for gate in observable.diagonalizing_gates()]


def _whole(index: int, measurement: MeasurementProcess, scale: Any = None) -> _Term:
    wires = measurement.wires
    basis = letters_of(measurement)
    if basis is None and not measurement.obs.has_diagonalizing_gates:
        raise DeviceError(f"{measurement.obs.name} is not supported with shots, since it has no known basis")

    def value(outcomes: Outcomes) -> Any:
        if not len(outcomes.bits) and not isinstance(measurement, SampleMP):
            return {} if isinstance(measurement, CountsMP) else np.full(measurement.shape(), np.nan)
        found = measurement.process_samples(outcomes.on(wires).astype(int), wires)
        return found if scale is None else np.real(scale * found)

    return _Term(index, dict.fromkeys(wires, measurement.obs) if basis is None else basis, value)


def _pauli_term(index: int, word: Any, weight: float) -> _Term:
    def value(outcomes: Outcomes) -> float:
        return weight * (1 - 2 * outcomes.mean(np.bitwise_xor.reduce(outcomes.on(word), axis=1)))

    return _Term(index, dict(word), value)


def _terms_of_expectation(index: int, observable: Operator, scale: Any) -> Iterator[_Term]:
    if observable.pauli_rep is not None:
        for word, weight in (observable.pauli_rep or {qml.pauli.PauliWord({}): 0}).items():
            yield _pauli_term(index, word, float(np.real(scale * weight)))
    elif isinstance(observable, qml.ops.SProd):
        yield from _terms_of_expectation(index, observable.base, scale * observable.scalar)
    elif isinstance(observable, qml.ops.Sum):
        for operand in observable.operands:
            yield from _terms_of_expectation(index, operand, scale)
    else:
        require_hermitian(observable)  # The terms of a Hermitian sum need not be.
        yield _whole(index, ExpectationMP(observable), scale)


def _terms_of(index: int, measurement: MeasurementProcess, program: Program) -> Iterator[_Term]:
    if measurement.mv is not None:
        yield _Term(
            index, dict.fromkeys(program.wires_for(measurement), "Z"), lambda outcomes: outcomes.midway(measurement)
        )
    elif isinstance(measurement, ExpectationMP) and measurement.obs is not None:
        yield from _terms_of_expectation(index, measurement.obs, 1)
    else:
        yield _whole(index, measurement)


def _settings_of(tape: QuantumScript, program: Program) -> list[_Setting]:
    # Those without an observable come first, so that all of them are of the same shots.
    ordered = sorted(enumerate(tape.measurements), key=lambda entry: entry[1].obs is not None)
    settings: list[_Setting] = []
    for term in (term for index, measurement in ordered for term in _terms_of(index, measurement, program)):
        for setting in settings:
            if all(setting.basis.get(wire, each) == each for wire, each in term.basis.items()):
                break
        else:
            settings.append(setting := _Setting())
        setting.basis |= term.basis
        setting.terms.append(term)
    return settings


def _draw(runner: Runner, program: Program, setting: _Setting, shots: int, fills: bool) -> Iterator[Outcomes]:
    """For each row. With `fills`, shots that post-selection drops are replaced."""
    wires = list(setting.basis)
    circuit = program.measuring(setting.rotations(), wires)
    for values, result in zip(program.values, runner.results(program, circuit, program.values, shots)):
        outcomes = Outcomes(program, wires, result.samples)
        more = shots
        while fills and len((outcomes := outcomes[outcomes.are_wanted()]).bits) < shots:
            if (more := 2 * more) > _MOST_SHOTS_TO_FILL:
                raise DeviceError("the post-selected outcome is too unlikely for postselect_mode='fill-shots'")
            (extra,) = runner.results(program, circuit, values[np.newaxis], more)
            outcomes.bits = np.vstack([outcomes.bits, extra.samples])
        yield outcomes


def _padded(samples: Any, wanted: Any) -> Any:
    padded = np.full((len(wanted), *samples.shape[1:]), _NO_SAMPLE, samples.dtype)
    padded[wanted] = samples
    return padded


def _stacked(rows: list[Any]) -> Any:
    if isinstance(rows[0], dict):
        return rows
    if len({np.shape(row) for row in rows}) > 1:
        raise DeviceError("post-selection leaves a broadcast's rows with different numbers of samples")
    return np.array(rows)


@qml.QueuingManager.stop_recording()
def sampled_results(runner: Runner, tape: QuantumScript, postselect_mode: str | None) -> Any:
    program = Program(tape)
    bins = list(tape.shots.bins())
    # By entry of the shot vector, measurement and row.
    found: list[list[list[Any]]] = [[[None] * len(program.values) for _ in tape.measurements] for _ in bins]
    for setting in _settings_of(tape, program):
        rows = _draw(runner, program, setting, tape.shots.total_shots, postselect_mode == "fill-shots")
        for row, outcomes in enumerate(rows):
            for entry, (first, end) in zip(found, bins):
                wanted = outcomes[first:end].are_wanted()
                kept = outcomes[first:end] if wanted.all() else outcomes[first:end][wanted]
                for term in setting.terms:
                    value, earlier = term.value(kept), entry[term.index][row]
                    if postselect_mode == "pad-invalid-samples" and isinstance(tape.measurements[term.index], SampleMP):
                        value = _padded(value, wanted)
                    entry[term.index][row] = value if earlier is None else earlier + value

    def result_of(entry: list[list[Any]]) -> Any:
        values = [_stacked(rows) if program.is_broadcast else _stacked(rows)[0] for rows in entry]
        return values[0] if len(values) == 1 else tuple(values)

    return tuple(map(result_of, found)) if tape.shots.has_partitioned_shots else result_of(found[0])
