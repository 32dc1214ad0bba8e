"""Sampler and Estimator, the V2 primitives."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import QuantumCircuit
from qiskit.primitives import (
    BaseEstimatorV2,
    BaseSamplerV2,
    BitArray,
    DataBin,
    EstimatorPubLike,
    PrimitiveResult,
    PubResult,
    SamplerPubLike,
    SamplerPubResult,
)
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit.providers import BackendV2
from qiskit.quantum_info import SparseObservable

from ._backend import Backend, complete_options
from ._errors import ConversionError, warn
from ._experiment import Experiment, Options, experiments
from ._job import FinishedJob, new_job_id
from ._program import observable

Terms = Sequence[tuple[str, Sequence[int], float]]


@dataclass
class SamplerOptions:
    """Both hold options of `Backend`."""

    backend_options: dict[str, Any] = field(default_factory=dict)
    run_options: dict[str, Any] = field(default_factory=dict)


@dataclass
class EstimatorOptions(SamplerOptions):
    default_precision: float = 0.0


class Sampler(BaseSamplerV2):
    """Takes the place of `qiskit_aer.primitives.SamplerV2`."""

    def __init__(
        self, *, default_shots: int = 1024, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        self.default_shots = default_shots
        self.seed = seed
        self.options = SamplerOptions(**options or {})
        self._backend = Backend(**self.options.backend_options)

    @classmethod
    def from_backend(cls, backend: BackendV2, **arguments: Any) -> "Sampler":
        sampler = cls(**arguments)
        sampler._backend = backend if isinstance(backend, Backend) else Backend.from_backend(backend)
        return sampler

    def run(self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None) -> FinishedJob:
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        seed = {} if self.seed is None else {"seed_simulator": self.seed}
        options = complete_options(self._backend, {**self.options.backend_options, **self.options.run_options, **seed})
        seeds = np.random.default_rng(options["seed_simulator"])
        return _job(self._backend, [_sample(pub, options, seeds) for pub in coerced])


class Estimator(BaseEstimatorV2):
    """Takes the place of `qiskit_aer.primitives.EstimatorV2`. At the default precision of 0 it is exact."""

    def __init__(self, *, options: Mapping[str, Any] | None = None) -> None:
        self.options = EstimatorOptions(**options or {})
        self._backend = Backend(**self.options.backend_options)

    @classmethod
    def from_backend(cls, backend: BackendV2, **arguments: Any) -> "Estimator":
        estimator = cls(**arguments)
        estimator._backend = backend if isinstance(backend, Backend) else Backend.from_backend(backend)
        return estimator

    def run(
        self, pubs: Iterable[EstimatorPubLike], *, precision: float | None = None, gradient: bool = False
    ) -> FinishedJob:
        """With `gradient`, the data also has `gradients`, whose last axis follows the circuit's `parameters`."""
        target = self.options.default_precision if precision is None else precision
        coerced = [EstimatorPub.coerce(pub, target) for pub in pubs]
        options = complete_options(self._backend, {**self.options.backend_options, **self.options.run_options})
        seeds = np.random.default_rng(options["seed_simulator"])
        return _job(self._backend, [_estimate(pub, options, seeds, gradient) for pub in coerced])


def _job(backend: Backend, results: list[PubResult]) -> FinishedJob:
    return FinishedJob(backend, new_job_id(), PrimitiveResult(results, metadata={"version": 2}))


def _experiments(pub: SamplerPub | EstimatorPub, options: Options, seeds: np.random.Generator) -> list[Experiment]:
    parameters = list(pub.circuit.parameters)
    table = pub.parameter_values.as_array(parameters).reshape(pub.parameter_values.size, len(parameters))
    found = experiments(pub.circuit, dict(zip(parameters, table.T)), len(table), options, seeds)
    if found and (saves := found[0].program.saves):
        raise ConversionError(f"a primitive has no place for the data of '{saves[0].operation.name}'; use Backend")
    return found


def _metadata(circuit: QuantumCircuit, options: Options, **more: Any) -> dict[str, Any]:
    simulator = {"seed_simulator": options["seed_simulator"]}
    return {**more, "circuit_metadata": circuit.metadata, "simulator_metadata": simulator}


