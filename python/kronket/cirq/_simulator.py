"""The simulator, with Cirq's interfaces for samples, final states, amplitudes and expectations."""

import contextlib
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import cirq
import numpy as np

from .. import _core
from .._core import Circuit, InputError, PauliSum
from .._front_end import collapse, method_for_noise, take_amplitudes
from .._real import are_real
from ._result import FinalState, TrialResult
from ._translation import Translation, UnresolvedError

_PRECISIONS = {np.dtype(np.complex64): "single", np.dtype(np.complex128): "double"}


def _felt_by_measurements(operations: list[cirq.Operation], num_qubits: int) -> list[cirq.Operation]:
    """Without what no measurement can feel. Noise after the last ones would otherwise make each shot a branch."""
    felt: set[cirq.Qid] = set()
    last = []
    while operations and len(felt) < num_qubits:
        op = operations.pop()
        if not felt.isdisjoint(op.qubits) or cirq.is_measurement(op):
            felt.update(op.qubits)
            last.append(op)
    return operations + last[::-1]


def _to_pauli_sum(observable: cirq.PauliSumLike, translation: Translation) -> PauliSum:
    total, terms = PauliSum(), list(cirq.PauliSum.wrap(observable))
    if not are_real(term.coefficient for term in terms):
        raise InputError("the observable is not Hermitian, because it has a complex coefficient")
    for term in terms:
        if absent := set(term.qubits).difference(translation.qubits):
            raise InputError(f"the observable acts on {min(absent)}, which is not in the circuit or its qubit_order")
        qubits = [translation.index[qubit] for qubit in term.qubits]
        total.add(complex(term.coefficient).real, "".join(map(str, term.values())), qubits)
    return total


def _start(translation: Translation, initial_state: Any) -> tuple[Circuit, Any]:
    """The circuit whose measurements all collapse the state, and the amplitudes that it starts from, if any."""
    circuit = collapse(translation.circuit, translation.measured)
    width = len(translation.qubits)
    if initial_state is None:
        return circuit, None
    if isinstance(initial_state, int | np.integer):
        if not 0 <= initial_state < 2**width:
            raise InputError(f"initial_state={initial_state} is no basis state of {width} qubits")
        ones = [qubit for qubit in range(width) if int(initial_state) >> qubit & 1]
        flips = Circuit(circuit.num_qubits, circuit.num_bits).add_parameters(translation.parameters).x(ones)
        return flips.append(circuit), None
    if not (isinstance(initial_state, np.ndarray) and initial_state.size == 2**width):
        initial_state = cirq.to_valid_state_vector(initial_state, width, dtype=np.complex128, atol=1e-3)
    return circuit, np.pad(initial_state.reshape(-1), (0, 2**circuit.num_qubits - 2**width))


