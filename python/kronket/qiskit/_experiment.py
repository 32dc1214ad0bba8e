"""Runs a translated circuit for each set of values, with Aer's options."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import QuantumCircuit

from .._core import Circuit, DeviceInfo, PauliSum, ResourceError, Result, Simulator, list_backends
from .._matrices import WIDEST_CHANNEL
from ._angles import Columns
from ._errors import ConversionError, warn
from ._program import Program
from ._translation import Purpose, translate

Options = Mapping[str, Any]

# Kronket's name for each of Aer's methods.
_OUR_METHODS = {
    "automatic": "auto",
    "statevector": "statevector",
    "density_matrix": "density",
    "stabilizer": "stabilizer",
    "matrix_product_state": "mps",
    "unitary": "statevector",
    "superop": "density",
}
METHODS = tuple(_OUR_METHODS)
MAX_BOND = "matrix_product_state_max_bond_dimension"
DEVICES = ("automatic", "CPU", "GPU", "cuda", "opencl")

_WIDEST_DENSITY_FOR_MEANS = 12  # 256 MiB
_WIDEST_DENSITY_FOR_COUNTS = 14  # 4 GiB
_OVERHEAD = 512  # What an instruction costs on no amplitude, in amplitudes.


@dataclass(frozen=True)
class Experiment:
    """One program, with a row of its parameters' values for each run. Run i has the seed plus i."""

    source: QuantumCircuit
    program: Program
    table: NDArray[np.float64]
    options: Options
    seed: int

    @property
    def simulator(self) -> Simulator:
        options = self.options
        return _simulator(options["device"], options["precision"], options["max_parallel_threads"] or 0)

    @functools.cached_property
    def width(self) -> int:
        """How many qubits are used."""
        return len({qubit for step in self.source.data if not step.is_directive() for qubit in step.qubits})

    @property
    def has_choice(self) -> bool:
        """Whether both the density method and trajectories could take its noise."""
        noise = self.program.noise
        return self.method() == "auto" and noise.has_channels and noise.widest <= WIDEST_CHANNEL

    def method(self) -> str:
        """Where noise has no say."""
        method = _OUR_METHODS[self.options["method"]]
        return "density" if method == "auto" and self.program.sets_mixed_state else method

    def method_for_means(self) -> str:
        """The density method gives them exactly."""
        return "density" if self.has_choice and self.width <= _WIDEST_DENSITY_FOR_MEANS else self.method()

    def method_for_counts(self, shots: int) -> str:
        """Shots that meet the same errors and outcomes share a trajectory, and the others share half of it."""
        program = self.program
        if not self.has_choice or self.width > _WIDEST_DENSITY_FOR_COUNTS:
            return self.method()
        branches = min(shots, 2**program.measurements_midway)
        trajectories = min(shots, branches - shots * math.expm1(-program.noise.strikes))
        # Each instruction acts on a density matrix twice, from the left and from the right.
        if 2 * branches * (4**self.width + _OVERHEAD) >= trajectories * (2**self.width + _OVERHEAD) / 2:
            return "auto"
        # The stabilizer method takes Pauli noise at almost no cost.
        is_clifford = program.noise.is_pauli and self.simulator.inspect(program.circuit).methods == ["stabilizer"]
        return "auto" if is_clifford else "density"

    def averages_shots(self, method: str) -> bool:
        """Whether a mean is only an estimate, from noisy trajectories."""
        return self.program.noise.has_channels and method != "density"

    def arguments(self, method: str) -> dict[str, Any]:
        """Those of any run. As in Aer, the bond is bounded only where the method is the matrix product state."""
        return {
            "method": method,
            "max_bond": self.options[MAX_BOND] if method == "mps" else None,
            "noise": self.program.noise.readout(self.program.measured),
            "initial_state": self.program.initial_state,
        }

    def sample(self, shots: int, memory: bool = False) -> list[Result]:
        program = self.program
        writes_bits = program.measured or program.has_stores
        circuit = program.for_sampling(program.circuit if writes_bits else program.blank())
        return self._sweep(circuit, self.method_for_counts(shots), shots=shots, memory=memory)

    def average(self, observables: Sequence[PauliSum], shots: int, gradient: bool) -> "Means":
        """Exact where that is possible, and otherwise over `shots`."""
        method = self.method_for_means()
        shots = shots if self.averages_shots(method) else 0
        results = self._sweep(self.program.for_means(), method, shots=shots, observables=observables, gradient=gradient)
        names = [parameter.name for parameter in self.source.parameters]
        return Means(
            np.array([result.expectations for result in results]),
            np.array([result.standard_errors or [0] * len(observables) for result in results]),
            np.array([[[slopes[name] for name in names] for slopes in result.gradients] for result in results]),
        )

    def _sweep(self, circuit: Circuit, method: str, **requests: Any) -> list[Result]:
        return self.simulator.sweep(circuit, self.table.tolist(), seed=self.seed, **self.arguments(method), **requests)


