"""Saved states: their phase, their form, and the shot that they belong to."""

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import (
    Pauli,
    Statevector,
    SuperOp,
    random_clifford,
    random_density_matrix,
    random_quantum_channel,
    random_statevector,
    random_unitary,
)
from qiskit_aer import AerSimulator, noise
from sampling import assert_same_distribution

from kronket.qiskit import Backend

DAMPING = noise.amplitude_damping_error(0.4)


def model_of(error=None, readout=None):
    model = noise.NoiseModel()
    if error is not None:
        model.add_all_qubit_quantum_error(error, "x")
    if readout is not None:
        model.add_all_qubit_readout_error(readout)
    return model


def assert_same_data(circuit, **options):
    ours, theirs = (
        kind().run(circuit, seed_simulator=1, **options).result().data() for kind in (Backend, AerSimulator)
    )
    assert ours.keys() == theirs.keys()
    return [(ours[label], theirs[label]) for label in ours if label != "counts"]


@pytest.mark.parametrize("before", ["nothing", "gates", "a measurement", "another state"])
@pytest.mark.parametrize("width", [2, 7])
@pytest.mark.parametrize("method", ["set_statevector", "initialize"])
def test_a_new_state_has_the_phase_that_it_has_in_aer(method, width, before):
    circuit = QuantumCircuit(width, 1, global_phase=0.5)
    if before == "another state":
        getattr(circuit, method)(random_statevector(2**width, seed=2))
    elif before != "nothing":
        circuit.y(0)
        circuit.u(1, 2, 3, 1)
    if before == "a measurement":
        circuit.measure(1, 0)
    getattr(circuit, method)(random_statevector(2**width, seed=1))
    circuit.y(1)
    circuit.save_statevector()
    circuit.save_amplitudes([3, 1])
    circuit.measure(0, 0)
    for ours, theirs in assert_same_data(circuit, method="statevector"):
        np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_a_state_set_under_noise_or_in_a_branch():
    circuit = QuantumCircuit(1)
    circuit.x(0)
    circuit.s(0)
    circuit.set_statevector([0.6, 0.8])
    circuit.save_statevector()
    backend = Backend(noise_model=model_of(noise.depolarizing_error(1, 1)))
    for seed in range(8):
        np.testing.assert_allclose(backend.run(circuit, seed_simulator=seed).result().get_statevector(), [0.6, 0.8])
    circuit = QuantumCircuit(1, 1)
    circuit.y(0)
    with circuit.if_test((0, 0)):
        circuit.set_statevector([0.6, 0.8])
    circuit.save_statevector()
    np.testing.assert_allclose(Backend().run(circuit).result().get_statevector(), [0.6, 0.8])


def chance_from(source):
    """It leaves qubit 0 in a basis state that differs between shots."""
    circuit = QuantumCircuit(2, 5)
    match source:
        case "model":
            circuit.x(0)
        case "instruction":
            circuit.y(0)
            circuit.append(DAMPING.to_quantumchannel().to_instruction(), [0])
        case _:
            circuit.h(1)
            circuit.cx(1, 0)
            if source == "reset":
                circuit.reset(1)
            elif source == "initialize":
                circuit.initialize([0, 1], [1])
            else:
                circuit.measure(1, 1)
    return circuit


@pytest.mark.parametrize("shots", [1, 6])
@pytest.mark.parametrize("source", ["model", "instruction", "reset", "initialize", "measurement"])
def test_saved_states_belong_to_the_last_shot(source, shots):
    circuit = chance_from(source)
    circuit.save_statevector(label="early")
    circuit.measure(0, 4)
    circuit.h(0)
    circuit.measure(0, 2)
    circuit.save_statevector(label="late")
    backend = Backend(noise_model=model_of(DAMPING) if source == "model" else None, shots=shots, memory=True)
    seen = set()
    for seed in range(40):
        result = backend.run(circuit, seed_simulator=seed).result()
        last = result.get_memory()[-1]
        assert sum(result.get_counts().values()) == len(result.get_memory()) == shots
        for label, bit in (("early", last[0]), ("late", last[2])):
            assert result.data()[label].probabilities([0])[int(bit)] == pytest.approx(1)
        seen.add(last[0] + last[2])
    assert len(seen) == 4


def test_a_saved_state_follows_the_bit_as_it_was_misread():
    circuit = QuantumCircuit(2, 1)
    circuit.measure(0, 0)
    with circuit.if_test((0, 1)):
        circuit.x(1)
    circuit.save_statevector()
    backend = Backend(noise_model=model_of(readout=[[0.5, 0.5], [0, 1]]), shots=1)
    results = [backend.run(circuit, seed_simulator=seed).result() for seed in range(12)]
    for result in results:
        assert result.get_statevector().equiv(Statevector.from_label(next(iter(result.get_counts())) + "0"))
    assert len({str(result.get_counts()) for result in results}) == 2