def _sample(pub: SamplerPub, options: Options, seeds: np.random.Generator) -> SamplerPubResult:
    circuit = pub.circuit
    if not circuit.cregs:
        warn(f"the circuit '{circuit.name}' has no classical register, so its result is empty")
    columns = {register.name: [circuit.find_bit(bit).index for bit in register] for register in circuit.cregs}
    packed = {
        name: np.zeros((pub.size, pub.shots, (len(bits) + 7) // 8), dtype=np.uint8) for name, bits in columns.items()
    }
    results = (result for part in _experiments(pub, options, seeds) for result in part.sample(pub.shots))
    for row, result in enumerate(results):
        for name, bits in columns.items():  # The lowest bit of a BitArray is in its last byte.
            packed[name][row] = np.packbits(result.samples[:, bits], axis=1, bitorder="little")[:, ::-1]
    arrays = {
        name: BitArray(array.reshape(pub.shape + array.shape[1:]), len(columns[name])) for name, array in packed.items()
    }
    return SamplerPubResult(DataBin(**arrays, shape=pub.shape), metadata=_metadata(circuit, options, shots=pub.shots))


def _estimate(pub: EstimatorPub, options: Options, seeds: np.random.Generator, gradient: bool) -> PubResult:
    observables = [_terms(given) for given in pub.observables.sparse_observables_array().ravel()]

    def spread(part: Any) -> list[int]:
        return list(np.broadcast_to(np.arange(part.size).reshape(part.shape), pub.shape).ravel().tolist())

    # For each row of parameter values, the observables that it meets, and where in the result each pair goes.
    pairs: list[dict[int, int]] = [{} for _ in range(pub.parameter_values.size)]
    for place, (row, column) in enumerate(zip(spread(pub.parameter_values), spread(pub.observables))):
        pairs[row][column] = place

    data = {"evs": np.zeros(pub.size), "stds": np.zeros(pub.size)}
    if gradient:
        data["gradients"] = np.zeros((pub.size, pub.circuit.num_parameters))
    shots = max(2, math.ceil(pub.precision**-2)) if pub.precision else options["shots"]
    first = 0
    for experiment in _experiments(pub, options, seeds):
        if gradient and (experiment.source is not pub.circuit or experiment.program.angles.derived):
            raise ConversionError("a gradient needs gates that have definitions, and angles that are smooth formulas")
        own = pairs[first : first + len(experiment.table)]
        first += len(own)
        _fill(experiment, own, observables, shots, data)
        # As Aer does, in place of sampling.
        if pub.precision and not experiment.averages_shots(experiment.method_for_means()):
            places = [place for row in own for place in row.values()]
            data["evs"][places] += seeds.normal(0, pub.precision, len(places))
            data["stds"][places] = pub.precision
    shaped = {name: array.reshape(pub.shape + array.shape[1:]) for name, array in data.items()}
    metadata = _metadata(pub.circuit, options, target_precision=pub.precision)
    return PubResult(DataBin(**shaped, shape=pub.shape), metadata=metadata)


def _fill(
    experiment: Experiment,
    pairs: Sequence[Mapping[int, int]],
    observables: Sequence[Terms],
    shots: int,
    data: Mapping[str, NDArray[np.float64]],
) -> None:
    """Simulates each row once. The rows that meet the same observables make one table."""
    tables: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for row, met in enumerate(pairs):
        tables[tuple(met)].append(row)
    seed = experiment.seed
    for chosen, rows in tables.items():
        part = replace(experiment, table=experiment.table[rows], seed=seed)
        seed += len(rows)  # No two rows may share one.
        sums = [observable(observables[j], experiment.program.collapsed) for j in chosen]
        means = part.average(sums, shots, "gradients" in data)
        places = np.array([list(pairs[row].values()) for row in rows], dtype=np.intp)
        for array, found in zip(data.values(), (means.values, means.errors, means.gradients)):
            array[places] = found


def _terms(given: SparseObservable) -> Terms:
    return [(paulis, qubits, weight.real) for paulis, qubits, weight in given.as_paulis().to_sparse_list()]
