"""Backend: Aer's options in, and a Qiskit Result out."""

import copy
import datetime
import math
import numbers
import operator
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from qiskit.circuit import Parameter, QuantumCircuit
from qiskit.providers import BackendV2, Options
from qiskit.result import Result
from qiskit.result.models import ExperimentResult, ExperimentResultData
from qiskit.transpiler import Target

from .._core import VERSION, InputError
from .._real import real_numbers
from ._angles import Columns
from ._errors import ConversionError
from ._experiment import DEVICES, MAX_BOND, METHODS, Experiment, experiments, first_gpu, method_in_aer
from ._job import FinishedJob, new_job_id
from ._saves import SavedRun, run_with_saves
from ._target import SIMULATOR_INSTRUCTIONS, make_target, require_known, with_simulator_instructions

_DEFAULTS: dict[str, Any] = {
    "shots": 1024,
    "memory": False,
    "seed_simulator": None,
    "noise_model": None,
    "method": "automatic",
    MAX_BOND: None,
    "device": "automatic",
    "precision": "double",
    "max_parallel_threads": 0,
    "basis_gates": None,
    "coupling_map": None,
    "zero_threshold": 1e-10,
    "meas_level": 2,
}
_CHOICES: dict[str, Sequence[Any]] = {
    "method": METHODS,
    "device": DEVICES,
    "precision": ("double", "single"),
    "meas_level": (2,),
}

# Options that start with these tune Aer's speed, its memory, its rounding or methods that Kronket lacks. They are kept,
# and change nothing.
_HARMLESS = (
    "accept_distributed_results",
    "batched_shots_gpu",
    "blocking_",
    "chop_threshold",
    "chunk_swap_buffer_qubits",
    "cuStateVec_enable",
    "enable_truncation",
    "executor",
    "extended_stabilizer_",
    "fusion_",
    "matrix_product_state_truncation_threshold",
    "max_job_size",
    "max_memory_mb",
    "max_parallel_experiments",
    "max_parallel_shots",
    "max_parallel_state_update",
    "max_shot_size",
    "meas_return",
    "mps_",
    "num_threads_per_device",
    "runtime_parameter_bind_enable",
    "shot_branching_",
    "stabilizer_max_snapshot_probabilities",
    "statevector_",
    "tensor_network_",
    "use_cuTensorNet_autotuning",
    "validation_threshold",
)


@dataclass
class Configuration:
    """The description of a back end that Aer keeps from Qiskit 1."""

    backend_name: str
    backend_version: str
    n_qubits: int
    num_qubits: int
    basis_gates: list[str]
    custom_instructions: list[str]
    coupling_map: list[list[int]] | None
    max_shots: int = 2**53
    local: bool = True
    simulator: bool = True
    conditional: bool = True
    memory: bool = True
    open_pulse: bool = False

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Backend(BackendV2):
    """Takes the place of `qiskit_aer.AerSimulator`. Circuits need no transpiling."""

    def __init__(self, *, target: Target | None = None, **options: Any) -> None:
        super().__init__(name="kronket", description="A quantum circuit state simulator", backend_version=VERSION)
        self._given_target = None if target is None else with_simulator_instructions(copy.deepcopy(target))
        self._made_target: tuple[object, Target] | None = None
        self._max_qubits = 10_000
        self.set_options(**options)

    @classmethod
    def from_backend(cls, backend: BackendV2, **options: Any) -> "Backend":
        """With the gates and the couplings of `backend` and, unless there is a `noise_model`, its noise."""
        # A target without a width, such as BasicSimulator's, describes no device and so no noise.
        if backend.target.num_qubits is None and not hasattr(backend.options, "noise_model"):
            return cls(**options)
        if "noise_model" not in options:
            from qiskit_aer import AerSimulator
            from qiskit_aer.noise import NoiseModel

            # A simulator's target may describe a device, but it runs the model in its options.
            is_simulator = isinstance(backend, AerSimulator) or (
                hasattr(backend.options, "noise_model") and backend.target.qubit_properties is None
            )
            options["noise_model"] = backend.options.noise_model if is_simulator else NoiseModel.from_backend(backend)
        return cls(target=backend.target, **options)

    @classmethod
    def _default_options(cls) -> Options:
        return Options(**_DEFAULTS)

    def set_options(self, **fields: Any) -> None:
        self.options.update_options(**_checked(fields))

    def set_option(self, key: str, value: Any) -> None:
        self.set_options(**{key: value})

    def clear_options(self) -> None:
        self._options = self._default_options()

    @property
    def num_qubits(self) -> int:
        """That of a device or a coupling map. Otherwise only memory bounds a circuit, and this is what transpiles."""
        return int(self.target.num_qubits or self._max_qubits)

    def set_max_qubits(self, max_qubits: int) -> None:
        self._max_qubits = max_qubits

    def configuration(self) -> Configuration:
        couplings = self.target.build_coupling_map()
        edges = None if couplings is None else [list(edge) for edge in couplings.get_edges()]
        names = sorted(self.operation_names)
        custom = [name for name in names if name in SIMULATOR_INSTRUCTIONS]
        return Configuration(self.name, VERSION, self.num_qubits, self.num_qubits, names, custom, edges)

    def properties(self) -> None:
        """A device's are in the target."""

    @property
    def target(self) -> Target:
        """With a noise model, only its basis gates, so that transpiling gives the gates that its errors follow."""
        if self._given_target is not None:
            return self._given_target
        options = self.options
        basis = options.basis_gates or (options.noise_model and options.noise_model.basis_gates)
        key = (basis and tuple(basis), options.coupling_map)
        if self._made_target is None or self._made_target[0] != key:
            self._made_target = (key, make_target(basis, options.coupling_map))
            self._coupling_map = None
        return self._made_target[1]

    @property
    def max_circuits(self) -> None:
        return None

    def available_methods(self) -> tuple[str, ...]:
        return METHODS

    def available_devices(self) -> tuple[str, ...]:
        return ("CPU",) if first_gpu() is None else ("CPU", "GPU")

    def run(
        self,
        run_input: QuantumCircuit | Iterable[QuantumCircuit],
        parameter_binds: Sequence[Mapping[Parameter, Sequence[float]]] | None = None,
        **options: Any,
    ) -> FinishedJob:
        """`parameter_binds` has a mapping for each circuit, from its parameters to their value in each run."""
        start = time.perf_counter()
        circuits = [run_input] if isinstance(run_input, QuantumCircuit) else list(run_input)
        if not all(isinstance(circuit, QuantumCircuit) for circuit in circuits):
            raise InputError("run takes a QuantumCircuit, or a list of them")
        binds = [{}] * len(circuits) if parameter_binds is None else parameter_binds
        if len(binds) != len(circuits):
            raise InputError(f"there are {len(circuits)} circuits, but parameter_binds has {len(binds)} entries")
        complete = complete_options(self, options)
        seeds = np.random.default_rng(complete["seed_simulator"])
        results = [
            result
            for circuit, columns in zip(circuits, binds)
            for experiment in experiments(circuit, *_columns(columns), complete, seeds)
            for result in _results(experiment, circuit)
        ]
        job_id = new_job_id()
        result = Result(
            backend_name=self.name,
            backend_version=VERSION,
            job_id=job_id,
            success=True,
            results=results,
            date=datetime.datetime.now().astimezone().isoformat(),
            status="COMPLETED",
            time_taken=time.perf_counter() - start,
            metadata={},
        )
        return FinishedJob(self, job_id, result)


