"""Qiskit's gates and library circuits mean here what they mean in Qiskit, global phase included."""

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import (
    AnnotatedOperation,
    ControlModifier,
    Gate,
    InverseModifier,
    Parameter,
    ParameterVector,
    PowerModifier,
    library,
)
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import (
    Operator,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.synthesis import SuzukiTrotter
from qiskit_aer import AerSimulator

from kronket import Simulator, qasm
from kronket.qiskit import Backend, ConversionError, convert
from kronket.qiskit._translation import Purpose, translate

random = np.random.default_rng(5)


def state_of(circuit, **options):
    circuit = circuit.copy()
    circuit.save_statevector()
    return Backend().run(circuit, **options).result().get_statevector().data


def entangled(num_qubits):
    """A start on which no two unitaries agree by chance."""
    ansatz = library.efficient_su2(num_qubits, reps=2)
    return ansatz.assign_parameters(random.uniform(-3, 3, ansatz.num_parameters))


def custom_gate(angle=0.4, name="custom"):
    body = QuantumCircuit(2, global_phase=0.3, name=name)
    body.rx(angle, 0)
    body.cry(0.9, 0, 1)
    body.t(1)
    return body.to_gate()


class MatrixOnly(Gate):
    def __init__(self):
        super().__init__("matrix_only", 2, [])

    def __array__(self, dtype=None, copy=None):
        return random_unitary(4, seed=2).data


STANDARD = [
    type(gate)(*random.uniform(-3, 3, len(gate.params))) if gate.params else gate
    for gate in library.get_standard_gate_name_mapping().values()
    if isinstance(gate, Gate)
]
UNITARY = library.UnitaryGate(random_unitary(4, seed=1))
MODIFIERS = [
    PowerModifier(3),
    ControlModifier(2, ctrl_state=1),
    InverseModifier(),
    ControlModifier(1),
    PowerModifier(-2),
]
OTHERS = [
    UNITARY,
    UNITARY.control(2, ctrl_state=2, annotated=False),
    library.UnitaryGate(np.round(random_unitary(2, seed=3).data, 12)),
    MatrixOnly(),
    custom_gate(),
    custom_gate(name="cx"),
    custom_gate().inverse(),
    custom_gate().power(0.3),
    custom_gate().control(1, ctrl_state=0, annotated=False).control(2, ctrl_state=1, annotated=False),
    custom_gate().control(1, annotated=False).inverse(),
    AnnotatedOperation(custom_gate(), MODIFIERS),
    AnnotatedOperation(library.RXGate(0.7), [PowerModifier(0.3), ControlModifier(1), PowerModifier(0)]),
    AnnotatedOperation(library.RXGate(0.7), [PowerModifier(0.3), ControlModifier(1)]),
    AnnotatedOperation(library.SGate(), PowerModifier(2**30 + 1)),
    library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
    library.CUGate(0.1, 0.2, 0.3, 0.4).control(1, annotated=False),
    library.MCXGate(3),
    library.MCXGate(5, ctrl_state=11),
    library.MCPhaseGate(0.4, 3),
    library.MCMTGate(library.RYGate(0.3), 2, 2),
    library.DiagonalGate(np.exp(1j * random.uniform(0, 6, 8))),
    library.UCGate([random_unitary(2, seed=seed).data for seed in range(4)]),
    library.UCRYGate([0.1, 0.2, 0.3, 0.4]),
    library.PauliGate("XYZ"),
    library.PermutationGate([2, 0, 3, 1]),
    library.LinearFunction([[1, 1], [0, 1]]),
    library.QFTGate(4),
    library.HamiltonianGate(np.array([[1, 2j], [-2j, 0]]), 0.3),
    library.PauliEvolutionGate(SparsePauliOp(["XXI", "YYI", "ZZZ"], [0.3, 0.5, 0.7]).simplify()[:2], 0.8),
    library.StatePreparation(random_statevector(8, seed=1)),
    library.ModularAdderGate(2),
    library.PhaseOracleGate("a & ~b | c"),
    library.GraphStateGate([[0, 1], [1, 0]]),
]


@pytest.mark.parametrize("gate", STANDARD + OTHERS, ids=lambda gate: gate.name)
def test_a_gate_plain_and_under_modifiers(gate):
    width = gate.num_qubits + 2
    circuit = entangled(width)
    qubits = random.permutation(width).tolist()
    expected = Statevector(circuit).evolve(Operator(gate), qubits[: gate.num_qubits]) if gate.num_qubits else None
    circuit.append(gate, qubits[: gate.num_qubits])
    np.testing.assert_allclose(state_of(circuit), expected or Statevector(circuit), atol=1e-10)

    modified = AnnotatedOperation(gate, [InverseModifier(), ControlModifier(1, ctrl_state=0)])
    circuit.append(modified, qubits[1:])
    np.testing.assert_allclose(state_of(circuit), Statevector(circuit), atol=1e-10)


def test_operations_that_have_no_definition_or_are_wider_than_a_matrix():
    circuit = entangled(12)
    expected = Statevector(circuit).data * (diagonal := np.exp(1j * random.uniform(0, 6, 2**12)))
    circuit.append(library.DiagonalGate(diagonal), range(12))
    np.testing.assert_allclose(state_of(circuit), expected, atol=1e-12)
    circuit = entangled(3)
    circuit.append(random_clifford(3, seed=1), [2, 0, 1])
    assert Statevector(state_of(circuit)).equiv(Statevector(circuit))


LIBRARY = [
    library.quantum_volume(5, seed=1),
    library.efficient_su2(5, entanglement="sca"),
    library.excitation_preserving(4, mode="fsim"),
    library.zz_feature_map(4),
    library.pauli_two_design(4, seed=1),
    library.qaoa_ansatz(SparsePauliOp(["ZZII", "IZIZ", "IIZI"], [1, 0.5, -2]), reps=2),
    library.phase_estimation(3, library.quantum_volume(2, seed=2)),
    library.grover_operator(library.iqp([[2, 1, 0], [1, 3, 2], [0, 2, 5]])),
    random_circuit(6, 12, max_operands=4, seed=3),
]


@pytest.mark.parametrize("transpiled", [False, True], ids=["as built", "transpiled"])
@pytest.mark.parametrize("source", LIBRARY, ids=lambda circuit: circuit.name.split("-")[0])
def test_a_circuit_of_the_library(source, transpiled):
    circuit = entangled(source.num_qubits).compose(source)
    values = dict(zip(circuit.parameters, random.uniform(-1, 1, circuit.num_parameters)))
    expected = Statevector(circuit.assign_parameters(values))
    if transpiled:
        circuit.save_statevector()
        circuit = transpile(circuit, Backend(), seed_transpiler=1)
        binds = [{parameter: [value] for parameter, value in values.items()}]
        np.testing.assert_allclose(Backend().run(circuit, binds).result().get_statevector(), expected, atol=1e-9)
    else:
        np.testing.assert_allclose(state_of(circuit.assign_parameters(values)), expected, atol=1e-10)


def test_an_evolution_is_the_product_formula_that_aer_would_run():
    circuit = entangled(3)
    hamiltonian = SparsePauliOp(["XXI", "IZY", "ZII"], [0.3, 0.5, 0.7])
    circuit.append(library.PauliEvolutionGate(hamiltonian, 0.9, synthesis=SuzukiTrotter(reps=2)), range(3))
    expected = Statevector(transpile(circuit, AerSimulator(), optimization_level=0))
    np.testing.assert_allclose(state_of(circuit), expected, atol=1e-10)


@pytest.mark.parametrize("matrix_gate", [False, True])
def test_parameters_in_expressions_phases_and_definitions(matrix_gate):
    theta, (a, b) = Parameter("θ of a[0]"), ParameterVector("v", 2)
    circuit = entangled(3)
    circuit.global_phase = a * b
    circuit.u(abs(theta) + a.sin(), 2**b, a.sign() / b.exp(), 0)
    circuit.append(custom_gate(a - theta), [2, 0])
    circuit.append(custom_gate(earlier := Parameter("earlier")).control(1, annotated=False), [2, 0, 1])
    circuit.assign_parameters({earlier: b}, inplace=True)
    circuit.append(library.XXPlusYYGate(a, b), [1, 2])
    if matrix_gate:
        circuit.append(library.HamiltonianGate(np.array([[1, 2j], [-2j, 0]]), theta), [1])
    columns = {theta: [-0.3, 0.8], a: [0.5, -1.5], b: [1.1, 0.2]}
    expected = [Statevector(circuit.assign_parameters({p: column[j] for p, column in columns.items()})) for j in (0, 1)]
    circuit.save_statevector()
    result = Backend().run(circuit, parameter_binds=[columns]).result()
    np.testing.assert_allclose([result.get_statevector(j) for j in (0, 1)], expected, atol=1e-10)


@pytest.mark.parametrize("width", [1, 3, 6, 14])
@pytest.mark.parametrize("method", ["initialize", "prepare_state", "set_statevector"])
def test_a_prepared_state(width, method):
    state = random_statevector(2**width, seed=width)
    circuit = QuantumCircuit(width, global_phase=0.2)
    getattr(circuit, method)(state)
    circuit.h(0)
    phase = 1 if method == "set_statevector" else np.exp(0.2j)
    np.testing.assert_allclose(state_of(circuit), state.evolve(library.HGate(), [0]) * phase, atol=1e-10)


@pytest.mark.parametrize("kind", ["random", "sparse"])
@pytest.mark.parametrize("qubits", [[5, 0, 3, 2], [12, 4, 0, 7, 2, 9, 5, 11, 3, 8, 6, 10]])
@pytest.mark.parametrize("method", ["initialize", "prepare_state"])
def test_a_state_prepared_on_some_qubits_takes_few_gates(method, qubits, kind):
    state = random_statevector(2 ** len(qubits), seed=3).data
    if kind == "sparse":
        state = np.where(np.arange(len(state)) % 7 == 6, state, 0)
        state /= np.linalg.norm(state)
    circuit = QuantumCircuit(13, global_phase=0.2)
    circuit.u(1, 2, 3, 1)
    expected = np.zeros(2**13, dtype=complex)
    places = sum((np.arange(len(state)) >> j & 1) << qubit for j, qubit in enumerate(qubits))
    expected[places], expected[places + 2] = np.outer(Statevector(circuit).data[[0, 2]], state)
    if method == "initialize":
        circuit.x(qubits[:2])
    getattr(circuit, method)(state, qubits)
    np.testing.assert_allclose(state_of(circuit), expected, atol=1e-12)
    assert len(translate(circuit, None, Purpose()).circuit) < 8 * len(qubits)


@pytest.mark.parametrize("use", ["after a gate", "twice", "power", "loop", "controlled", "inverted", "matrix"])
def test_a_preparation_is_qiskits_unitary_on_other_states_than_zero(use):
    gate = library.StatePreparation(random_statevector(16, seed=1))
    circuit, plain = QuantumCircuit(5), QuantumCircuit(5)
    circuit.h(3 if use == "after a gate" else 4)
    plain.compose(circuit, inplace=True)
    modifier = {"power": PowerModifier(2), "controlled": ControlModifier(1), "inverted": InverseModifier()}.get(use)
    operation = gate if modifier is None else AnnotatedOperation(gate, modifier)
    qubits = [4, 0, 1, 2, 3][-operation.num_qubits :]
    repeats = 2 if use in ("twice", "loop") else 1
    for _ in range(repeats):
        plain.unitary(Operator(operation), qubits)
    if use == "loop":
        with circuit.for_loop(range(2)):
            circuit.append(operation, qubits)
    else:
        for _ in range(repeats):
            circuit.append(operation, qubits)
    if use == "matrix":
        circuit.save_unitary()
        np.testing.assert_allclose(Backend().run(circuit).result().get_unitary(), Operator(plain), atol=1e-10)
    else:
        np.testing.assert_allclose(state_of(circuit), Statevector(plain), atol=1e-10)


def test_a_whole_new_state_spares_the_gates_before_it():
    state, angle = random_statevector(2**7, seed=1), Parameter("angle")
    circuit = QuantumCircuit(7, global_phase=angle)
    circuit.rx(2 * angle, 0)
    circuit.cx(0, 1)
    circuit.initialize(state)
    assert len(translate(circuit, None, Purpose()).circuit) == 1
    circuit.save_statevector()
    result = Backend().run(circuit, parameter_binds=[{angle: [0.3]}]).result()
    np.testing.assert_allclose(result.get_statevector(), state * np.exp(0.3j), atol=1e-12)


def test_a_state_prepared_in_a_circuit_too_wide_for_a_vector():
    circuit = QuantumCircuit(70)
    circuit.initialize(np.eye(32)[[5, 26]].sum(axis=0) / np.sqrt(2), range(5))
    for qubit in range(4, 69):
        circuit.cx(qubit, qubit + 1)
    circuit.measure_all()
    counts = Backend().run(circuit, shots=50, seed_simulator=1).result().get_counts()
    assert counts.keys() == {"0" * 65 + "00101", "1" * 65 + "11010"}


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize(("save", "method"), [("save_unitary", "automatic"), ("save_state", "unitary")])
def test_a_saved_matrix_holds_a_prepared_state(save, method, wrapped):
    state = random_statevector(2**7, seed=1)
    circuit, saving = QuantumCircuit(7), QuantumCircuit(7)
    circuit.prepare_state(state)
    getattr(saving, save)()
    circuit.compose(saving, wrap=wrapped, inplace=True)
    matrix = Backend(method=method).run(circuit).result().get_unitary()
    np.testing.assert_allclose(matrix.data[:, 0], state, atol=1e-10)


def test_initialize_resets_and_takes_labels_and_numbers():
    circuit = QuantumCircuit(4)
    circuit.x(range(4))
    circuit.initialize("+r", [3, 0])
    circuit.initialize(2, [1, 2])
    np.testing.assert_allclose(state_of(circuit), Statevector.from_label("r10+"), atol=1e-12)


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        (Gate("mystery", 1, []), "'mystery' cannot be simulated"),
        (AnnotatedOperation(library.Reset(), InverseModifier()), "'reset' cannot be controlled or inverted"),
        (AnnotatedOperation(library.QFTGate(11), PowerModifier(0.5)), "at most 10 qubits"),
        (library.UnitaryGate(np.eye(2) * 1.1, check_input=False), "'unitary' does not preserve the norm"),
    ],
)
def test_what_cannot_be_converted_is_named(operation, words):
    circuit = QuantumCircuit(operation.num_qubits)
    circuit.append(operation, circuit.qubits)
    with pytest.raises(ConversionError, match=words):
        Backend().run(circuit)


