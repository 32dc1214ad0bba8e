"""Aer's noise models, against Aer's density matrix and its samples."""

import copy

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import library
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import SparsePauliOp, random_quantum_channel, random_unitary
from qiskit_aer import AerSimulator, noise
from qiskit_aer.primitives import SamplerV2
from sampling import assert_same_distribution

from kronket.qiskit import Backend, ConversionError, Estimator, Sampler

ERRORS = {
    "depolarizing": noise.depolarizing_error(0.2, 2),
    "pauli": noise.pauli_error([("XZ", 0.1), ("IY", 0.2), ("II", 0.7)]),
    "pauli products": noise.pauli_error([("X", 0.3), ("I", 0.7)])
    .compose(noise.pauli_error([("Z", 0.4), ("Y", 0.6)]))
    .expand(noise.depolarizing_error(0.1, 1)),
    "PauliError": noise.PauliError(["II", "XY", "ZI"], [0.7, 0.2, 0.1]),
    "lindblad": noise.PauliLindbladError(["XI", "ZY"], [0.1, 0.2]),
    "damping": noise.amplitude_damping_error(0.3, 0.1).tensor(noise.phase_damping_error(0.2)),
    "relaxation": noise.thermal_relaxation_error(50, 70, 10).tensor(noise.thermal_relaxation_error(50, 20, 9, 0.2)),
    "faint": noise.thermal_relaxation_error(1, 1.5, 1e-8).tensor(noise.amplitude_damping_error(1e-7)),
    "reset": noise.reset_error(0.1, 0.2).tensor(noise.depolarizing_error(0.1, 1)),
    "coherent": noise.coherent_unitary_error(random_unitary(4, seed=1)),
    "kraus": noise.QuantumError(random_quantum_channel(4, rank=3, seed=1)),
}


def start():
    return library.efficient_su2(3, reps=1).assign_parameters(np.linspace(0.2, 2, 12))


def assert_same_density(circuit, model, atol=1e-12):
    circuit = circuit.copy()
    circuit.save_density_matrix()
    theirs = AerSimulator(method="density_matrix", noise_model=model).run(circuit).result().data()["density_matrix"]
    np.testing.assert_allclose(
        Backend(noise_model=model).run(circuit).result().data()["density_matrix"], theirs, atol=atol
    )
    return theirs


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_in_a_model_and_in_a_circuit(name):
    tolerance = 1e-7 if name == "faint" else 1e-12  # Aer's operators for it are short of the identity by 1e-8.
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(ERRORS[name], "cx")
    assert_same_density(start(), model, tolerance)
    circuit = start()
    circuit.append(ERRORS[name], [2, 0])
    assert_same_density(circuit, None, tolerance)


def test_aers_rules_say_which_error_follows_which_instruction():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2), "cx")
    model.add_quantum_error(ERRORS["damping"], "cx", [1, 2], warnings=False)
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.2), ["id", "h", "tagged", "delay"])
    model.add_all_qubit_quantum_error(ERRORS["pauli"], "unitary")
    model.add_quantum_error(noise.pauli_error([("X", 0.3), ("I", 0.7)]), "reset", [1])
    circuit = start()
    circuit.cx(2, 1)
    circuit.id(0)
    circuit.swap(0, 1)
    circuit.ccx(0, 1, 2)
    circuit.append(library.XGate(label="tagged"), [0])
    circuit.append(library.HGate(label="spared"), [1])
    circuit.unitary(random_unitary(4, seed=2), [2, 0])
    circuit.unitary(random_unitary(4, seed=3), [1, 2], label="tagged")
    circuit.append(random_quantum_channel(2, seed=1).to_instruction(), [2])
    circuit.delay(10, 2)
    assert_same_density(circuit, model)
    circuit.reset([0, 1])
    expected = assert_same_density(circuit, model)

    # Aer needs a defined gate to be written out first.
    wrapped = QuantumCircuit(3)
    wrapped.append(circuit.to_instruction(), range(3))
    wrapped.save_density_matrix()
    np.testing.assert_allclose(
        Backend(noise_model=model).run(wrapped).result().data()["density_matrix"], expected, atol=1e-12
    )


@pytest.mark.parametrize("width", [2, 7])
@pytest.mark.parametrize(
    ("method", "is_noisy"), [("prepare_state", True), ("initialize", False), ("set_statevector", False)]
)
def test_the_noise_of_a_prepared_state_does_not_depend_on_its_width(method, is_noisy, width):
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(1, 2), "cx")
    if method == "set_statevector":
        model.add_all_qubit_quantum_error(noise.depolarizing_error(1, 1), "initialize")
    circuit = QuantumCircuit(width)
    getattr(circuit, method)(np.eye(2**width)[[0, -1]].sum(axis=0) / np.sqrt(2))
    circuit.measure_all()
    counts = Backend(noise_model=model).run(circuit, shots=40, seed_simulator=1).result().get_counts()
    assert (counts.keys() != {"0" * width, "1" * width}) == is_noisy


