"""kronket.cirq against Cirq's own simulators."""

from collections import Counter

import cirq
import numpy as np
import pytest
import sympy
from sampling import assert_same_distribution

import kronket
from kronket.cirq import Simulator

ours = Simulator(dtype=np.complex128, seed=1)
theirs = cirq.Simulator(dtype=np.complex128, seed=1, split_untangled_states=False)
a, b, c, d = cirq.LineQubit.range(4)
s, t = sympy.symbols("s t")

EIGEN_GATES = [cirq.XPowGate, cirq.YPowGate, cirq.ZPowGate, cirq.HPowGate, cirq.CZPowGate, cirq.CXPowGate,
               cirq.SwapPowGate, cirq.ISwapPowGate, cirq.XXPowGate, cirq.YYPowGate, cirq.ZZPowGate, cirq.CCXPowGate,
               cirq.CCZPowGate]  # fmt: skip


def gates(random, x, y):
    """Every kind, with the parameters x and y."""
    for kind in EIGEN_GATES:
        yield kind(exponent=x, global_shift=random.uniform(-1, 1))
        yield kind(exponent=random.choice([1, -1, 2, 0.5]), global_shift=random.choice([0, 0.3]))
    yield from (cirq.X, cirq.Y, cirq.Z, cirq.rx(x), cirq.ry(y), cirq.rz(x), cirq.CSWAP, cirq.I, cirq.FSimGate(x, y))
    yield cirq.ms(0.4)
    yield cirq.PhasedXPowGate(phase_exponent=x, exponent=y, global_shift=0.2)
    yield cirq.PhasedXZGate(x_exponent=x, z_exponent=y, axis_phase_exponent=0.3)
    yield cirq.PauliStringPhasorGate(-cirq.DensePauliString("XZY"), exponent_neg=x, exponent_pos=y)
    yield cirq.ry(x).controlled(2, control_values=[0, (0, 1)])
    yield cirq.ControlledGate(cirq.XPowGate(exponent=y), control_values=cirq.SumOfProducts([[0, 1], [1, 0]]))
    yield cirq.MatrixGate(cirq.testing.random_unitary(8, random_state=random))
    yield cirq.MatrixGate(cirq.testing.random_unitary(32, random_state=random))
    yield cirq.DiagonalGate(random.uniform(-3, 3, 32))
    yield cirq.PauliStringPhasorGate(cirq.DensePauliString("XIY"), exponent_neg=0.3)
    yield cirq.QuantumFourierTransformGate(5)
    yield cirq.QubitPermutationGate([1, 2, 0])
    yield cirq.DensePauliString("XYZZY", coefficient=1j)
    yield cirq.GlobalPhaseGate(np.exp(0.7j))


def random_circuit(seed, x=None, y=None, more=()):
    random = np.random.RandomState(seed)
    qubits = [*cirq.GridQubit.rect(2, 2), cirq.NamedQubit("n"), a]
    kinds = [*gates(random, x or random.uniform(-3, 3), y or random.uniform(-3, 3)), *more]
    circuit = cirq.Circuit(cirq.H.on_each(qubits))
    for index in random.permutation(len(kinds)):
        circuit.append(kinds[index].on(*(qubits[j] for j in random.permutation(6)[: cirq.num_qubits(kinds[index])])))
    return circuit


def assert_same_samples(circuit, shots=300, noise=None):
    def histogram(simulator):
        records = simulator.run(circuit, repetitions=shots).records
        return Counter(str({key: records[key][shot].tolist() for key in sorted(records)}) for shot in range(shots))

    assert_same_distribution(histogram(Simulator(seed=2, noise=noise)), histogram(cirq.Simulator(seed=2, noise=noise)))


