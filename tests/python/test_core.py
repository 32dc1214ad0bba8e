"""The bindings: each argument reaches the library, and each result comes back."""

import copy
import gc
import math
from xml.etree import ElementTree

import numpy as np
import pytest

import kronket
from kronket import Channel, Circuit, Gate, NoiseModel, Parameter, PauliSum, Simulator, library, qasm

simulator = Simulator("cpu")
X = np.array([[0, 1], [1, 0]])


def matrix_of(circuit, **parameters):
    return simulator.unitary_of(circuit, parameters=parameters)


def test_a_bell_pair():
    result = simulator.run(Circuit(2).h(0).cx(0, 1).measure_all(), shots=1000, seed=7, memory=True, probabilities=True)
    assert set(result.counts) == {"00", "11"}
    assert result.counts == {key: result.memory.count(key) for key in ("00", "11")}
    assert result.probabilities == pytest.approx({"00": 0.5, "11": 0.5})
    assert (result.seed, result.shots, result.device.backend, result.precision) == (7, 1000, "cpu", "double")


def test_an_attribute_with_many_values_is_converted_once():
    circuit = Circuit(1, 1).rx(Parameter("a"), 0)
    asked = {"memory": True, "amplitudes": [0], "probabilities": True, "observables": ["Z0"], "gradient": True}
    result = simulator.run(circuit, parameters={"a": 1}, **asked)
    for owner in (result, circuit, PauliSum.parse("Z0"), simulator.inspect(circuit)):
        values = {name: getattr(owner, name) for name in dir(owner) if not name.startswith("_")}
        names = {name for name, value in values.items() if isinstance(value, list | dict | np.ndarray)}
        assert names
        for name in names - {"seconds", "warnings"}:  # Those two are short.
            assert getattr(owner, name) is values[name], name


def test_the_attributes_of_a_circuit_and_of_a_sum_stay_true():
    circuit, total = Circuit(1), PauliSum()
    before = (circuit.parameters, circuit.bit_registers, total.terms)
    assert circuit.rx(Parameter("b"), 0).parameters == ["b"]
    assert circuit.append(Circuit(1).rx(Parameter("a"), 0)).parameters == ["b", "a"]
    assert list(circuit.measure_all().bit_registers) == ["meas"]
    assert circuit.when([0], 1, lambda then: then.rx(Parameter("c"), 0)).parameters == ["b", "a", "c"]
    assert len(circuit.qubit_registers) == 1
    assert circuit.add_qubits("more", 2) == circuit.qubit_registers["more"]
    assert total.add(2, "X", [1]).terms == [(2, "X", [1])]
    assert before == ([], {}, [])
    for change in (circuit.parameters.sort, circuit.bit_registers.clear, total.terms.pop):
        with pytest.raises(TypeError, match="read-only"):
            change()
    assert [type(make(circuit.parameters)) for make in (copy.copy, lambda names: names.copy())] == [list, list]


def test_every_builder_of_a_named_gate_adds_that_gate():
    checked = 0
    for name, method in vars(Circuit).items():
        signature = (method.__doc__ or "").partition("\n")[0]
        num_angles = signature.count("Angle")
        angles = [0.3, 0.5, 0.7, 1.1][:num_angles]
        try:
            gate = Gate(name, angles)
        except kronket.InputError:
            continue
        circuit = Circuit(gate.num_qubits)
        assert method(circuit, *angles, *range(gate.num_qubits)) is circuit
        np.testing.assert_allclose(matrix_of(circuit), gate.matrix(), atol=1e-14, err_msg=name)
        checked += 1
    assert checked == 47