@pytest.mark.parametrize("method", ["statevector", "density_matrix"])
def test_errors_of_measurements_steer_conditions(method):
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.3), ["measure", "x"])
    model.add_all_qubit_readout_error([[0.9, 0.1], [0.25, 0.75]])
    model.add_readout_error([[0.6, 0.4], [0, 1]], [1], warnings=False)
    circuit = QuantumCircuit(3, 4)
    circuit.x(0)
    circuit.measure(0, 0)
    with circuit.if_test((0, 1)):
        circuit.x(2)
    circuit.measure([0, 1, 2], [1, 2, 3])
    ours, theirs = (
        kind(method=method, noise_model=model).run(circuit, shots=20000, seed_simulator=1).result().get_counts()
        for kind in (Backend, AerSimulator)
    )
    assert_same_distribution(ours, theirs)


def test_transpiling_gives_the_gates_of_the_model():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 1), "sx")
    assert set(transpile(start(), Backend(noise_model=model)).count_ops()) == {"rz", "sx", "cx"}


def test_the_model_of_a_device():
    device = GenericBackendV2(4, coupling_map=[[0, 1], [1, 2], [2, 3]], seed=1)
    backend = Backend.from_backend(device)
    circuit = start()
    circuit.delay(100, 0, unit="us")
    circuit = transpile(circuit, backend, seed_transpiler=1)
    assert_same_density(circuit, backend.options.noise_model, 1e-7)  # Aer drops Kraus operators below 1e-8.
    circuit.measure_all()
    ours, theirs = (
        simulator.run(circuit, shots=20000, seed_simulator=1).result().get_counts()
        for simulator in (backend, AerSimulator.from_backend(device))
    )
    assert_same_distribution(ours, theirs)


@pytest.mark.parametrize("kind", [Backend, AerSimulator])
def test_a_simulator_of_a_device_passes_on_the_model_that_it_was_given(kind):
    model = noise.NoiseModel()
    model.add_all_qubit_readout_error([[0, 1], [1, 0]])
    simulator = kind.from_backend(GenericBackendV2(2, seed=1), noise_model=model)
    circuit = QuantumCircuit(1).measure_all(inplace=False)
    assert Backend.from_backend(simulator).run(circuit, shots=20).result().get_counts() == {"1": 20}
    assert Sampler.from_backend(simulator).run([circuit], shots=20).result()[0].data.meas.get_counts() == {"1": 20}


def test_the_estimator_is_exact_or_says_how_far_off_it_may_be():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(ERRORS["damping"], "cx")
    observable = SparsePauliOp(["ZZI", "XIY"], [1, 0.5])
    expected = assert_same_density(start(), model).expectation_value(observable).real
    wide = QuantumCircuit(100).compose(start())
    pub = (wide, observable.apply_layout([0, 1, 2], 100))
    exact = Estimator(options={"backend_options": {"noise_model": model}}).run([pub]).result()[0].data
    assert (exact.evs, exact.stds) == (pytest.approx(expected), 0)
    options = {"noise_model": model, "method": "statevector", "seed_simulator": 1}
    sampled = Estimator(options={"backend_options": options}).run([pub], precision=0.02).result()[0].data
    assert 0 < abs(sampled.evs - expected) < 5 * sampled.stds < 0.1


def test_aers_sampler_runs_on_kronket_with_its_noise():
    """These are the steps of IBM Runtime's local mode."""
    model = noise.NoiseModel()
    model.add_all_qubit_readout_error([[0, 1], [1, 0]])
    backend = copy.deepcopy(Backend(noise_model=model))
    backend.set_max_qubits(10000)
    sampler = SamplerV2.from_backend(backend)
    circuit = QuantumCircuit(60).measure_all(inplace=False)
    assert sampler._backend is backend
    assert sampler.run([circuit], shots=9).result()[0].data.meas.get_counts() == {"1" * 60: 9}


@pytest.mark.parametrize(
    ("width", "rate", "shots", "angle", "pays"),
    [(3, 0.1, 999, 1, True), (3, 1e-6, 999, 1, False), (10, 0.001, 1025, 1, False), (11, 0.1, 30000, np.pi / 2, False)],
)
def test_automatic_takes_the_density_method_where_it_pays(width, rate, shots, angle, pays):
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(rate, 2), "cx")
    circuit = QuantumCircuit(width)
    circuit.ry(angle, range(width))
    circuit.cx(range(width - 1), range(1, width))
    circuit.measure_all()
    result = Backend(noise_model=model).run(circuit, shots=shots).result()
    assert (result.results[0].metadata["method"] == "density_matrix") == pays


def test_a_correlated_readout_error_is_named():
    model = noise.NoiseModel()
    model.add_readout_error(np.full((4, 4), 0.25), [0, 1])
    with pytest.raises(ConversionError, match=r"readout error on qubits \(0, 1\)"):
        Backend(noise_model=model).run(start().measure_all(inplace=False))