@pytest.mark.parametrize("seed", range(5))
def test_random_circuits_end_in_cirqs_state(seed):
    circuit = random_circuit(seed)
    order = [*np.random.RandomState(seed).permutation(sorted(circuit.all_qubits())), d]
    for start in (None, 37, cirq.testing.random_superposition(128, random_state=seed)):
        found, expected = (each.simulate(circuit, None, order, start) for each in (ours, theirs))
        np.testing.assert_allclose(found.final_state_vector, expected.final_state_vector, atol=1e-12)
        assert found.qubit_map == expected.qubit_map
    found, expected = (each.compute_amplitudes(circuit, [0, 6, 100], None, order) for each in (ours, theirs))
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("more", [[], [cirq.PhasedISwapPowGate(phase_exponent=s, exponent=t)]], ids=["once", "each"])
def test_sweeps(more):
    circuit = random_circuit(7, 2 * s + sympy.sin(t), t, more)
    sweep = cirq.Linspace(s, -2, 1, 2) * cirq.Points(t, [1, 2.5])
    for found, expected in zip(*(each.simulate_sweep(circuit, sweep, initial_state=5) for each in (ours, theirs))):
        assert found.params == expected.params
        np.testing.assert_allclose(found.final_state_vector, expected.final_state_vector, atol=1e-12)
    observables = [cirq.X(a) * cirq.Y(cirq.NamedQubit("n")) + 2 * cirq.Z(a) - 1, cirq.Z(a)]
    found, expected = (each.simulate_expectation_values_sweep(circuit, observables, sweep) for each in (ours, theirs))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_sweep_of_samples():
    circuit = cirq.Circuit(cirq.X(a) ** s, cirq.measure(a, b, key="m"))
    results = ours.run_sweep(circuit, cirq.Points(s, [0, 1]), repetitions=3)
    assert [result.histogram(key="m") for result in results] == [{0: 3}, {2: 3}]
    assert ours.sample(circuit, params={"s": 1})["m"].tolist() == [2]
    assert ours.run(circuit, {"s": 1}, repetitions=0).records["m"].shape == (0, 1, 2)


@pytest.mark.parametrize("seed", range(3))
def test_noisy_expectations_are_those_of_cirqs_density_matrix(seed):
    channels = [cirq.depolarize(0.02, 2), cirq.amplitude_damp(0.1), cirq.generalized_amplitude_damp(0.3, 0.1),
                cirq.asymmetric_depolarize(error_probabilities={"XZ": 0.1, "II": 0.9}), cirq.phase_damp(0.2),
                cirq.CX.with_probability(0.2), cirq.ResetChannel()]  # fmt: skip
    # Cirq's density matrices fail on some gates unless they are given as matrices.
    circuit = random_circuit(seed, more=channels).map_operations(
        lambda op: cirq.MatrixGate(cirq.unitary(op)).on(*op.qubits) if op.qubits and cirq.has_unitary(op) else op
    )
    noise = cirq.amplitude_damp(0.002)
    observables = [pauli(qubit) for qubit in circuit.all_qubits() for pauli in (cirq.X, cirq.Y, cirq.Z)]
    found = Simulator(dtype=np.complex128, noise=noise).simulate_expectation_values(circuit, observables)
    reference = cirq.DensityMatrixSimulator(dtype=np.complex128, noise=noise, split_untangled_states=False)
    np.testing.assert_allclose(found, reference.simulate_expectation_values(circuit, observables), atol=1e-10)


def test_samples_have_cirqs_keys_and_order():
    confusion = {(2, 0): np.array([[0.7, 0.3, 0, 0], [0, 1, 0, 0], [0, 0.5, 0.5, 0], [0, 0, 0, 1]])}
    circuit = cirq.Circuit(
        cirq.ry(1).on(a), cirq.X(b), cirq.CX(a, c), cirq.measure(a, key="twice"), cirq.H(a),
        cirq.measure(a, key="twice"), cirq.measure_single_paulistring(-cirq.X(a) * cirq.Z(b), key="pauli"),
        cirq.measure(c, b, d, key="m", invert_mask=(True,), confusion_map=confusion),
    )  # fmt: skip
    assert_same_samples(circuit)
    assert_same_samples(cirq.Circuit(cirq.X(a), cirq.CX(a, b), cirq.measure(b, a, c)), noise=cirq.bit_flip(0.1))


@pytest.mark.parametrize(
    "condition",
    [
        "m",
        cirq.KeyCondition(cirq.MeasurementKey("m"), 0),
        cirq.BitMaskKeyCondition("m", bitmask=5, target_value=4, equal_target=True),
        cirq.BitMaskKeyCondition("m", bitmask=1, target_value=2),
        sympy.Eq(sympy.Symbol("m"), 6),
        sympy.Symbol("m") - 3 > sympy.Symbol("n"),
        sympy.Xor(sympy.IndexedBase("m")[0], sympy.IndexedBase("m")[1]),
    ],
    ids=str,
)
def test_classical_control(condition):
    turn = [cirq.H.on_each(a, b, c), cirq.measure(a, b, c, key="m", invert_mask=(False, True))]
    circuit = cirq.Circuit(turn, turn, cirq.H(a), cirq.measure(a, key="n"))
    circuit.append([cirq.X(d).with_classical_controls(condition), cirq.measure(d, key="d")])
    records = ours.run(circuit, repetitions=200).records
    (test,) = cirq.X(d).with_classical_controls(condition).classical_controls
    for shot in range(200):
        store = cirq.ClassicalDataDictionaryStore()
        for key in "mn":
            for digits in records[key][shot].tolist():
                store.record_measurement(cirq.MeasurementKey(key), digits, cirq.LineQubit.range(len(digits)))
        assert records["d"][shot, 0, 0] == test.resolve(store)


