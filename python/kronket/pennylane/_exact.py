"""The results of a tape without shots. Those of a tape that branches are exact averages over its branches."""

from typing import Any

import numpy as np
from pennylane.devices import qubit, qubit_mixed
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess, ProbabilityMP, StateMP
from pennylane.tape import QuantumScript

from .._core import PauliSum
from .._front_end import collapse
from ._paulis import Reading, all_sums, has_reading, split
from ._program import Program
from ._runner import Runner
from ._statistics import Outcomes

# Probabilities on this few wires come from the same simulation as the expectations.
_WIDEST_READING = 4

# Up to this many wires, it is quicker to sum a marginal from the whole state than to list it.
_WIDEST_SUMMED = 20


def exact_results(runner: Runner, tape: QuantumScript) -> Any:
    program = Program(tape)
    groups: dict[Any, list[int]] = {}
    for index, measurement in enumerate(tape.measurements):
        groups.setdefault(_source_of(measurement, program), []).append(index)
    values: list[Any] = [None] * len(tape.measurements)
    for source, indices in groups.items():
        for index, rows in zip(indices, source(runner, program, [tape.measurements[index] for index in indices])):
            values[index] = np.asarray(rows) if program.is_broadcast else rows[0]
    return values[0] if len(values) == 1 else tuple(values)


def _source_of(measurement: MeasurementProcess, program: Program) -> Any:
    if has_reading(measurement, _WIDEST_READING):
        return _from_expectations
    if measurement.mv is not None:
        return _from_outcomes
    if isinstance(measurement, ProbabilityMP) and measurement.wires:
        is_wide = len(program.wires) > max(_WIDEST_SUMMED, len(measurement.wires))
        if is_wide or not program.is_pure:
            return _from_outcomes
    return _from_vectors if program.is_pure else _from_density_matrices


def _from_expectations(runner: Runner, program: Program, measurements: list[MeasurementProcess]) -> list[Any]:
    readings = [Reading(measurement, program.qubit) for measurement in measurements]
    sums = all_sums(readings)
    if program.flag is None:
        expectations = runner.expectations(program, sums)
    else:
        wanted = PauliSum().add(0.5, "", []).add(0.5, "Z", [program.flag])
        found = runner.expectations(program, [wanted, *(wanted * each for each in sums)])
        expectations = found[:, 1:] / _or_nan(found[:, :1], runner)
    return [reading.values(part) for reading, part in zip(readings, split(readings, expectations))]


def _from_outcomes(runner: Runner, program: Program, measurements: list[MeasurementProcess]) -> list[Any]:
    def rows_of(measurement: MeasurementProcess) -> Any:
        wires = program.wires_for(measurement)
        circuit = program.measuring(measurement.diagonalizing_gates(), wires)
        for result in runner.results(program, circuit, program.values, probabilities=True):
            digits = "".join(result.probabilities).replace(" ", "").encode()
            bits = (np.frombuffer(digits, np.uint8) - np.uint8(ord("0"))).reshape(-1, circuit.num_bits)[:, ::-1]
            outcomes = Outcomes(program, wires, bits, np.array(list(result.probabilities.values())))
            outcomes = outcomes[outcomes.are_wanted()]
            if measurement.mv is None:
                yield outcomes.distribution(outcomes.on(wires))
            else:
                yield np.asarray(outcomes.midway(measurement))

    return [list(rows_of(measurement)) for measurement in measurements]


def _from_vectors(runner: Runner, program: Program, measurements: list[MeasurementProcess]) -> list[Any]:
    states = runner.states(program)
    tensors = states.reshape(-1, *[2] * len(program.wires))
    return [
        states if type(each) is StateMP else [qubit.measure(_numbered(each, program), tensor) for tensor in tensors]
        for each in measurements
    ]


def _from_density_matrices(runner: Runner, program: Program, measurements: list[MeasurementProcess]) -> list[Any]:
    if not program.is_noisy and any(type(each) is StateMP for each in measurements):
        raise DeviceError("a circuit that measures midway ends in no single state; ask for its density_matrix")
    side = 2 ** len(program.wires)
    results = runner.results(program, collapse(program.circuit, program.measured), program.values, density_matrix=True)
    matrices = np.array([np.asarray(result.density_matrix)[:side, :side] for result in results])
    if program.flag is not None:
        matrices /= _or_nan(np.trace(matrices, axis1=1, axis2=2).real, runner)[:, np.newaxis, np.newaxis]
    tensors = matrices.reshape(-1, *[2] * 2 * len(program.wires))
    return [
        matrices if type(each) is StateMP else [qubit_mixed.measure(_numbered(each, program), one) for one in tensors]
        for each in measurements
    ]


def _numbered(measurement: MeasurementProcess, program: Program) -> MeasurementProcess:
    return measurement.map_wires({wire: place for place, wire in enumerate(program.wires)})


def _or_nan(probabilities: Any, runner: Runner) -> Any:
    """What is post-selected on an impossible outcome has no value."""
    return np.where(probabilities > runner.rounding, probabilities, np.nan)