def complete_options(backend: Backend, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of one call, with a seed."""
    options = _checked({**backend.options, **{k: v for k, v in given.items() if v is not None or k == "noise_model"}})
    seed = options["seed_simulator"]
    options["seed_simulator"] = secrets.randbelow(2**53) if seed is None else operator.index(seed) % 2**64
    return options


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for the default."""
    checked = {name: _DEFAULTS.get(name) if value is None else value for name, value in options.items()}
    for name, value in checked.items():
        if name not in _DEFAULTS and not name.startswith(_HARMLESS):
            raise ConversionError(f"Kronket has no option '{name}'; it has {', '.join(_DEFAULTS)}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise ConversionError(f"Kronket has no {name} '{value}'; it has {', '.join(map(str, _CHOICES[name]))}")
        if name == "shots":
            if not (isinstance(value, numbers.Real) and float(value).is_integer() and float(value) >= 0):
                raise InputError(f"shots must be a whole number that is not negative, not {value!r}")
            checked[name] = math.floor(value)
        if name == "basis_gates" and value is not None:
            require_known(value)
    return checked


def _columns(binds: Mapping[Parameter, Sequence[float]]) -> tuple[Columns, int]:
    """And the number of rows."""
    lengths = {len(column) for column in binds.values()}
    if len(lengths) > 1:
        raise InputError("in parameter_binds, the parameters of one circuit must have equally many values")
    columns = {key: real_numbers(column, f"the parameter '{key}'") for key, column in binds.items()}
    return columns, max(lengths, default=1)


def _results(experiment: Experiment, circuit: QuantumCircuit) -> Iterator[ExperimentResult]:
    start = time.perf_counter()
    options, program = experiment.options, experiment.program
    num_rows = len(experiment.table)
    samples = program.num_bits > 0 and options["shots"] > 0
    runs: Sequence[SavedRun | None] = [None] * num_rows
    if program.saves:
        runs = [run_with_saves(experiment, row) for row in range(num_rows)]
    elif samples:
        results = experiment.sample(options["shots"], bool(options["memory"]))
        runs = [SavedRun({}, result, list(map(program.outcome, result.memory))) for result in results]
    seconds = (time.perf_counter() - start) / max(num_rows, 1)
    header = {
        "name": circuit.name,
        "metadata": circuit.metadata,
        "n_qubits": circuit.num_qubits,
        "memory_slots": circuit.num_clbits,
        "qreg_sizes": [[register.name, register.size] for register in circuit.qregs],
        "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
    }
    for run in runs:
        data = {} if run is None else run.data
        metadata: dict[str, Any] = {
            "precision": options["precision"],
            "time_taken": seconds,
            "num_qubits": experiment.width,
            "num_clbits": circuit.num_clbits,
        }
        if run is not None:
            result = run.result
            metadata |= {
                "method": method_in_aer(result),
                "backend": result.device.backend,
                "device": "GPU" if result.device.is_gpu else "CPU",
                "device_name": result.device.name,
            }
            if result.fidelity is not None:
                metadata["fidelity"] = result.fidelity
            if samples:
                counts: Counter[str] = Counter()
                for key, count in result.counts.items():
                    counts[program.outcome(key)] += count
                data |= {"counts": dict(counts), **({"memory": run.memory} if options["memory"] else {})}
        yield ExperimentResult(
            shots=options["shots"],
            success=True,
            data=ExperimentResultData(**data),
            status="DONE",
            header=header,
            seed_simulator=options["seed_simulator"],
            metadata=metadata,
            time_taken=seconds,
        )
