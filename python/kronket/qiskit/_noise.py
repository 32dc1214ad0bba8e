"""Aer's noise models. Their rules for which error follows which instruction differ from Kronket's, so they are applied
here, and each error becomes channels at its place in the circuit.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.circuit.library import IGate, PauliGate, XGate, YGate, ZGate
from qiskit.quantum_info import Choi

from .._core import Channel, Circuit, NoiseModel
from .._matrices import WIDEST_CHANNEL, Array, kraus_operators, nearest_isometry
from ._errors import ConversionError

# The classes of these are in qiskit_aer, which need not be installed.
AerModel = Any
AerError = Any


class Error(NamedTuple):
    """A channel, and what it costs the methods."""

    channel: Channel
    rate: float  # About how often it strikes.
    is_pauli: bool


# By the id of Aer's error, for as long as it lives. Converting one of a device's errors can take a tenth of a second.
_converted: dict[str, list[Error]] = {}


class Noise:
    """The noise of one circuit: its model, and a summary of the channels that it has been given."""

    def __init__(self, model: AerModel | None) -> None:
        if model is not None and not hasattr(model, "_local_quantum_errors"):
            raise ConversionError(f"noise_model must be a qiskit_aer.noise.NoiseModel, not {type(model).__name__}")
        self.widest = 0
        self.strikes = 0.0  # In one shot, on average.
        self.is_pauli = True
        self._model = model
        self._has_placed_errors = False

    @property
    def has_channels(self) -> bool:
        return self.widest > 0

    @property
    def follows_instructions(self) -> bool:
        model = self._model
        return model is not None and bool(model._default_quantum_errors or model._local_quantum_errors)

    @property
    def has_errors(self) -> bool:
        """Whether the model or the circuit has any of Aer's quantum errors, even one that follows nothing."""
        return self.follows_instructions or self._has_placed_errors

    def with_relaxation(self, circuit: QuantumCircuit) -> QuantumCircuit:
        """A device's model adds relaxation during delays by a transpiler pass."""
        passes = None if self._model is None else self._model._pass_manager()
        if passes is not None and (circuit.has_control_flow_op() or "delay" in circuit.count_ops()):
            return passes.run(circuit)
        return circuit

    def error_of(self, label: str, qubits: Sequence[int]) -> AerError | None:
        """An error for these very qubits replaces the one for all."""
        assert self._model is not None
        local = self._model._local_quantum_errors.get(label, {}).get(tuple(qubits))
        return self._model._default_quantum_errors.get(label) if local is None else local

    def add_error(self, circuit: Circuit, error: AerError, qubits: Sequence[int]) -> None:
        if (parts := _converted.get(error.id)) is None:
            parts = _converted[error.id] = _parts_of(error)
            weakref.finalize(error, _converted.pop, error.id, None)
        self._has_placed_errors = True
        for part in parts:
            self.add(circuit, part, qubits)

    def add(self, circuit: Circuit, error: Error, qubits: Sequence[int]) -> None:
        circuit.channel(error.channel, qubits)
        self.widest = max(self.widest, len(qubits))
        self.strikes += error.rate
        self.is_pauli &= error.is_pauli

    def readout(self, measured: Iterable[int]) -> NoiseModel:
        """The errors in reading these qubits."""
        model = NoiseModel()
        if self._model is not None:
            local = self._model._local_readout_errors
            if wide := [qubits for qubits in local if len(qubits) > 1]:
                raise ConversionError(f"the readout error on qubits {wide[0]} is correlated; give each its own")
            for qubit in measured:
                if (error := local.get((qubit,), self._model._default_readout_error)) is not None:
                    model.add_readout(error.probabilities[0][1], error.probabilities[1][0], [qubit])
        return model


def kraus_error(operators: Sequence[Array]) -> Error:
    side = len(operators[0])
    exact = nearest_isometry(np.vstack(operators), "the instruction 'kraus'").reshape(-1, side, side)
    harmless = max(abs(np.trace(operator)) / side for operator in exact) ** 2
    return Error(Channel.kraus(list(exact)), 1 - float(harmless), is_pauli=False)


def pauli_error(terms: Iterable[tuple[str, float]]) -> Error:
    probabilities: defaultdict[str, float] = defaultdict(float)
    for label, probability in terms:
        probabilities[label.lstrip("-i")] += probability
    rate = sum(probability for label, probability in probabilities.items() if label.strip("I"))
    return Error(Channel.pauli({label: min(odds, 1.0) for label, odds in probabilities.items()}), rate, is_pauli=True)


def _parts_of(error: AerError) -> list[Error]:
    if hasattr(error, "generators"):  # A PauliLindbladError is one flip after another.
        flips = zip(error.generators, error.rates)
        return [pauli_error([(pauli.to_label(), -math.expm1(-2 * rate) / 2)]) for pauli, rate in flips]
    if hasattr(error, "paulis"):
        return [pauli_error(zip(error.paulis.to_labels(), error.probabilities))]
    labels = [_pauli_label(circuit) for circuit in error.circuits]
    if all(labels):
        return [pauli_error(zip(labels, error.probabilities))]
    what = f"the error on {error.num_qubits} qubits" if error.num_qubits > 1 else "the one-qubit error"
    if error.num_qubits > WIDEST_CHANNEL:
        raise ConversionError(f"{what} is not a Pauli error, so it may act on at most {WIDEST_CHANNEL}")
    return [kraus_error(kraus_operators(Choi(error.to_quantumchannel()).data, what))]


def _pauli_label(circuit: QuantumCircuit) -> str:
    """The circuit as a Pauli string, without its phase; empty if it has any other gate."""
    letters = "IXZY"  # The product of two has the XOR of their positions.
    product = [0] * circuit.num_qubits
    for instruction in circuit.data:
        gate = instruction.operation
        if isinstance(gate, PauliGate):
            factors = gate.params[0][::-1]
        elif isinstance(gate, IGate | XGate | YGate | ZGate):
            factors = gate.name[0].upper()
        else:
            return ""
        for letter, qubit in zip(factors, instruction.qubits):
            product[circuit.find_bit(qubit).index] ^= letters.index(letter)
    return "".join(letters[factor] for factor in reversed(product))