def test_a_converted_circuit_keeps_its_registers_and_parameters():
    (a, b), z = ParameterVector("v", 2), Parameter("z z")
    circuit = QuantumCircuit(QuantumRegister(1, "one"), QuantumRegister(2, "two"), ClassicalRegister(2, "out"))
    formulas = [2 - z, 3 / a, 2**b, (z - a) / (b * b - 3) ** 2, abs(a.log()) * z.cos(), (b / 2).arcsin() - a.arctan()]
    formulas += [(1 - (3 / a) ** b).conjugate(), z.exp().tan() - (a * b).arccos().sin(), -a]
    for j, formula in enumerate(formulas):
        circuit.u(formula, j, formula, j % 3)
    ours = convert(circuit)
    assert ours.parameters == ["v[0]", "v[1]", "z z"]
    assert (ours.qubit_registers, ours.bit_registers) == ({"one": range(1), "two": range(1, 3)}, {"out": range(2)})
    values = [0.7, -0.4, 1.9]
    state = Simulator().simulate(ours, parameters=dict(zip(ours.parameters, values)))
    np.testing.assert_allclose(state, Statevector(circuit.assign_parameters(values)), atol=1e-12)
    circuit.rx(a.sign(), 0)
    with pytest.raises(ConversionError, match="no formula for the angle sign"):
        convert(circuit)


