"""Sampler and Estimator, against Qiskit's reference primitives."""

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Parameter, library
from qiskit.primitives import BackendEstimatorV2, BackendSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from qiskit.transpiler import generate_preset_pass_manager
from qiskit_aer import noise
from qiskit_aer.primitives import EstimatorV2
from sampling import assert_same_distribution
from scipy.optimize import minimize

from kronket.qiskit import Backend, ConversionError, Estimator, Sampler

random = np.random.default_rng(3)
ANSATZ = library.efficient_su2(3, reps=1)
OBSERVABLES = [SparsePauliOp(["ZZI", "XIY", "III"], [1, 0.5, -2]), "IYZ", {"XXX": 0.3}]


@pytest.mark.parametrize(
    ("observables", "shape"),
    [
        (OBSERVABLES[0], ()),
        (OBSERVABLES[0], (2, 2)),
        (OBSERVABLES, ()),
        (OBSERVABLES, (3,)),
        (OBSERVABLES, (2, 1)),
        ([[observable] for observable in OBSERVABLES], (2, 1, 4)),
    ],
)
def test_the_estimator_broadcasts(observables, shape):
    pub = (ANSATZ, observables, random.uniform(-3, 3, (*shape, ANSATZ.num_parameters)))
    [ours], [theirs] = Estimator().run([pub]).result(), StatevectorEstimator().run([pub]).result()
    assert ours.data.shape == ours.data.stds.shape == theirs.data.shape
    np.testing.assert_allclose(ours.data.evs, theirs.data.evs, atol=1e-12)
    assert not ours.data.stds.any()


def test_the_gradient_is_that_of_differences():
    circuit = ANSATZ.copy()
    circuit.crx(circuit.parameters[3].sin() * Parameter("a"), 0, 2)
    values = random.uniform(-3, 3, (2, 1, circuit.num_parameters))
    found = Estimator().run([(circuit, OBSERVABLES, values)], gradient=True).result()[0].data
    steps = 1e-5 * np.eye(circuit.num_parameters)[:, None, None]
    above, below = StatevectorEstimator().run([(circuit, OBSERVABLES, values + s * steps) for s in (1, -1)]).result()
    np.testing.assert_allclose(found.gradients, np.moveaxis(above.data.evs - below.data.evs, 0, -1) / 2e-5, atol=1e-8)
    circuit.rx(circuit.parameters[0].sign(), 0)
    with pytest.raises(ConversionError, match="smooth"):
        Estimator().run([(circuit, OBSERVABLES, values)], gradient=True)


def test_projectors_and_measurements_midway():
    circuit = QuantumCircuit(2, 1)
    circuit.ry(1.0, 0)
    circuit.measure(0, 0)
    with circuit.if_test((0, 1)):
        circuit.x(1)
    [result] = Estimator().run([(circuit, [SparseObservable("1I"), "ZZ", "IX"])]).result()
    np.testing.assert_allclose(result.data.evs, [np.sin(0.5) ** 2, 1, 0], atol=1e-12)


def test_the_estimator_reads_the_state_after_final_measurements_as_aer_does():
    circuit = QuantumCircuit(4, 4)
    circuit.ry(1.0, range(4))
    circuit.measure([0, 1], [0, 1])
    circuit.h(1)
    with circuit.if_test((1, 1)):
        circuit.measure(2, 2)
    circuit.barrier()
    pub = (circuit, ["IIIX", "IIIZ", "IIXI", "IXII", "XIII", "XIIY", "XIIZ"])
    z, x = np.cos(1), np.sin(1)
    expected = [0, z, z, x * (1 + z) / 2, x, 0, x * z]
    np.testing.assert_allclose(Estimator().run([pub]).result()[0].data.evs, expected, atol=1e-12)
    aer = EstimatorV2(options={"run_options": {"shots": 4000, "seed_simulator": 1}})
    np.testing.assert_allclose(aer.run([pub]).result()[0].data.evs, expected, atol=0.06)


def test_an_estimate_after_more_measurements_than_there_may_be_branches():
    circuit = QuantumCircuit(20)
    circuit.ry(1.0, range(20))
    circuit.measure_all()
    [result] = Estimator().run([(circuit, ["Z" * 20, "X" * 20])]).result()
    np.testing.assert_allclose(result.data.evs, [np.cos(1) ** 20, 0], atol=1e-12)


