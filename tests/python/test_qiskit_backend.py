"""Backend beside Aer: results, control flow, save instructions and options."""

import copy
import pickle

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Clbit, Instruction, Parameter, library
from qiskit.circuit.classical import expr, types
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit_aer import AerSimulator
from sampling import assert_same_distribution

import kronket
from kronket.qiskit import Backend


def counts_of(circuit, simulator=None, shots=4000):
    return (simulator or Backend()).run(circuit, shots=shots, seed_simulator=1).result().get_counts()


def test_registers_loose_bits_and_memory_are_laid_out_as_in_aer():
    circuit = QuantumCircuit(
        QuantumRegister(3), ClassicalRegister(2, "a"), [Clbit()], ClassicalRegister(70, "b"), name="n"
    )
    circuit.x([0, 2])
    circuit.measure([0, 1, 2, 2], [1, 0, 2, 72])
    ours, theirs = (
        backend.run([circuit] * 2, shots=5, memory=True).result() for backend in (Backend(), AerSimulator())
    )
    assert ours.get_counts() == theirs.get_counts()
    assert ours.get_memory(1) == theirs.get_memory(1)
    assert ours.data(0) == theirs.data(0)


def test_a_seed_repeats_a_job_and_its_circuits_differ():
    circuit = QuantumCircuit(4)
    circuit.h(range(4))
    circuit.measure_all()
    first = Backend().run([circuit, circuit]).result()
    again = Backend(seed_simulator=first.results[0].seed_simulator).run([circuit, circuit]).result()
    assert first.get_counts() == again.get_counts()
    assert first.get_counts(0) != first.get_counts(1) != Backend().run(circuit).result().get_counts()


def branches():
    circuit = QuantumCircuit(QuantumRegister(4), a := ClassicalRegister(2, "a"), b := ClassicalRegister(2, "b"))
    circuit.ry(1.2, [0, 1])
    circuit.measure([0, 1], a)
    with circuit.if_test((a, 1)) as otherwise:
        circuit.x(2)
    with otherwise, circuit.if_test((a[1], False)):
        circuit.h(3)
    with circuit.switch(a) as case:
        with case(0, 3):
            circuit.rx(0.9, 2)
        with case(case.DEFAULT):
            circuit.reset(2)
            circuit.ry(2.0, 3)
    circuit.measure([2, 3], b)
    return circuit


def loops():
    circuit = QuantumCircuit(3, 3)
    with circuit.for_loop([3, 1, 4, 2, 5]) as index:
        circuit.rx(index / 3, 0)
        circuit.measure(0, 0)
        with circuit.if_test((0, 1)):
            circuit.break_loop()
        circuit.ry(0.4, 1)
    with circuit.for_loop(range(3)):
        circuit.h(2)
        circuit.measure(2, 2)
        with circuit.if_test((2, 1)):
            circuit.continue_loop()
        circuit.ry(0.3, 1)
    with circuit.while_loop((2, 1)):
        circuit.ry(0.5, 1)
        circuit.h(2)
        circuit.measure(2, 2)
    circuit.measure(1, 1)
    return circuit


def expressions():
    circuit = QuantumCircuit(QuantumRegister(5), a := ClassicalRegister(3, "a"), b := ClassicalRegister(2, "b"))
    circuit.h([0, 1, 2])
    circuit.measure([0, 1, 2], a)
    with circuit.if_test(expr.logic_or(expr.less(expr.bit_xor(a, 5), 3), expr.logic_and(a[0], expr.logic_not(a[2])))):
        circuit.x(3)
    with circuit.if_test(expr.equal(expr.bit_and(expr.bit_not(a), 6), 2)):
        circuit.x(4)
    circuit.measure([3, 4], b)
    return circuit


@pytest.mark.parametrize("make", [branches, loops, expressions])
def test_control_flow_agrees_with_aer(make):
    expected = counts_of(make(), AerSimulator(method="statevector"))
    assert_same_distribution(counts_of(make()), expected)
    assert_same_distribution(counts_of(transpile(make(), Backend())), expected)