@pytest.mark.parametrize("width", [1, 4])
def test_a_converted_circuit_may_start_from_any_state(width):
    wanted, start = (random_statevector(2**width, seed) for seed in (1, 2))
    prepared = QuantumCircuit(width)
    prepared.prepare_state(wanted)
    np.testing.assert_allclose(Simulator().unitary_of(convert(prepared)), Operator(prepared), atol=1e-10)
    for gates in range(2):
        initialized = QuantumCircuit(width)
        for _ in range(gates):
            initialized.h(0)
        initialized.initialize(wanted)
        state = Simulator().prepare(start.data)
        state.apply(convert(initialized))
        assert wanted.equiv(state.to_numpy())
        np.testing.assert_allclose(Simulator().simulate(convert(initialized)), wanted, atol=1e-10)


def test_openqasm_may_call_each_standard_gate_without_defining_it():
    gates = [gate for gate in library.get_standard_gate_name_mapping().values() if isinstance(gate, Gate)]
    assert len(gates) > 50
    for gate in gates:
        angles = [0.3, 0.5, 0.7, 1.1][: len(gate.params)]
        operands = ", ".join(f"q[{index}]" for index in range(gate.num_qubits))
        call = f"{gate.name}({', '.join(map(str, angles))}) {operands};"
        matrix = Simulator().unitary_of(qasm.parse(f"OPENQASM 2.0; qreg q[{gate.num_qubits}]; {call}"))
        np.testing.assert_allclose(matrix, gate.base_class(*angles).to_matrix(), atol=1e-14, err_msg=gate.name)