def test_matrices_of_any_type_and_layout_keep_their_meaning():
    turn = np.array([[0, 1j], [1, 0]])
    for matrix in (turn, turn.tolist(), np.asfortranarray(turn), turn.astype(np.complex64), turn.T.copy().T):
        np.testing.assert_allclose(matrix_of(Circuit(1).unitary(matrix, [0])), turn, atol=1e-15)
    low_first = matrix_of(Circuit(2).unitary(np.kron(np.eye(2), X), np.array([1, 0])))
    np.testing.assert_allclose(low_first, np.kron(X, np.eye(2)), atol=1e-15)
    np.testing.assert_allclose(matrix_of(Circuit(1).diagonal([1, 1j], [0])), np.diag([1, 1j]), atol=1e-15)
    np.testing.assert_allclose(Gate.pauli_rotation("IX", math.pi).matrix(), -1j * np.kron(np.eye(2), X), atol=1e-15)
    np.testing.assert_allclose(
        Gate("z").power(0.5).inverse().controlled().matrix(), np.diag([1, 1, 1, -1j]), atol=1e-15
    )


def test_a_state_goes_to_and_from_numpy():
    vector = np.random.default_rng(1).normal(size=(16, 2)) @ [1, 1j]
    vector /= np.linalg.norm(vector)
    state = simulator.prepare(vector)
    array = state.to_numpy()
    assert state.amplitude(np.int64(5)) == vector[5]
    np.testing.assert_array_equal(np.asarray(state), vector)
    twin = state.clone()
    state.apply(Circuit(4).x(0))
    np.testing.assert_allclose(state.to_numpy(), vector.reshape(8, 2)[:, ::-1].ravel())
    assert twin.fidelity(simulator.prepare(vector[::-1][::-1].tolist())) == pytest.approx(1)
    del state, twin
    gc.collect()
    np.testing.assert_array_equal(array, vector)


def test_what_a_state_tells(tmp_path):
    state = Simulator("cpu", precision="single").simulate(library.ghz(3))
    assert (state.num_qubits, state.precision) == (3, "single")
    assert state.expectation("Z0 Z2") == state.expectation(PauliSum().add(1, "ZZ", [0, 2])) == pytest.approx(1)
    assert state.probabilities([0]) == pytest.approx({"0": 0.5, "1": 0.5})
    assert set(state.sample(100, seed=1)) == {"000", "111"}
    assert state.entanglement_entropy([0]) == pytest.approx(1)
    np.testing.assert_allclose(state.reduced_density_matrix([1]), np.eye(2) / 2, atol=1e-6)
    assert state.postselect(0, True) == pytest.approx(0.5)
    assert state.bloch_vector(2) == pytest.approx([0, 0, -1])
    state.save(path := tmp_path / "state.npy")
    assert simulator.load_state(path).amplitude(7) == pytest.approx(1)
    assert simulator.run(Circuit(3).x(0), shots=5, initial_state=path, save_state=path).counts == {"110": 5}
    assert np.load(path)[6] == pytest.approx(1)


def test_an_index_may_be_wider_than_a_word():
    assert simulator.run(Circuit(100).x(99), amplitudes=[2**99, 0]).amplitudes.tolist() == [1, 0]


def test_all_the_amplitudes():
    assert simulator.run(Circuit(2).y(1), amplitudes="all").amplitudes.tolist() == [0, 0, 1j, 0]
    with pytest.raises(kronket.InputError, match="'all'"):
        simulator.run(Circuit(2), amplitudes="01")


def test_outputs_keep_their_types():
    circuit = qasm.parse("""OPENQASM 3; output bit[2] c; output uint[64] n; output bool b; output complex z;
        output array[float, 2] a; qubit[2] q; x q[1]; c = measure q; n = 0xffffffffffffffff; z = 2im; a[1] = 0.5;""")
    values = {"a": [0.0, 0.5], "b": False, "c": "10", "n": 2**64 - 1, "z": 2j}
    assert repr(simulator.run(circuit, shots=5).outputs) == repr([{"values": values, "count": 5}])
    assert simulator.run(Circuit(1)).outputs == []