def test_a_body_has_bits_of_its_own():
    body = QuantumCircuit(1, 1)
    with body.if_test((0, 1)):
        body.x(0)
    circuit = QuantumCircuit(2, 3)
    circuit.x(0)
    circuit.measure(0, 1)
    circuit.if_test((0, 0), body, [1], [1])
    circuit.measure(1, 2)
    assert counts_of(circuit, shots=3) == {"110": 3}


def test_variables_stores_and_boxes():
    circuit = QuantumCircuit(QuantumRegister(1), out := ClassicalRegister(4, "out"), flags := ClassicalRegister(3, "f"))
    total = circuit.add_var("total", expr.lift(3, types.Uint(4)))
    with circuit.for_loop(range(2, 5), expr.Var.new("step", types.Uint(4))) as step:
        circuit.store(out, expr.add(out, step))
    with circuit.box():
        twice = circuit.add_var("twice", expr.shift_left(out, 1))  # 18 wraps to 2
        circuit.store(total, expr.add(total, twice))
    circuit.store(expr.index(total, 1), True)
    circuit.store(out, expr.sub(expr.mul(total, 2), expr.div(total, 2)))
    circuit.store(flags[0], expr.greater(expr.div(expr.cast(total, types.Float()), 2.0), 3.25))
    circuit.store(expr.index(flags, 2), expr.index(expr.bit_not(total), 3))
    with circuit.if_test((flags, 9)):
        circuit.x(0)
    circuit.measure(0, flags[1])
    with pytest.warns(kronket.KronketWarning, match="cannot hold 9"):
        assert counts_of(circuit, shots=3) == {"101 1011": 3}


def saving(measures):
    circuit = library.efficient_su2(3, reps=1).assign_parameters(np.linspace(0.2, 2, 12))
    circuit.add_register(ClassicalRegister(1))
    if measures:
        circuit.measure(1, 0)
    observable = SparsePauliOp(["XZ", "YI"], [0.5, 2])
    circuit.save_expectation_value(observable, [1, 2])
    circuit.save_expectation_value_variance(observable, [2, 0])
    circuit.save_probabilities([2, 0])
    circuit.save_density_matrix([1, 0])
    circuit.save_amplitudes_squared([1, 6])
    circuit.h(0)
    circuit.save_probabilities_dict([0], label="late")
    return circuit


def test_saved_data_is_that_of_aer():
    circuit = saving(measures=False)
    circuit.save_amplitudes([5, 2])
    circuit.save_statevector_dict(label="sparse")
    circuit.save_state()
    ours, theirs = (backend.run(circuit).result().data() for backend in (Backend(), AerSimulator(method="statevector")))
    assert ours.keys() == theirs.keys()
    for label, value in theirs.items():
        if isinstance(value, dict):
            assert ours[label] == pytest.approx(value, abs=1e-12)
        else:
            np.testing.assert_allclose(ours[label], value, atol=1e-12, err_msg=label)
    circuit = library.quantum_volume(3, seed=1)
    circuit.save_unitary()
    ours, theirs = (kind(method="unitary").run(circuit).result().get_unitary() for kind in (Backend, AerSimulator))
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_mean_after_a_measurement_is_over_its_outcomes():
    ours = Backend().run(saving(measures=True)).result().data()
    theirs = AerSimulator().run(saving(measures=True), shots=4000, seed_simulator=1).result().data()
    for label in ("expectation_value", "probabilities", "density_matrix", "amplitudes_squared"):
        np.testing.assert_allclose(ours[label], theirs[label], atol=0.04, err_msg=label)


def test_a_state_saved_after_a_measurement_is_that_of_the_last_shot():
    circuit = QuantumCircuit(3, 3)
    circuit.h(range(3))
    circuit.measure(range(3), range(3))
    circuit.save_statevector()
    for seed in range(8):
        result = Backend().run(circuit, shots=1 + seed % 2, memory=True, seed_simulator=seed).result()
        assert sum(result.get_counts().values()) == len(result.get_memory()) == 1 + seed % 2
        assert result.get_statevector().equiv(Statevector.from_label(result.get_memory()[-1]))


