"""What the transpiler may leave in a circuit for Kronket."""

from collections.abc import Collection
from typing import Any

from qiskit.circuit import (
    BoxOp,
    BreakLoopOp,
    ContinueLoopOp,
    ForLoopOp,
    IfElseOp,
    Instruction,
    SwitchCaseOp,
    WhileLoopOp,
    library,
)
from qiskit.transpiler import CouplingMap, Target

from ._errors import ConversionError

_WIDE_GATES = {
    "mcx": library.MCXGate,
    "mcphase": library.MCPhaseGate,
    "pauli": library.PauliGate,
    "unitary": library.UnitaryGate,
    "diagonal": library.DiagonalGate,
    "multiplexer": library.UCGate,
}
_CONTROL_FLOW = {
    "if_else": IfElseOp,
    "while_loop": WhileLoopOp,
    "for_loop": ForLoopOp,
    "switch_case": SwitchCaseOp,
    "break_loop": BreakLoopOp,
    "continue_loop": ContinueLoopOp,
    "box": BoxOp,
}
_SAVES = ("statevector", "statevector_dict", "state", "unitary", "superop", "density_matrix")
_SAVES_OF_NUMBERS = ("amplitudes", "amplitudes_sq", "probabilities", "probabilities_dict", "expval", "expval_var")
SIMULATOR_INSTRUCTIONS = (
    "initialize",
    "kraus",
    "quantum_channel",
    *(f"set_{name}" for name in ("statevector", "density_matrix", "stabilizer", "unitary", "superop")),
    *(f"save_{name}" for name in (*_SAVES, *_SAVES_OF_NUMBERS)),
)

# Aer runs these in one step, as it does the standard gates, so no error follows the gates of their definitions.
WHOLE_INSTRUCTIONS = frozenset(
    (
        *_WIDE_GATES,
        *SIMULATOR_INSTRUCTIONS,
        "mcy",
        "mcz",
        "mcsx",
        "mcp",
        "mcu",
        "mcu1",
        "mcu2",
        "mcu3",
        "mcr",
        "mcrx",
        "mcry",
        "mcrz",
        "mcswap",
    )
)


def require_known(basis_gates: Collection[str]) -> None:
    known = {*library.get_standard_gate_name_mapping(), *_CONTROL_FLOW, *WHOLE_INSTRUCTIONS, "barrier", "store"}
    if unknown := set(basis_gates) - known:
        raise ConversionError(f"the basis gates {sorted(unknown)} are not among Qiskit's standard ones")


def make_target(basis_gates: Collection[str] | None, coupling_map: Any) -> Target:
    """With every gate unless `basis_gates` are given, and any number of qubits unless a `coupling_map` is."""
    standard = library.get_standard_gate_name_mapping()
    gates = {**standard, **_WIDE_GATES}
    if basis_gates is None:
        basis_gates = [name for name, gate in standard.items() if gate.num_qubits <= 2] if coupling_map else gates
    if coupling_map is not None and not isinstance(coupling_map, CouplingMap):
        coupling_map = CouplingMap(coupling_map)

    target = Target(num_qubits=None if coupling_map is None else coupling_map.size())
    for name in sorted({*basis_gates, "measure", "reset", "delay"} & gates.keys()):
        gate = gates[name]
        if name in _WIDE_GATES:
            if coupling_map is None:
                target.add_instruction(gate, name=name)
        elif coupling_map is None or gate.num_qubits == 0:
            target.add_instruction(gate)
        elif gate.num_qubits == 1:
            target.add_instruction(gate, dict.fromkeys((qubit,) for qubit in range(coupling_map.size())))
        elif gate.num_qubits == 2:
            target.add_instruction(gate, dict.fromkeys(coupling_map.get_edges()))
    for name, kind in _CONTROL_FLOW.items():
        target.add_instruction(kind, name=name)
    return with_simulator_instructions(target)


def with_simulator_instructions(target: Target) -> Target:
    for name in SIMULATOR_INSTRUCTIONS:
        if name not in target and (name != "initialize" or target.num_qubits is None):
            target.add_instruction(Instruction, name=name)
    return target