@dataclass(frozen=True)
class Means:
    """For each row and each observable; the gradients then for each of Qiskit's parameters."""

    values: NDArray[np.float64]
    errors: NDArray[np.float64]
    gradients: NDArray[np.float64]


def experiments(
    circuit: QuantumCircuit, columns: Columns, num_rows: int, options: Options, seeds: np.random.Generator
) -> list[Experiment]:
    """Their runs, one after another, are those of the rows."""
    found = list(_translations(circuit, columns, num_rows, options, seeds))
    for message in dict.fromkeys(message for experiment in found for message in experiment.program.warnings):
        warn(message)
    return found


def _translations(
    circuit: QuantumCircuit, columns: Columns, num_rows: int, options: Options, seeds: np.random.Generator
) -> Iterator[Experiment]:
    try:
        program = _program(circuit, options)
    except ConversionError:
        if not columns:
            raise
        # Some gates, such as HamiltonianGate, have no definition until their parameters have values.
        for row in range(num_rows):
            bound = circuit.assign_parameters({key: column[row] for key, column in columns.items()}, strict=False)
            yield from _translations(bound, {}, 1, options, seeds)
        return
    table = program.angles.table(program.circuit.parameters, columns, num_rows)
    yield Experiment(circuit, program, table, options, int(seeds.integers(2**53)))


def _program(circuit: QuantumCircuit, options: Options) -> Program:
    method = options["method"]
    purpose = Purpose(saves_one_shot=options["shots"] == 1)
    program = translate(circuit, options["noise_model"], purpose)
    saves = {save.operation.name for save in program.saves}
    if "save_superop" in saves or method == "superop":
        return translate(circuit, options["noise_model"], replace(purpose, starts_from_zero=False, may_load=False))
    needs_gates = "save_unitary" in saves or method in ("unitary", "stabilizer", "matrix_product_state")
    if program.has_shortcuts and (needs_gates or (program.sets_mixed_state and method == "statevector")):
        purpose = replace(purpose, may_load=False, may_use_diagonals=not needs_gates)
        return translate(circuit, options["noise_model"], purpose)
    return program


def method_in_aer(result: Result) -> str:
    """Aer has no name for `sparse`."""
    return next((theirs for theirs, ours in _OUR_METHODS.items() if ours == result.method), result.method)


def first_gpu() -> DeviceInfo | None:
    return next((device for backend in list_backends() for device in backend.devices if device.is_gpu), None)


@functools.cache
def _simulator(device: str, precision: str, threads: int) -> Simulator:
    """Kept, because a GPU takes long to start."""
    if device != "GPU":
        return Simulator({"automatic": "auto", "CPU": "cpu"}.get(device, device), precision=precision, threads=threads)
    if (gpu := first_gpu()) is None:
        raise ResourceError("there is no GPU that Kronket can use; `kronket devices` says why")
    return Simulator(gpu.backend, precision=precision, device=gpu.index, threads=threads)