def test_gradients_and_sweeps_follow_a_formula():
    theta = Parameter("theta")
    circuit = Circuit(1).ry(2 - np.sin(theta) / 3, 0)
    angle = 2 - math.sin(0.4) / 3
    result = simulator.run(circuit, shots=0, observables=["Z0"], parameters={"theta": 0.4}, gradient=True)
    assert result.expectations == pytest.approx([math.cos(angle)])
    assert result.gradients == [pytest.approx({"theta": math.sin(angle) * math.cos(0.4) / 3})]
    sweep = simulator.sweep(circuit, [{"theta": 0}, {"theta": 0.4}], observables=[PauliSum.parse("Z0")], seed=3)
    assert [row.expectations[0] for row in sweep] == pytest.approx([math.cos(2), math.cos(angle)])
    assert [row.seed for row in sweep] == [3, 4]
    assert (circuit.parameters, circuit.bind({"theta": 1}).parameters) == (["theta"], [])


def test_each_operator_of_an_angle_is_that_of_a_number():
    functions = [np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.exp, np.log, np.sqrt]
    functions += [lambda x: (x - 2) * (3 - x) / (5 / x + x / 7), lambda x: (1 + -x) ** 3 + 2**x + np.float64(2) * x]
    for function in functions:
        assert function(Parameter("x")).value({"x": 0.3}) == pytest.approx(function(0.3))


def test_registers_and_conditions():
    circuit = Circuit()
    qubits, first, second = circuit.add_qubits("q", 3), circuit.add_bits("a", 1), circuit.add_bits("b", 2)
    kept = []
    circuit.h(0).measure(0, first[0]).when(first, 1, lambda then: kept.append(then.x(1)), lambda other: other.x(2))
    kept[0].x(0)
    circuit.measure(qubits[1:], second)
    assert circuit.bit_registers == {"a": range(1), "b": range(1, 3)}
    assert simulator.run(circuit, probabilities=True).probabilities == pytest.approx({"01 1": 0.5, "10 0": 0.5})
    before = qasm.dump(circuit)
    with pytest.raises(ZeroDivisionError):
        circuit.when([0], 1, lambda then: then.x(0).rx(1 / 0, 0))
    copy.deepcopy(circuit).x(0)
    assert qasm.dump(circuit) == before


def test_noise():
    flips = Channel.kraus([math.sqrt(0.75) * np.eye(2), math.sqrt(0.25) * X])
    noise = NoiseModel().add(flips, ["x"], [0]).add_readout(0.1, 0, [1])
    exact = simulator.run(Circuit(2).x(0), noise=noise, method="density", probabilities=True)
    assert exact.probabilities == pytest.approx({"00": 0.225, "01": 0.675, "10": 0.025, "11": 0.075})
    sampled = simulator.run(Circuit(2).x(0), noise=noise, observables=["Z0"], shots=4000, seed=1)
    assert abs(sampled.expectations[0] + 0.5) < 5 * sampled.standard_errors[0] < 0.1


def test_a_channel_in_a_circuit():
    circuit = Circuit(2).x(0).x(1).channel(Channel.amplitude_damping(0.25), [1])
    for method in ("statevector", "density"):
        result = simulator.run(circuit, method=method, probabilities=True)
        assert result.probabilities == pytest.approx({"01": 0.25, "11": 0.75})


def test_openqasm(project):
    circuit = qasm.load(project / "examples/qft.qasm")
    np.testing.assert_allclose(matrix_of(qasm.parse(qasm.dump(circuit, 2))), matrix_of(circuit), atol=1e-12)
    assert simulator.validate(circuit).passed
    assert simulator.inspect(library.ghz(3)).gate_counts == {"h": 1, "cx": 2}
    given = qasm.parse("qubit q; flip q;", gates={"flip": Gate.unitary(X)})
    np.testing.assert_allclose(matrix_of(given), X, atol=1e-15)
    with pytest.raises(kronket.ResourceError, match="loop_turns"):
        simulator.run(qasm.parse("qubit q; for int k in [0:9] x q;", limits=kronket.Limits(loop_turns=3)))