def test_the_last_shot_is_drawn_as_the_others_are():
    circuit = QuantumCircuit(1, 1)
    circuit.rx(angle := Parameter("angle"), 0)
    circuit.x(0)
    circuit.save_statevector()
    circuit.measure(0, 0)
    result = Backend(noise_model=model_of(DAMPING)).run(circuit, [{angle: [0] * 300}], shots=2, seed_simulator=1)
    ones = [counts.get("1", 0) for counts in result.result().get_counts()]
    assert_same_distribution(dict(enumerate(np.bincount(ones))), {0: 48, 1: 144, 2: 108})


@pytest.mark.parametrize("kind", [Backend, AerSimulator])
@pytest.mark.parametrize("source", ["model", "measurement"])
def test_a_mean_over_one_shot_is_of_that_shot(source, kind):
    circuit = chance_from(source)
    circuit.ry(1, 1)
    circuit.save_density_matrix([0])
    circuit.save_probabilities([1, 0])
    circuit.save_expectation_value(Pauli("Z"), [0])
    circuit.save_statevector()
    circuit.measure(0, 0)
    for seed in range(6):
        data = kind(noise_model=model_of(DAMPING)).run(circuit, shots=1, seed_simulator=seed).result().data()
        bit = int(*data["counts"], 16) & 1
        assert data["density_matrix"].data[bit, bit] == pytest.approx(1)
        assert data["expectation_value"] == pytest.approx(1 - 2 * bit)
        assert data["probabilities"] == pytest.approx(data["statevector"].probabilities([1, 0]))


def conditioned(circuit):
    with circuit.if_test((0, 1)):
        circuit.h(0)


BESIDE_SAVE_STATE = {
    "nothing": lambda circuit: None,
    "measure": lambda circuit: circuit.measure(0, 0),
    "measure and go on": lambda circuit: (circuit.measure(0, 0), circuit.h(0)),
    "reset": lambda circuit: circuit.reset(0),
    "condition": conditioned,
    "initialize": lambda circuit: circuit.initialize([0.6, 0.8], [0]),
    "set_statevector": lambda circuit: circuit.set_statevector([0.6, 0, 0, 0.8]),
    "error": lambda circuit: circuit.append(DAMPING, [1]),
    "kraus": lambda circuit: circuit.append(DAMPING.to_quantumchannel().to_instruction(), [1]),
    "save_amplitudes": lambda circuit: circuit.save_amplitudes([0]),
    "save_probabilities": lambda circuit: circuit.save_probabilities(),
}


@pytest.mark.parametrize(("shots", "is_before"), [(4, True), (5, True), (5, False)])
@pytest.mark.parametrize("model", [None, model_of(DAMPING)], ids=["no model", "model"])
@pytest.mark.parametrize("other", BESIDE_SAVE_STATE)
def test_save_state_takes_the_form_that_it_takes_in_aer(other, is_before, model, shots):
    circuit = QuantumCircuit(2, 2)
    circuit.ry(1, 0)
    circuit.x(1)
    if is_before:
        BESIDE_SAVE_STATE[other](circuit)
    circuit.cx(0, 1)
    circuit.save_state()
    circuit.measure(1, 1)
    if not is_before:
        BESIDE_SAVE_STATE[other](circuit)
    for ours, theirs in assert_same_data(circuit, noise_model=model, shots=shots):
        assert type(ours).__name__ == type(theirs).__name__
        if type(ours).__name__ == "DensityMatrix":
            np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_mean_after_many_final_measurements_needs_no_branches():
    circuit = QuantumCircuit(20)
    circuit.ry(1, range(20))
    circuit.measure_all()
    circuit.save_density_matrix([3])
    circuit.save_probabilities([5])
    data = Backend().run(circuit).result().data()
    expected = [np.cos(0.5) ** 2, np.sin(0.5) ** 2]
    np.testing.assert_allclose(data["density_matrix"], np.diag(expected), atol=1e-12)
    np.testing.assert_allclose(data["probabilities"], expected, atol=1e-12)


@pytest.mark.parametrize("method", ["automatic", "statevector", "matrix_product_state"])
def test_saves_of_each_shot_follow_the_memory(method):
    circuit = chance_from("model")
    circuit.h(1)
    circuit.save_statevector(pershot=True)
    circuit.measure(1, 1)
    circuit.save_expectation_value(Pauli("Z"), [1], pershot=True)
    circuit.save_probabilities([0], pershot=True, conditional=True)
    circuit.measure(0, 0)
    backend = Backend(noise_model=model_of(DAMPING), method=method, shots=200, memory=True, seed_simulator=1)
    data = backend.run(circuit).result().data()
    outcomes = np.array([int(outcome, 16) for outcome in data["memory"]])
    assert np.count_nonzero(np.diff(outcomes)) > 100
    np.testing.assert_allclose([state.probabilities([0])[1] for state in data["statevector"]], outcomes & 1, atol=1e-12)
    assert data["expectation_value"].shape == outcomes.shape
    np.testing.assert_allclose(data["expectation_value"], 1 - (outcomes & 2))
    for key in ("0x0", "0x2"):
        ones = [probabilities[1] for probabilities in data["probabilities"][key]]
        np.testing.assert_allclose(ones, outcomes[outcomes & 2 == int(key, 16)] & 1, atol=1e-12)