def test_no_two_rows_pubs_or_circuits_of_a_job_share_their_chance():
    """All the runs are alike, and each has so many outcomes that no two agree by chance."""
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.9, 1), "rx")
    options = {"noise_model": model, "method": "statevector", "seed_simulator": 1, "shots": 200}
    circuit = QuantumCircuit(8)
    circuit.rx(angle := Parameter("angle"), range(8))
    weighted = SparsePauliOp.from_sparse_list([("Z", [j], np.pi**-j) for j in range(8)], 8)
    pub = (circuit, [weighted, weighted], np.ones((3, 2, 1)))  # Rows that meet one observable lie apart.
    estimates = Estimator(options={"backend_options": options}).run([pub, pub]).result()
    assert len(np.unique([result.data.evs for result in estimates])) == 12
    circuit.measure_all()
    samples = Sampler(options={"backend_options": options}).run([(circuit, np.ones((3, 1)))] * 2).result()
    assert len({row.tobytes() for result in samples for row in result.data.meas.array}) == 6
    counts = Backend(**options).run([circuit] * 2, [{angle: [1, 1, 1]}] * 2).result().get_counts()
    assert len({str(sorted(row.items())) for row in counts}) == 6


def test_a_precision_is_the_spread_of_the_values():
    estimator = Estimator(options={"default_precision": 0.5, "run_options": {"seed_simulator": 1}})
    pubs = [(QuantumCircuit(1), ["Z"] * 400), (QuantumCircuit(1), ["Z"] * 400, None, 0.01)]
    for result, precision in zip(estimator.run(pubs).result(), (0.5, 0.01)):
        assert np.std(result.data.evs - 1) == pytest.approx(precision, rel=0.2)
        assert (result.data.stds == precision).all()
        assert result.metadata["target_precision"] == precision


def test_the_sampler_broadcasts_and_fills_each_register():
    circuit = QuantumCircuit(QuantumRegister(12), a := ClassicalRegister(2, "a"), b := ClassicalRegister(10, "b"))
    circuit.ry(Parameter("theta"), 0)
    circuit.cx(0, 11)
    circuit.x([1, 3, 10])
    circuit.measure(range(12), [*a, *b])
    pubs = [(circuit, [[[0.0], [1.0]], [[2.0], [np.pi]]], 2000), (circuit, [0.5])]
    ours, theirs = Sampler(seed=1).run(pubs, shots=50).result(), StatevectorSampler(seed=1).run(pubs, shots=50).result()
    for mine, reference in zip(ours, theirs, strict=True):
        assert (mine.data.shape, mine.metadata["shots"]) == (reference.data.shape, reference.metadata["shots"])
        for index in np.ndindex(mine.data.shape):
            assert_same_distribution(mine.join_data().get_counts(index), reference.join_data().get_counts(index))
    assert Sampler(seed=1).run(pubs, shots=50).result()[0].data.b == ours[0].data.b


def test_bits_that_nothing_measures_are_zero():
    circuit = QuantumCircuit(2, 2)
    circuit.x(0)
    assert Sampler().run([circuit], shots=3).result()[0].data.c.get_counts() == {"00": 3}
    circuit.save_statevector()
    with pytest.raises(ConversionError, match="save_statevector"):
        Sampler().run([circuit])


def test_qiskits_own_primitives_can_drive_the_backend():
    circuit = ANSATZ.assign_parameters(np.linspace(0.2, 2, 12))
    exact = Estimator().run([(circuit, OBSERVABLES)]).result()[0].data.evs
    estimator = BackendEstimatorV2(backend=Backend(), options={"seed_simulator": 1})
    np.testing.assert_allclose(
        estimator.run([(circuit, OBSERVABLES)], precision=0.01).result()[0].data.evs, exact, atol=0.06
    )
    circuit.measure_all()
    samplers = (
        BackendSamplerV2(backend=Backend(), options={"seed_simulator": 1}),
        Sampler.from_backend(Backend(), seed=2),
    )
    assert_same_distribution(*(sampler.run([circuit]).result()[0].data.meas.get_counts() for sampler in samplers))


def test_an_optimisation_finds_the_ground_state():
    hamiltonian = SparsePauliOp(["ZZI", "IZZ", "XII", "IXI", "IIX"], [-1, -1, -0.7, -0.7, -0.7])
    ansatz = generate_preset_pass_manager(backend=Backend()).run(library.real_amplitudes(3, reps=2))
    estimator = Estimator()

    def energy_and_gradient(values):
        shifts = np.eye(len(values)) * np.pi / 2
        evs = (
            estimator.run([(ansatz, hamiltonian, [values, *(values + shifts), *(values - shifts)])])
            .result()[0]
            .data.evs
        )
        plus, minus = evs[1:].reshape(2, -1)
        return evs[0], (plus - minus) / 2

    best = minimize(energy_and_gradient, np.linspace(0.1, 0.9, ansatz.num_parameters), jac=True)
    assert best.fun == pytest.approx(np.linalg.eigvalsh(hamiltonian.to_matrix())[0], abs=1e-6)


def test_a_sampler_from_a_simulator_without_a_width():
    from qiskit.providers.basic_provider import BasicSimulator

    circuit = QuantumCircuit(2)
    circuit.x(1)
    circuit.measure_all()
    result = Sampler.from_backend(BasicSimulator()).run([circuit], shots=10).result()
    assert result[0].data.meas.get_counts() == {"10": 10}