def test_subcircuits_loops_and_channels_with_keys():
    body = cirq.FrozenCircuit(cirq.ry(2).on(a), cirq.measure(a, key="m"), cirq.X(b).with_classical_controls("m"))
    assert_same_samples(
        cirq.Circuit(cirq.CircuitOperation(body, repetitions=2, use_repetition_ids=True), cirq.measure(b))
    )
    mixture = cirq.MixedUnitaryChannel([(0.5, np.eye(2)), (0.2, cirq.unitary(cirq.X)), (0.3, np.eye(2))], key="k")
    assert_same_samples(cirq.Circuit(mixture(a), cirq.measure(a)))

    loop = cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("m")))
    records = ours.run(cirq.Circuit(loop, cirq.measure(a, b, key="end")), repetitions=1000).records
    assert records["end"].all()
    assert (records["m"].sum(axis=1) == 1).all()
    assert records["m"][:, 0].mean() == pytest.approx(np.sin(1) ** 2, abs=0.07)


def test_a_simulation_collapses_its_state():
    circuit = cirq.Circuit(cirq.H(a), cirq.CX(a, b), cirq.measure(b, key="m", invert_mask=(True,)))
    results = [Simulator(seed=seed).simulate(circuit) for seed in range(12)]
    assert {(result.measurements["m"][0], result.dirac_notation()) for result in results} == {(1, "|00⟩"), (0, "|11⟩")}
    assert results[0].final_state_vector.dtype == np.complex64
    assert "output vector" in str(results[0])
    assert eval(repr(results[0])) == results[0]
    assert ours.simulate_expectation_values(circuit, cirq.X(a) * cirq.X(b), permit_terminal_measurements=True) == [0]


def test_a_decomposition_may_use_scratch_qubits():
    gate = cirq.testing.PhaseUsingCleanAncilla(theta=0.3, phase_state=9, target_bitsize=5, ancilla_bitsize=2)
    qubits = cirq.LineQubit.range(5)
    circuit = cirq.Circuit(cirq.H.on_each(qubits), gate(*qubits))
    np.testing.assert_allclose(
        ours.simulate(circuit).final_state_vector, gate.narrow_unitary().sum(1) / 32**0.5, atol=1e-12
    )


def test_a_wide_circuit_gets_another_method_and_a_seed_repeats():
    qubits = cirq.LineQubit.range(200)
    circuit = cirq.Circuit(cirq.H(a), map(cirq.CX, qubits, qubits[1:]), cirq.measure(*qubits, key="m"))
    result = Simulator(seed=3).run(circuit, repetitions=100)
    assert set(result.measurements["m"].sum(axis=1)) == {0, 200}
    assert result == Simulator(seed=3).run(circuit, repetitions=100)


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        (cirq.XPowGate(dimension=3).on(cirq.LineQid(7, 3)), r"LineQid\(7, dimension=3\) is a qudit"),
        (cirq.PhasedXZGate(x_exponent=np.complex128(1j), z_exponent=0, axis_phase_exponent=0).on(a), "must be real"),
        (cirq.X(a) ** s, "symbols s have no values"),
        (cirq.PhasedISwapPowGate(phase_exponent=s).on(a, b), "symbols of .* have no values"),
        (cirq.X(a).with_classical_controls("absent"), "key 'absent'"),
        (cirq.testing.SingleQubitGate().on(a), "cannot simulate"),
    ],
)
def test_refusals(operation, words):
    with pytest.raises(kronket.InputError, match=words):
        ours.simulate(cirq.Circuit(operation))


def test_imaginary_parts_are_refused():
    circuit = cirq.Circuit(cirq.X(a) ** s)
    with pytest.raises(kronket.InputError, match="must be real"):
        ours.simulate(circuit, {s: np.complex128(1 + 1j)})
    with pytest.raises(kronket.InputError, match="not Hermitian"):
        ours.simulate_expectation_values(circuit, 1e-9j * cirq.Z(a), {s: 1})