class Simulator(
    cirq.SimulatesSamples,
    cirq.SimulatesAmplitudes,
    cirq.SimulatesExpectationValues,
    cirq.SimulatesFinalState,
):
    """Stands in for `cirq.Simulator`, whose `dtype`, `noise` and `seed` it takes.

    `backend`, `device` and `threads` are those of `kronket.Simulator`, and `method` is that of its `run`.
    """

    def __init__(
        self,
        *,
        dtype: Any = np.complex64,
        noise: cirq.NOISE_MODEL_LIKE = None,
        seed: cirq.RANDOM_STATE_OR_SEED_LIKE = None,
        backend: str = "auto",
        device: int = 0,
        threads: int = 0,
        method: str = "auto",
    ) -> None:
        if np.dtype(dtype) not in _PRECISIONS:
            raise InputError(f"dtype must be complex64 or complex128, not {np.dtype(dtype)}")
        self._dtype = np.dtype(dtype)
        self._simulator = _core.Simulator(backend, precision=_PRECISIONS[self._dtype], device=device, threads=threads)
        self._method = method
        self._seed = None if seed is None else cirq.value.parse_random_state(seed)
        self.noise = cirq.NoiseModel.from_noise_model_like(noise)

    def run_sweep_iter(
        self, program: cirq.AbstractCircuit, params: cirq.Sweepable, repetitions: int = 1
    ) -> Iterator[cirq.Result]:
        if not program.has_measurements():
            raise InputError("Circuit has no measurements to sample.")
        for translation, resolvers in self._translate(program, params, cirq.QubitOrder.DEFAULT, only_samples=True):
            circuit = translation.circuit
            results = self._sweep(translation, circuit, resolvers, shots=repetitions) if repetitions else []
            none = np.zeros((0, circuit.num_bits), np.uint8)
            for row, resolver in enumerate(resolvers):
                records = translation.records(results[row].samples if repetitions else none, self._random)
                yield cirq.ResultDict(
                    params=resolver, records={key: each.view(np.int8) for key, each in records.items()}
                )

    def _run(self, circuit: cirq.AbstractCircuit, param_resolver: cirq.ParamResolver, repetitions: int) -> Any:
        return next(self.run_sweep_iter(circuit, param_resolver, repetitions)).records

    def simulate_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
        initial_state: Any = None,
    ) -> Iterator[cirq.StateVectorTrialResult]:
        for translation, resolvers in self._translate(program, params, qubit_order):
            circuit, start = _start(translation, initial_state)
            for resolver, values in zip(resolvers, translation.values(resolvers)):
                state, bits = self._simulate(circuit, start, values)
                records = translation.records(np.array([bits], np.uint8), self._random)
                amplitudes = take_amplitudes(state)[: 2 ** len(translation.qubits)].astype(self._dtype, copy=False)
                measurements = {key: instances[0, -1] for key, instances in records.items()}
                yield TrialResult(resolver, measurements, FinalState(amplitudes, translation.qubits))

    def compute_amplitudes_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        bitstrings: Sequence[int],
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
    ) -> Iterator[Sequence[complex]]:
        indices = [operator.index(index) for index in bitstrings]
        for translation, resolvers in self._translate(program, params, qubit_order):
            if max(indices, default=0) >> len(translation.qubits) > 0:
                raise InputError(f"{max(indices)} is no basis state of {len(translation.qubits)} qubits")
            circuit, _ = _start(translation, None)
            for result in self._sweep(translation, circuit, resolvers, shots=0, amplitudes=indices):
                yield result.amplitudes.tolist()

    def simulate_expectation_values_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        observables: cirq.PauliSumLike | list[cirq.PauliSumLike],
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
        initial_state: Any = None,
        permit_terminal_measurements: bool = False,
    ) -> Iterator[list[float]]:
        """Exact averages over the outcomes of any measurements and channels."""
        if not permit_terminal_measurements and program.are_any_measurements_terminal():
            raise InputError(
                "the circuit has terminal measurements, which change expectation values; if that is meant, pass "
                "permit_terminal_measurements=True"
            )
        given = observables if isinstance(observables, list) else [observables]
        for translation, resolvers in self._translate(program, params, qubit_order):
            circuit, start = _start(translation, initial_state)
            sums = [_to_pauli_sum(observable, translation) for observable in given]
            for result in self._sweep(translation, circuit, resolvers, shots=0, observables=sums, initial_state=start):
                yield result.expectations

    @property
    def _random(self) -> np.random.RandomState:
        random: np.random.RandomState = cirq.value.parse_random_state(self._seed)
        return random

    def _next_seed(self) -> int:
        return int(self._random.randint(2**63, dtype=np.int64))

    def _translate(
        self, program: cirq.AbstractCircuit, params: cirq.Sweepable, order: Any, *, only_samples: bool = False
    ) -> Iterator[tuple[Translation, list[cirq.ParamResolver]]]:
        """One translation for the whole sweep if that can be; otherwise one for each of its points."""
        resolvers = list(cirq.to_resolvers(params))
        used = program.all_qubits()
        qubits = cirq.QubitOrder.as_qubit_order(order).order_for(used)

        def translate(circuit: cirq.AbstractCircuit) -> Translation:
            if self.noise is cirq.NO_NOISE:
                operations = list(circuit.all_operations())
            else:
                operations = list(cirq.flatten_to_ops(self.noise.noisy_moments(circuit, sorted(used))))
            return Translation(_felt_by_measurements(operations, len(used)) if only_samples else operations, qubits)

        whole = None
        # A noise model may look at a gate's angles.
        if self.noise is cirq.NO_NOISE or not cirq.is_parameterized(program):
            with contextlib.suppress(UnresolvedError):
                whole = translate(program)
        if whole is not None:
            yield whole, resolvers
            return
        for resolver in resolvers:
            yield translate(cirq.resolve_parameters(program, resolver)), [resolver]

    def _sweep(
        self, translation: Translation, circuit: Circuit, resolvers: list[cirq.ParamResolver], shots: int, **asked: Any
    ) -> list[_core.Result]:
        averages_noise = translation.is_noisy and "amplitudes" not in asked
        method = method_for_noise(self._method, circuit.num_qubits, shots) if averages_noise else self._method
        rows = translation.values(resolvers).tolist()
        return self._simulator.sweep(circuit, rows, shots=shots, seed=self._next_seed(), method=method, **asked)

    def _simulate(self, circuit: Circuit, start: Any, values: Any) -> tuple[_core.State, list[bool]]:
        """The final state of one branch, and its bits."""
        seed = self._next_seed()
        if start is None and not circuit.num_bits:
            return self._simulator.simulate(circuit, seed=seed, parameters=values, method=self._method), []
        if start is None:
            state = self._simulator.simulate(Circuit(circuit.num_qubits), method=self._method)
        else:
            state = self._simulator.prepare(start)
        return state, state.apply(circuit, seed=seed, parameters=values)