def test_options():
    circuit = QuantumCircuit(3)
    circuit.x(0)
    circuit.cx(0, 2)
    circuit.measure_all()
    backend = Backend(method="statevector", device="CPU", precision="single", shots=7, fusion_max_qubit=3)
    assert "CPU" in backend.available_devices()
    for same in (backend, copy.deepcopy(backend), pickle.loads(pickle.dumps(backend))):
        job = same.run(circuit)
        assert job.done()
        assert (job.result().get_counts(), job.result().results[0].metadata["precision"]) == ({"101": 7}, "single")
    line = Backend(basis_gates=["rz", "sx", "cz"], coupling_map=[[0, 1], [1, 2]])
    routed = transpile(circuit, line, initial_layout=[0, 1, 2])
    assert set(routed.count_ops()) == {"rz", "sx", "cz", "measure", "barrier"}
    assert routed.count_ops()["cz"] > 1
    assert counts_of(routed, line, shots=2) == {"101": 2}


def test_every_option_of_aer_is_taken_and_its_attributes_exist():
    backend = Backend(**AerSimulator().options, coupling_map=[[0, 1]])
    backend.set_option("max_memory_mb", 5)
    assert backend.options.max_memory_mb == 5
    assert (backend.num_qubits, backend.configuration().to_dict()["coupling_map"]) == (2, [[0, 1]])
    assert "cx" in Backend().configuration().basis_gates
    assert Backend().num_qubits > 100
    result = backend.run(QuantumCircuit(1).measure_all(inplace=False), shots=1e2).result()
    assert result.get_counts() == {"0": 100}
    assert 0 < result.results[0].time_taken <= result.time_taken


def input_variable(circuit):
    circuit.store(circuit.clbits[0], circuit.add_input("flag", types.Bool()))


def save_in_a_loop(circuit):
    with circuit.for_loop(range(2)):
        circuit.save_probabilities([0])


@pytest.mark.parametrize(
    ("build", "options", "words"),
    [
        (input_variable, {}, "'flag' is an input"),
        (save_in_a_loop, {}, "'save_probabilities' is inside control flow"),
        (lambda circuit: circuit.save_stabilizer(), {}, "save_stabilizer"),
        (lambda circuit: circuit.save_statevector(), {"method": "density_matrix"}, "needs a state vector"),
        (lambda circuit: (circuit.reset(0), circuit.set_unitary(np.eye(2))), {}, "follow only gates"),
        (lambda circuit: (circuit.reset(0), circuit.save_unitary()), {}, "cannot come after"),
        (lambda circuit: circuit.rx(Parameter("theta"), 0), {}, "parameter 'theta'"),
        (lambda circuit: circuit.rx(np.nan, 0), {}, "angle of the circuit is nan"),
        (lambda circuit: None, {"basis_gates": ["cnot"]}, "cnot"),
        (lambda circuit: None, {"method": "tensor_network"}, "no method 'tensor_network'"),
        (lambda circuit: (circuit.measure(0, 0), circuit.save_superop()), {}, "after a measurement"),
        (lambda circuit: None, {"shot": 5}, "no option 'shot'"),
        (lambda circuit: None, {"shots": 2.5}, "whole number"),
        (lambda circuit: None, {"noise_model": kronket.NoiseModel()}, "qiskit_aer.noise.NoiseModel"),
    ],
)
def test_what_is_not_supported_is_named(build, options, words):
    build(circuit := QuantumCircuit(1, 1))
    with pytest.raises(kronket.InputError, match=words):
        Backend().run(circuit, **options)


def test_a_complex_value_of_a_parameter_is_refused():
    circuit = QuantumCircuit(1)
    circuit.rx(theta := Parameter("theta"), 0)
    circuit.measure_all()
    assert Backend().run(circuit, [{theta: np.array([np.pi + 0j])}], shots=5).result().get_counts() == {"1": 5}
    with pytest.raises(kronket.InputError, match="'theta' must be real"):
        Backend().run(circuit, [{theta: np.array([1, 1 + 1j])}])


def test_a_measurement_of_several_qubits_and_the_metadata_that_aer_has():
    circuit = QuantumCircuit(4, 2)
    circuit.x(3)
    circuit.append(Instruction("measure", 2, 2, []), [3, 1], [1, 0])
    result = Backend.from_backend(Backend(), device="CPU").run(circuit, shots=5).result()
    assert result.get_counts() == {"10": 5}
    assert {"device": "CPU", "num_qubits": 2, "num_clbits": 2}.items() <= result.results[0].metadata.items()