@pytest.mark.parametrize("method", ["statevector", "density_matrix"])
def test_conditional_saves_are_those_of_aer(method):
    circuit = QuantumCircuit(3, 2)
    circuit.ry(1.5, range(3))
    circuit.cp(1, 0, 2)
    circuit.cy(1, 2)
    circuit.measure([0, 1], [1, 0])
    circuit.save_density_matrix([2, 0], conditional=True)
    circuit.save_expectation_value_variance(Pauli("X"), [2], conditional=True)
    if method == "statevector":
        circuit.save_amplitudes([1, 7], conditional=True)
    for ours, theirs in assert_same_data(circuit, method=method, shots=200):
        assert ours.keys() == theirs.keys()
        for key in ours:
            np.testing.assert_allclose(ours[key], theirs[key], atol=1e-12)


def test_an_unnormalized_save_adds_up_the_shots():
    circuit = chance_from("measurement")
    circuit.save_probabilities_dict([0], unnormalized=True)
    data = Backend().run(circuit, shots=50, seed_simulator=1).result().data()
    assert data["probabilities"] == pytest.approx({0: data["counts"]["0x0"], 1: data["counts"]["0x2"]})


def test_a_mean_over_too_many_branches_is_over_the_shots():
    circuit = QuantumCircuit(1, 1)
    for _ in range(14):
        circuit.ry(1, 0)
        circuit.measure(0, 0)
    circuit.save_expectation_value(Pauli("Z"), [0])
    circuit.save_statevector()
    data = Backend().run(circuit, shots=50, seed_simulator=1).result().data()
    assert data["expectation_value"] == pytest.approx((data["counts"]["0x0"] - data["counts"]["0x1"]) / 50)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("method", ["automatic", "density_matrix"])
def test_a_mixed_state_is_set_and_saved_as_in_aer(method, is_first):
    circuit = QuantumCircuit(4)
    circuit.h(0)
    if not is_first:
        circuit.save_probabilities()
    circuit.set_density_matrix(random_density_matrix(16, seed=1))
    circuit.x(1)
    circuit.save_density_matrix([3, 0, 1], label="part")
    circuit.cx(1, 2)
    circuit.save_state()
    for ours, theirs in assert_same_data(circuit, method=method, noise_model=model_of(DAMPING)):
        np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_a_noisy_density_matrix_of_nine_qubits():
    circuit = QuantumCircuit(9)
    circuit.x(range(9))
    circuit.save_density_matrix()
    matrix = Backend(noise_model=model_of(DAMPING)).run(circuit).result().data()["density_matrix"]
    assert matrix.data[-1, -1] == pytest.approx(0.6**9)


def test_a_unitary_is_set_and_saved_twice_as_in_aer():
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.set_unitary(random_unitary(4, seed=1))
    circuit.save_unitary(label="early")
    circuit.cy(1, 0)
    circuit.save_state()
    for ours, theirs in assert_same_data(circuit, method="unitary"):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("start", ["gates", "set_superop", "initialize"])
def test_a_saved_superoperator_has_the_noise(start):
    circuit, expected = QuantumCircuit(2), SuperOp(np.eye(16))
    if start == "set_superop":
        circuit.h(0)
        circuit.set_superop(expected := SuperOp(random_quantum_channel(4, seed=1)))
    elif start == "initialize":
        circuit.initialize([0.6, 0.8j], 1)
        expected = SuperOp(circuit)
    circuit.append(unitary := random_unitary(4, seed=1), [0, 1])
    circuit.x(1)
    circuit.save_superop(label="map")
    circuit.save_state()
    expected = expected.compose(unitary).compose(Pauli("XI")).compose(DAMPING.to_quantumchannel(), [1])
    data = Backend(noise_model=model_of(DAMPING)).run(circuit).result().data()
    assert data["map"] == data["superop"] == expected


def test_a_stabilizer_state_replaces_the_state():
    circuit = QuantumCircuit(3)
    circuit.rx(0.3, 0)
    circuit.set_stabilizer(clifford := random_clifford(3, seed=1))
    circuit.save_statevector()
    assert Backend().run(circuit).result().get_statevector().equiv(Statevector(clifford.to_circuit()))
