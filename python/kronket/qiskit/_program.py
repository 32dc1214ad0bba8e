"""A Qiskit circuit in Kronket's terms: a Circuit, and what running it as Aer would takes besides."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from qiskit.circuit import Instruction

from .._core import Circuit, Limits, Parameter, PauliSum
from .._matrices import Array
from ._angles import Angles
from ._noise import Noise

# The circuit is in memory already, so only the limits that stop an endless loop stay as they are.
LIMITS = Limits(classical_steps=10**10, nesting=500)


@dataclass(frozen=True)
class Save:
    """One of Aer's save instructions."""

    operation: Instruction
    qubits: Sequence[int]
    waiting: frozenset[int]  # The qubits that have been measured, but whose outcomes nothing has needed yet.
    is_unitary: bool  # Whether only gates come before it.
    is_channel: bool  # Whether no measurement does.


@dataclass
class Program:
    """The circuit has all the qubits and bits of Qiskit's, in their order."""

    circuit: Circuit
    num_qubits: int
    num_bits: int
    angles: Angles
    noise: Noise
    initial_state: Array | None = None
    warnings: list[str] = field(default_factory=list)

    # What each barrier stands for. At None, all the qubits have been reset for a state that brings its own phase.
    marks: list[Save | None] = field(default_factory=list)

    measured: set[int] = field(default_factory=set)
    collapsed: set[int] = field(default_factory=set)  # Those that nothing has touched since, on any branch.
    measurements_midway: int = 0
    has_conditions: bool = False
    has_stores: bool = False
    has_resets: bool = False
    has_shortcuts: bool = False  # To prepared states.
    sets_mixed_state: bool = False

    # Whether Aer would simulate each shot by itself: for an `initialize`, or for what follows a measurement.
    # It drops whatever comes after the last measurement or save, so only the second counts.
    needs_shots: bool = False
    output_needs_shots: bool = False

    @property
    def saves(self) -> list[Save]:
        return [mark for mark in self.marks if mark is not None]

    @property
    def is_unitary(self) -> bool:
        return not (self.measured or self.has_resets or self.noise.has_channels)

    def touch(self, qubits: Sequence[int]) -> None:
        """Notes that something other than a measurement acts on `qubits`."""
        if self.collapsed and (reused := self.collapsed.intersection(qubits)):
            self.collapsed -= reused
            self.measurements_midway += len(reused)
            self.needs_shots = True

    def blank(self) -> Circuit:
        """With the registers, the parameters and the limits of the circuit, and no instruction."""
        circuit = Circuit().set_limits(LIMITS)
        for name, qubits in self.circuit.qubit_registers.items():
            circuit.add_qubits(name, len(qubits))
        for name, bits in self.circuit.bit_registers.items():
            circuit.add_bits(name, len(bits))
        return circuit.add_parameters([Parameter(name) for name in self.circuit.parameters])

    def for_sampling(self, circuit: Circuit) -> Circuit:
        """Kronket samples the qubits of a circuit that measures nothing, so that gets a measurement, into a new bit."""
        if self.measured:
            return circuit
        circuit = circuit.copy()
        return circuit.measure(0, circuit.add_bits("not Qiskit's", 1)[0])

    def outcome(self, key: str) -> str:
        """A key of such a circuit, as Qiskit's results hold it."""
        return hex(int(key.replace(" ", ""), 2) % (1 << self.num_bits))

    def for_means(self) -> Circuit:
        """Kronket reads the state before the final measurements, so a gate that does nothing makes them happen.

        Those of the collapsed qubits are left to `observable`, which needs no branches.
        """
        others = sorted(self.measured - self.collapsed)
        return self.circuit.copy().p(0, others) if others else self.circuit


def observable(terms: Iterable[tuple[str, Sequence[int], float]], waiting: Collection[int]) -> PauliSum:
    """Of Pauli letters, their qubits and a weight. On a qubit that was just measured, X and Y average to zero."""
    total = PauliSum()
    for letters, qubits, weight in terms:
        if not any(letter in "XY" and qubit in waiting for letter, qubit in zip(letters, qubits)):
            total.add(weight, letters, qubits)
    return total
