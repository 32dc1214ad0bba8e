"""Aer's noise models.

Aer's rules for which error follows which instruction differ from Kronket's, so they are applied here. Each error becomes
an empty gate, a marker, and Kronket's model puts the error's channels after its marker.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.circuit.library import IGate, PauliGate, XGate, YGate, ZGate
from qiskit.quantum_info import Choi

from .._core import Channel, NoiseModel
from .._matrices import Array, kraus_operators, nearest_isometry
from ._errors import ConversionError

# The classes of these are in qiskit_aer, which need not be installed.
AerModel = Any
AerError = Any

WIDEST_MATRIX_CHANNEL = 5

# By the error's id, for as long as it lives. Converting one of a device's errors can take a tenth of a second.
_converted: dict[str, list[Channel]] = {}


class Noise:
    """The markers of one circuit, and the channels that follow them."""

    def __init__(self, model: AerModel | None) -> None:
        if model is not None and not hasattr(model, "_local_quantum_errors"):
            raise ConversionError(f"noise_model must be a qiskit_aer.noise.NoiseModel, not {type(model).__name__}")
        self.definitions: list[str] = []
        self.widest = 0
        self._model = model
        self._markers: dict[str, str] = {}
        self._channels: list[tuple[Channel, str]] = []

    @property
    def has_channels(self) -> bool:
        return bool(self._channels)

    @property
    def follows_instructions(self) -> bool:
        model = self._model
        return model is not None and bool(model._default_quantum_errors or model._local_quantum_errors)

    @property
    def has_errors(self) -> bool:
        """Whether the model or the circuit has any of Aer's quantum errors, even one that follows nothing."""
        return self.follows_instructions or bool(self._markers)

    @property
    def misreads(self) -> bool:
        model = self._model
        return model is not None and bool(model._default_readout_error is not None or model._local_readout_errors)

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

    def marker_of_error(self, error: AerError) -> str:
        if error.id not in self._markers:
            if (channels := _converted.get(error.id)) is None:
                channels = _converted[error.id] = _channels_of(error)
                weakref.finalize(error, _converted.pop, error.id, None)
            self._markers[error.id] = self._add_marker(channels, error.num_qubits)
        return self._markers[error.id]

    def marker_of_kraus(self, operators: Sequence[Array]) -> str:
        side = len(operators[0])
        exact = nearest_isometry(np.vstack(operators), "the instruction 'kraus'").reshape(-1, side, side)
        return self._add_marker([Channel.kraus(list(exact))], side.bit_length() - 1)

    def model(self, measured: Iterable[int] = ()) -> NoiseModel:
        """The markers' channels, and the readout errors of `measured`."""
        model = NoiseModel()
        for channel, marker in self._channels:
            model.add(channel, [marker])
        if self._model is not None:
            local = self._model._local_readout_errors
            if wide := [qubits for qubits in local if len(qubits) > 1]:
                raise ConversionError(f"the readout error on qubits {wide[0]} is correlated; give each its own")
            for qubit in measured:
                if (error := local.get((qubit,), self._model._default_readout_error)) is not None:
                    model.add_readout(error.probabilities[0][1], error.probabilities[1][0], [qubit])
        return model

    def _add_marker(self, channels: Iterable[Channel], num_qubits: int) -> str:
        marker = f"n{len(self.definitions)}"
        self.definitions.append(f"gate {marker} {', '.join(f't{j}' for j in range(num_qubits))} {{}}")
        self._channels += [(channel, marker) for channel in channels]
        self.widest = max(self.widest, num_qubits)
        return marker


def _channels_of(error: AerError) -> list[Channel]:
    if hasattr(error, "generators"):  # A PauliLindbladError is one flip after another.
        flips = zip(error.generators, error.rates)
        return [_pauli_channel([(pauli.to_label(), -math.expm1(-2 * rate) / 2)]) for pauli, rate in flips]
    if hasattr(error, "paulis"):
        return [_pauli_channel(zip(error.paulis.to_labels(), error.probabilities))]
    labels = [_pauli_label(circuit) for circuit in error.circuits]
    if all(labels):
        return [_pauli_channel(zip(labels, error.probabilities))]
    what = f"the error on {error.num_qubits} qubits" if error.num_qubits > 1 else "the one-qubit error"
    if error.num_qubits > WIDEST_MATRIX_CHANNEL:
        raise ConversionError(f"{what} is not a Pauli error, so it may act on at most {WIDEST_MATRIX_CHANNEL}")
    return [Channel.kraus(kraus_operators(Choi(error.to_quantumchannel()).data, what))]


def _pauli_channel(terms: Iterable[tuple[str, float]]) -> Channel:
    probabilities: defaultdict[str, float] = defaultdict(float)
    for label, probability in terms:
        probabilities[label.lstrip("-i")] += probability
    return Channel.pauli({label: min(probability, 1.0) for label, probability in probabilities.items()})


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
