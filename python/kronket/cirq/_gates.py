"""Cirq's common gates as Kronket's, global phase included. Their parameters may be symbolic."""

from collections.abc import Callable, Sequence
from math import pi
from typing import Any

import cirq

from .._core import Angle, Gate
from .._front_end import Step

Number = Angle | float

# It gets the gate, its qubits, and the function that turns one of Cirq's parameters into a Number. It may decline.
Rule = Callable[[Any, list[int], Callable[[Any], Number]], list[Step] | None]


def _with_phase(gate: Gate, qubits: Sequence[int], half_turns: Number) -> list[Step]:
    if isinstance(half_turns, float) and half_turns == 0:
        return [Step(gate, qubits)]
    return [Step(gate, qubits), Step(Gate("gphase", [pi * half_turns]), [])]


def _power(whole: Gate, rotation: str | None = None, shift: float = 0) -> Rule:
    """For an EigenGate whose first power is `whole`, and whose t-th is `rotation` by pi t with the phase pi t shift."""

    def rule(gate: cirq.EigenGate, qubits: list[int], number: Callable[[Any], Number]) -> list[Step]:
        exponent = number(gate.exponent)
        is_whole = isinstance(exponent, float) and exponent == 1
        if is_whole or rotation is None:
            return _with_phase(whole if is_whole else whole.power(exponent), qubits, exponent * gate.global_shift)
        phase = gate.global_shift + shift
        return _with_phase(Gate(rotation, [pi * exponent]), qubits, exponent * phase if phase else 0.0)

    return rule


def _phased_x(x: Number, axis: Number, z: Number) -> Gate:
    return Gate("u", [pi * x, pi * (axis + z - 0.5), pi * (0.5 - axis)])


def _phased_x_power(gate: cirq.PhasedXPowGate, qubits: list[int], number: Callable[[Any], Number]) -> list[Step]:
    x = number(gate.exponent)
    return _with_phase(_phased_x(x, number(gate.phase_exponent), 0), qubits, x * (gate.global_shift + 0.5))


def _phased_xz(gate: cirq.PhasedXZGate, qubits: list[int], number: Callable[[Any], Number]) -> list[Step]:
    x = number(gate.x_exponent)
    return _with_phase(_phased_x(x, number(gate.axis_phase_exponent), number(gate.z_exponent)), qubits, x / 2)


def _fsim(gate: cirq.FSimGate, qubits: list[int], number: Callable[[Any], Number]) -> list[Step]:
    return [Step(Gate("fsim", [number(gate.theta), number(gate.phi)]), qubits)]


def _pauli_phasor(gate: Any, qubits: list[int], number: Callable[[Any], Number]) -> list[Step] | None:
    paulis = "".join("IXYZ"[letter] for letter in gate.dense_pauli_string.pauli_mask)
    if "I" in paulis:  # Cirq's decomposition counts such a qubit in the parity.
        return None
    negative, positive = number(gate.exponent_neg), number(gate.exponent_pos)
    return _with_phase(Gate.pauli_rotation(paulis, pi * (negative - positive)), qubits[::-1], (negative + positive) / 2)


def _twice(pauli: str) -> Gate:
    return Gate.unitary(cirq.unitary(cirq.DensePauliString(2 * pauli)))


# By exact type, since a subclass may mean something else.
RULES: dict[type, Rule] = {
    **dict.fromkeys((cirq.XPowGate, cirq.Rx, type(cirq.X)), _power(Gate("x"), "rx", 0.5)),
    **dict.fromkeys((cirq.YPowGate, cirq.Ry, type(cirq.Y)), _power(Gate("y"), "ry", 0.5)),
    **dict.fromkeys((cirq.ZPowGate, cirq.Rz, type(cirq.Z)), _power(Gate("z"), "rz", 0.5)),
    **dict.fromkeys((cirq.XXPowGate, cirq.MSGate), _power(_twice("X"), "rxx", 0.5)),
    **dict.fromkeys((cirq.IdentityGate, cirq.WaitGate), lambda *_: []),
    cirq.YYPowGate: _power(_twice("Y"), "ryy", 0.5),
    cirq.ZZPowGate: _power(_twice("Z"), "rzz", 0.5),
    cirq.CZPowGate: _power(Gate("cz"), "cp"),
    cirq.ISwapPowGate: _power(Gate("iswap"), "xy"),
    cirq.HPowGate: _power(Gate("h")),
    cirq.CXPowGate: _power(Gate("cx")),
    cirq.SwapPowGate: _power(Gate("swap")),
    cirq.CCXPowGate: _power(Gate("ccx")),
    cirq.CCZPowGate: _power(Gate("ccz")),
    cirq.PhasedXPowGate: _phased_x_power,
    cirq.PhasedXZGate: _phased_xz,
    cirq.FSimGate: _fsim,
    cirq.PauliStringPhasorGate: _pauli_phasor,
}
