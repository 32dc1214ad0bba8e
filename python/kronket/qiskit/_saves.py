"""Aer's save instructions. Each one is a run of the statements that come before it."""

import itertools
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from qiskit.quantum_info import DensityMatrix, Operator, SparsePauliOp, Statevector

from .._core import Circuit, PauliSum, State
from ._errors import ConversionError
from ._experiment import Experiment
from ._program import Save, settle

_WIDEST_MIXED_MATRIX = 8


def saved_data(experiment: Experiment) -> dict[str, Any]:
    """By label, for an experiment of one run."""
    data: dict[str, Any] = {}
    for save in experiment.program.saves:
        name, label = save.operation.name, save.operation.label
        if name == "save_state":
            kind = experiment.options["method"].replace("automatic", "statevector")
            name, label = f"save_{kind}", kind if label == "_method_" else label
        if save.operation._subtype not in ("single", "average"):
            raise ConversionError(f"the instruction '{name}' cannot be pershot, conditional or unnormalized")
        if label in data or label in ("counts", "memory"):
            raise ConversionError(f"the label '{label}' of the instruction '{name}' is taken")
        data[label] = _Reading(experiment, save).value(name)
    return data


def last_shot(experiment: Experiment) -> str | None:
    """The outcome of the shot that a saved state belongs to, if that state depends on a measurement."""
    program = experiment.program
    if not any(save.operation._subtype == "single" and save.measured for save in program.saves):
        return None
    if program.noise.has_channels or program.noise.misreads:
        warnings.warn("under noise, a saved state is that of a shot of its own, which is not counted", stacklevel=4)
        return None
    _, bits = experiment.follow(program.circuit(more=settle(program.measured)))
    return "".join("01"[bit] for bit in reversed(bits))


class _Reading:
    def __init__(self, experiment: Experiment, save: Save) -> None:
        self._experiment = experiment
        self._program = experiment.program
        self._save = save

    def value(self, name: str) -> Any:
        parameters = self._save.operation.params
        width = len(self._save.qubits)
        match name:
            case "save_statevector":
                return Statevector(self._state().to_numpy())
            case "save_statevector_dict":
                amplitudes = self._state().to_numpy()
                return {hex(index): amplitudes[index] for index in np.flatnonzero(np.abs(amplitudes) > 1e-10)}
            case "save_amplitudes":
                state = self._state()
                return np.array([state.amplitude(index) for index in parameters])
            case "save_unitary":
                if self._program.noise.has_channels:
                    raise ConversionError("the instruction 'save_unitary' cannot be used with noise")
                simulator = self._experiment.simulator
                return Operator(simulator.unitary_of(self._circuit(), parameters=self._experiment.rows[0]))
            case "save_density_matrix":
                return DensityMatrix(self._density_matrix())
            case "save_probabilities":
                distribution = self._probabilities()
                probabilities = np.zeros(2**width)
                probabilities[list(distribution)] = list(distribution.values())
                return probabilities
            case "save_probabilities_dict":
                return dict(self._probabilities())
            case "save_amplitudes_sq":
                distribution = self._probabilities()
                return np.array([distribution[index] for index in parameters])
            case "save_expval":
                return self._expectations([[(label, weights[0]) for label, weights in parameters]])[0]
            case "save_expval_var":  # The second weights are those of the operator's square.
                mean, square = self._expectations([(label, w[j]) for label, w in parameters] for j in (0, 1))
                return np.array([mean, square - mean**2])
        raise ConversionError(f"the instruction '{name}' saves a form of state that Kronket does not have")

    def _circuit(self, more: Iterable[str] = ()) -> Circuit:
        return self._program.circuit(self._save.position, [*settle(self._save.measured), *more])

    def _state(self) -> State:
        """Of one shot."""
        experiment, noise = self._experiment, self._program.noise
        if not noise.has_channels and not noise.misreads:
            if self._program.initial_state is None:  # The simulator then picks its device by the circuit.
                return experiment.simulator.simulate(
                    self._circuit(), seed=experiment.seed, parameters=experiment.rows[0]
                )
            return experiment.follow(self._circuit())[0]
        with tempfile.TemporaryDirectory() as folder:
            experiment.run(self._circuit(), shots=0, save_state=(path := Path(folder, "state.npy")))
            return experiment.simulator.load_state(path)

    def _expectations(self, sums: Iterable[Iterable[tuple[str, float]]]) -> list[float]:
        observables = []
        for terms in sums:
            observables.append(observable := PauliSum())
            for label, weight in terms:
                observable.add(weight, label[::-1], self._save.qubits)
        shots = self._experiment.options["shots"]
        return self._experiment.average(self._circuit(), shots, observables=observables)[0].expectations

    def _probabilities(self) -> defaultdict[int, float]:
        experiment, save = self._experiment, self._save
        if save.after_condition and self._program.noise.misreads:
            raise ConversionError(f"with readout errors, '{save.operation.name}' cannot come after a condition")
        measurements = [f"m[{j}] = measure q[{qubit}];" for j, qubit in enumerate(save.qubits)]
        circuit = self._circuit([f"bit[{len(save.qubits)}] m;", *measurements])
        is_exact = not experiment.averages_shots
        faithful = self._program.noise.model()
        [result] = experiment.average(circuit, experiment.options["shots"], probabilities=is_exact, noise=faithful)
        weights = result.probabilities if is_exact else {key: n / result.shots for key, n in result.counts.items()}
        distribution: defaultdict[int, float] = defaultdict(float)
        for key, weight in weights.items():
            distribution[int(key.split()[0], 2)] += weight
        return distribution

    def _density_matrix(self) -> Any:
        circuit, qubits = self._circuit(), self._save.qubits
        if not self._program.noise.has_channels and not self._experiment.simulator.inspect(circuit).measures_midway:
            return self._state().reduced_density_matrix(qubits)
        if len(qubits) > _WIDEST_MIXED_MATRIX:
            raise ConversionError(f"'save_density_matrix' takes at most {_WIDEST_MIXED_MATRIX} qubits of a mixed state")
        # Kronket reports a mixed state only through its expectations, which are its coefficients in the Pauli basis.
        labels = ["".join(letters) for letters in itertools.product("IXYZ", repeat=len(qubits))]
        coefficients = self._expectations([(label, 0.5 ** len(qubits))] for label in labels)
        return SparsePauliOp(labels, coefficients).to_matrix()