def test_a_notebook_displays_circuits_and_results():
    circuit = Circuit(2).ry(Parameter("theta"), 0).cx(0, 1)
    rows = [{"theta": theta} for theta in (0, 1, 2)]
    results = simulator.sweep(circuit, rows, observables=["Z1"])
    pictures = {
        "theta": [circuit, circuit.draw_svg(width=40)],
        "11": [results[2]],
        "Pairs": [
            kronket.plot_histogram(results[2], title="Pairs"),
            kronket.plot_sweep(rows, results, labels=["Pairs"]),
        ],
    }
    for word, shown in pictures.items():
        for picture in shown:
            assert word in "".join(ElementTree.fromstring(picture._repr_svg_()).itertext())
    assert simulator.run(circuit, shots=0, parameters=rows[0])._repr_svg_() is None
    assert "theta" in str(circuit) == circuit.draw_text()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Circuit(2).cx(0, 2), ValueError, "qubit 2 is outside"),
        (lambda: qasm.parse("qubit q;\nhh q;", name="f.qasm"), kronket.InputError, "f.qasm:2:1: error"),
        (lambda: qasm.parse("qreg q[1];", strict=True), kronket.InputError, "strict"),
        (lambda: simulator.run(library.ghz(60), method="statevector"), kronket.ResourceError, "60 entangled qubits"),
        (lambda: simulator.run(Circuit(1), observables=["Q0"]), kronket.InputError, "Q"),
        (lambda: simulator.run(Circuit(1), method="exact"), kronket.InputError, "statevector, density"),
        (lambda: simulator.run(Circuit(1), amplitudes=[-1]), kronket.InputError, "-1"),
        (lambda: simulator.prepare(np.eye(2) / math.sqrt(2)), kronket.InputError, r"shape \(2, 2\)"),
        (lambda: simulator.prepare(1), kronket.InputError, r"shape \(\)"),
        (lambda: simulator.prepare([1, 1]), kronket.InputError, "norm"),
        (lambda: Circuit(1).unitary([[0, 1, 1, 0]], [0]), kronket.InputError, "square"),
        (lambda: Circuit(1).x(0.5), TypeError, "'qubit' must be an integer"),
        (lambda: Circuit(2).rx(1, np.float32(0.7)), TypeError, "'qubit' must be an integer"),
        (lambda: Circuit(2).apply(Gate("x"), np.ones(1)), TypeError, "qubits"),
        (lambda: qasm.parse("input int n;").bind({"n": 2**53 + 1}), kronket.InputError, "rounded"),
        (lambda: Simulator("gpu"), kronket.Error, "auto, cpu, cuda"),
    ],
)
def test_errors_are_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_run_starts_from_memory_and_gives_its_density_matrix(tmp_path):
    turn = Circuit(1).sdg(0).h(0)
    vector = np.array([1, 1j]) / np.sqrt(2)
    matrix = np.outer(vector, vector.conj())
    for start in (vector, list(vector), vector[:, None], simulator.prepare(vector)):
        assert simulator.run(turn, shots=9, initial_state=start).counts == {"0": 9}
    np.save(tmp_path / "columns.npy", np.asfortranarray(matrix))
    for start in (matrix, tmp_path / "columns.npy"):
        assert simulator.run(turn, shots=9, initial_state=start, method="density").counts == {"0": 9}
    assert np.allclose(simulator.run(Circuit(1).h(0).s(0), density_matrix=True).density_matrix, matrix)
    assert simulator.run(turn).density_matrix is None


def test_validate_says_what_it_compared():
    circuit = Circuit(2).ry(Parameter("x"), 0).cx(0, 1)
    found = simulator.validate(circuit, parameters={"x": 1}, observables=["XX"], gradient=True, shots=100)
    assert found.passed
    assert [each.quantity for each in found.comparisons] == ["state", "counts", "expectations", "gradients"]
    assert not Simulator(precision="single").validate(circuit, parameters={"x": 1}, tolerance=1e-14).passed
