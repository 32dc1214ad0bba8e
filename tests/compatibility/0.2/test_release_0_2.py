"""A program written against the Python package of release 0.2. Nothing in this folder may change."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import kronket
from kronket import Channel, Circuit, Classical, MethodLimits, PauliSum, Simulator, library

STORED = Path(__file__).parent


def test_the_builder():
    circuit = Circuit(3, 1)
    tries = circuit.add_bits("tries", 2)
    count = Classical.bits(tries)
    again = Classical.bit(0).logical_not().logical_and(count < 3)
    circuit.repeat_while(again, lambda turn: turn.h(0).measure(0, 0).assign(count, count + 1))
    found = Simulator().run(pickle.loads(pickle.dumps(circuit)), probabilities=True).probabilities
    assert kronket.to_integers(kronket.marginal(found, tries)) == approx({1: 0.5, 2: 0.25, 3: 0.25})

    flips = Circuit(3).x([0, 1]).mcx([0, 1], 2)
    assert [instruction.qubits for instruction in flips] == [[0], [1], [0, 1, 2]]
    [result] = Simulator().run([Circuit(4).apply(flips.to_gate("flips"), [0, 1, 3])], shots=2)
    assert result.samples.tolist() == [[1, 1, 0, 1]] * 2


def test_batches():
    [time] = kronket.parameter_vector("t", 1)
    circuit = library.time_evolution(2, PauliSum.parse("X0") * PauliSum.parse("X1") / 2, time)
    values = np.array([[0.2], [0.4]])
    found = Simulator().evaluate(circuit, values, "Z0", gradient=True, weights=[[1], [3]], states=True)
    assert found.expectations == approx(np.cos(values))
    assert found.gradients == approx(-np.sin(values) * [[1], [3]])
    assert found.states[1] == approx([np.cos(0.2), 0, 0, -1j * np.sin(0.2)])


def test_states_and_methods():
    state = Simulator("cpu").simulate(library.prepare_state([0.8, 0.6j]), method="statevector")
    assert state.to_numpy(copy=False) == approx([0.8, 0.6j])
    assert np.from_dlpack(state) == approx([0.8, 0.6j])
    assert Simulator().run(Circuit(1).x(0), initial_state=state, amplitudes="all").amplitudes == approx([0.6j, 0.8])

    wide = Simulator().run(library.ghz(70), observables="Z0 Z69", method="mps", limits=MethodLimits(bond=2))
    assert (wide.method, wide.expectations) == ("mps", approx([1]))

    # The stored qubit 0 is 1 with the probability 0.32, and its coherence is -0.4 i.
    decay = Circuit(2).channel(Channel.amplitude_damping(0.75), [0])
    result = Simulator().run(decay, initial_state=np.load(STORED / "density.npy"), density_matrix=True)
    assert result.density_matrix[2:, 2:] == approx(np.array([[0.92, -0.2j], [0.2j, 0.08]]))


def test_outputs_and_warnings():
    circuit = kronket.qasm.load(STORED / "outputs_3.qasm")
    assert Simulator().run(circuit, shots=9, parameters=[0, 1]).outputs == [{"values": {"n": 6}, "count": 9}]
    with pytest.warns(kronket.KronketWarning):
        Simulator().run(Circuit(1).h(0), noise=kronket.NoiseModel().add(Channel.depolarizing(0.1), ["cx"]))


def test_qiskit():
    from qiskit.circuit import Parameter, QuantumCircuit

    from kronket.qiskit import Backend, Estimator, convert

    circuit = QuantumCircuit(1)
    circuit.ry(Parameter("a"), 0)
    assert convert(circuit).parameters == ["a"]
    assert Estimator().run([(circuit, "Z", [1.0])], gradient=True).result()[0].data.gradients == approx([-np.sin(1)])

    flipped = circuit.assign_parameters([np.pi]).measure_all(inplace=False)
    backend = Backend(method="matrix_product_state", matrix_product_state_max_bond_dimension=2)
    result = backend.run(flipped, shots=9).result()
    assert (result.get_counts(), result.results[0].metadata["fidelity"]) == ({"1": 9}, approx(1))


def test_pennylane():
    import pennylane as qml

    device = qml.device("kronket.qubit", wires=1, backend="cpu", precision="double", threads=1, method="auto", seed=1)

    @qml.qnode(device)
    def turned(angle):
        qml.RY(angle, 0)
        return qml.expval(qml.Z(0))

    assert qml.grad(turned)(qml.numpy.array(1.0)) == approx(-np.sin(1))


def test_cirq():
    import cirq

    import kronket.cirq

    a, b = cirq.LineQubit.range(2)
    simulator = kronket.cirq.Simulator(dtype=np.complex128, seed=1, backend="cpu", threads=1, method="auto")
    state = simulator.simulate(cirq.Circuit(cirq.Y(a), cirq.I(b))).final_state_vector
    assert state == approx([0, 0, 1j, 0])
