"""The builder from Python, and its values as Python's values."""

import copy
import pickle

import numpy as np
import pytest

import kronket
from kronket import Channel, Circuit, Classical, Gate, NoiseModel, Parameter, PauliSum, library

SIMULATOR = kronket.Simulator("cpu")


def steered(angle):
    circuit = Circuit(2, 2).ry(angle * Parameter("t"), range(2)).unitary(np.eye(2), [0]).measure(0, 0)
    return circuit.when(Classical.bit(0), lambda then: then.x(1))


# Each makes equal values from equal numbers, and the text is in the repr of the one made from 0.5.
MAKERS = [
    (lambda x: np.sin(Parameter("t")) * x, "sin(t) * 0.5"),
    (lambda x: Parameter(f"t{x}"), "kronket.Parameter('t0.5')"),
    (lambda x: Gate("rx", [x]).controlled(), "ctrl @ rx(0.5)"),
    (lambda x: Circuit(1).p(x, 0).to_gate("mine"), "mine"),
    (Channel.amplitude_damping, "amplitude_damping(0.5)"),
    (lambda x: NoiseModel().add(Channel.depolarizing(x), ["h"]), "depolarizing(0.5) after h"),
    (lambda x: x * PauliSum.parse("ZX"), "0.5 X0 Z1"),
    (lambda x: kronket.Limits(nesting=int(100 * x)), "nesting=50"),
    (steered, "num_qubits=2"),
    (lambda x: Circuit(1, 1).when([0], 1, lambda then: then.rz(x, 0)).instructions[0], "{ rz(0.5) 0 }"),
]


@pytest.mark.parametrize(("make", "text"), MAKERS)
def test_values_pickle_copy_compare_and_describe_themselves(make, text):
    value = make(0.5)
    assert text in repr(value)
    assert value != make(0.25)
    assert value != "another type"
    for twin in (make(0.5), copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value))):
        assert type(twin) is type(value)
        assert twin == value
        if not isinstance(value, Circuit | NoiseModel | PauliSum):
            assert hash(twin) == hash(value)


def test_a_circuit_has_a_length_and_iterates():
    circuit = steered(2)
    assert [step.name for step in circuit] == ["ry", "ry", "unitary", "measure", "when"]
    assert circuit.instructions[1].qubits == [1]
    assert circuit.instructions[1].gate.parameters == [2 * Parameter("t")]
    assert circuit.instructions[4].body[0].gate == Gate("x")
    twin = copy.copy(circuit)
    assert (len(circuit.reset([0, 1])), len(twin)) == (7, 5)
    assert "┤M→c[0]├" in str(circuit)


def test_gates_take_registers_and_numpy_integers():
    circuit = Circuit()
    q = circuit.add_qubits("q", 4)
    theta = kronket.parameter_vector("theta", 2)
    circuit.add_parameters(theta).x(np.arange(2)).x(np.int64(2)).mcx(q[:3], 3).mcrx(theta[1], [3], 0)
    assert circuit.parameters == ["theta[0]", "theta[1]"]
    assert SIMULATOR.run(circuit, shots=5, parameters={"theta[0]": 0, "theta[1]": np.pi}).counts == {"1110": 5}


def test_classical_control():
    circuit = Circuit(1, 1)
    wide = circuit.add_bits("wide", 70)
    total = circuit.add_variable("total", 0)
    circuit.x(0).measure(0, 0).assign(Classical.bits(wide), 2**69)
    circuit.for_each([2, 3], lambda turn, value: turn.assign(total, total + np.int64(2) * value * Classical.bit(0)))
    circuit.repeat(2, lambda turn: turn.assign(total, 1 + total))
    forever = Classical(True)
    circuit.repeat_while(forever, lambda turn: turn.assign(total, total - 1).when(total < 10.5, Circuit.break_loop))
    for add_condition in (circuit.when, circuit.repeat_while):
        with pytest.raises(TypeError):
            add_condition(wide[0] == 1, lambda body: body.x(0))  # That compares a bit's index.
    is_right = (Classical.bits(wide) == 2**69).logical_and(total.is_in([-1, 10]))
    circuit.when(pickle.loads(pickle.dumps(is_right)), lambda then: then.assign(Classical.bits(wide), total))
    counts = SIMULATOR.run(circuit, shots=3).counts
    assert kronket.to_integers(counts) == {21: 3}
    assert kronket.marginal(counts, wide[:4]) == {"1010": 3}
    with pytest.raises(TypeError, match="logical_and"):
        bool(is_right)
    with pytest.raises(kronket.InputError, match="bit 71"):
        kronket.marginal(counts, [71])


def test_pauli_sums_and_the_library():
    x, z = PauliSum.parse("X0"), PauliSum.parse("Z0")
    assert np.float64(2) * (x + z) * sum([x, z]) / 4 - 1 == PauliSum()
    with pytest.raises(kronket.InputError, match="Hermitian"):
        x * z
    circuit = library.prepare_state([0.6, 0.8j]).append(library.time_evolution(1, 1 - x, np.pi / 2, order=2))
    np.testing.assert_allclose(SIMULATOR.simulate(circuit), x.matrix(1) @ [0.6, 0.8j], atol=1e-12)


def test_a_trace_shows_each_branch_and_passes_on_an_exception():
    circuit = Circuit(2, 1).h(0).cx(0, 1).measure(0, 0).barrier()
    seen = []
    SIMULATOR.trace(circuit, lambda point: seen.append((point, point.state.expectation("Z1"))), exact=True, shots=0)
    found = sorted((point.bits, round(z), round(point.probability, 9)) for point, z in seen if point.barrier == 0)
    assert found == [([False], 1, 0.5), ([True], -1, 0.5)]
    with pytest.raises(kronket.InputError, match="visited"):
        seen[0][0].state.to_numpy()
    with pytest.raises(ZeroDivisionError):
        SIMULATOR.trace(circuit, lambda point: 1 / 0)
