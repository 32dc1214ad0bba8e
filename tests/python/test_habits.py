"""What Python's and NumPy's users expect: values that pickle, and arguments as they hold them."""

import copy
import pickle
import re

import numpy as np
import pytest
from qiskit.quantum_info import SparseObservable, SparsePauliOp

import kronket
from kronket import Circuit, Gate, InputError, MethodLimits, Parameter, Simulator, _misuse, library, qasm

simulator = Simulator("cpu")
a, b = Parameter("a"), Parameter("b")
ansatz = Circuit(2).ry(a, 0).ry(b, 1)


def plain(value):
    """Everything public in a value, in a form that compares."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not type(value).__module__.startswith("kronket._core"):
        return value
    return {name: plain(getattr(value, name)) for name, kind in vars(type(value)).items() if isinstance(kind, property)}


def progress():
    reports = []
    simulator.run(library.ghz(2), progress=reports.append)
    return reports[-1]


WITH_OUTPUT = "output int n; qubit[2] q; bit a; bit b; h q; a = measure q[0]; b = measure q[1]; n = int(a) + 2;"
VALUES = {
    "counts={": lambda: simulator.run(qasm.parse(WITH_OUTPUT), memory=True, probabilities=True, density_matrix=True),
    "expectations=[": lambda: simulator.run(ansatz, parameters=[1, 2], observables="ZZ", gradient=True, amplitudes=[1]),
    "passed": lambda: simulator.validate(library.ghz(3), observables="XXX"),
    "depth=3": lambda: simulator.inspect(library.ghz(3)),
    "cpu": lambda: kronket.list_backends()[0],
    "100%": progress,
    "bond=7": lambda: MethodLimits(bond=7),
    "SVG": lambda: ansatz.draw_svg(),
    "threads=3": lambda: Simulator("cpu", precision="single", threads=3),
    "single precision": lambda: Simulator("cpu", precision="single").simulate(library.random(5, 3, 1)),
}


@pytest.mark.parametrize("words", VALUES)
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_value_describes_itself_and_is_duplicated_whole(words, duplicate):
    value = VALUES[words]()
    twin = duplicate(value)
    assert words in repr(value)
    assert twin is not value
    assert (repr(twin), plain(twin)) == (repr(value), plain(value))
    if isinstance(value, kronket.State):
        np.testing.assert_allclose(twin, value, atol=1e-7)
    if isinstance(value, kronket.Result):
        assert twin._repr_svg_() == value._repr_svg_()


def test_parameters_come_by_name_by_parameter_or_in_order():
    expected = [pytest.approx(np.cos(0.5) * np.cos(2))]
    for given in ({"a": 0.5, "b": 2}, {a: np.float32(0.5), "b": np.int64(2)}, [0.5, 2], np.array([0.5, 2])):
        assert simulator.run(ansatz, parameters=given, observables="ZZ").expectations == expected
        assert [simulator.simulate(ansatz, parameters=given).expectation("ZZ")] == expected
        assert simulator.sweep(ansatz, [given], observables="ZZ")[0].expectations == expected
    assert ansatz.bind({b: 1}).parameters == ["a"]
    rows = np.linspace(0, 1, 6)
    found = simulator.sweep(ansatz, rows.reshape(3, 2), observables="IZ")
    assert [row.expectations[0] for row in found] == pytest.approx(np.cos(rows[::2]))
    found = simulator.sweep(Circuit(1).rx(a, 0), rows, observables="Z")
    assert [row.expectations[0] for row in found] == pytest.approx(np.cos(rows))
    with pytest.raises(InputError, match=r"rows\[0\] has 3 values, but the circuit has 2 parameters"):
        simulator.sweep(ansatz, rows.reshape(2, 3))


def test_integers_may_be_numpys_and_shots_a_whole_float():
    circuit = Circuit(np.int64(2)).x(np.uint8(1)).apply(Gate("cx"), np.array([1, 0]))
    result = simulator.run(circuit, shots=np.int32(5), seed=np.uint64(3), amplitudes=np.arange(4))
    assert (result.counts, result.seed, result.amplitudes[3]) == ({"11": 5}, 3, 1)
    assert simulator.run(circuit, shots=1e3).counts == {"11": 1000}
    with pytest.raises(InputError, match="shots must be a whole number"):
        simulator.run(circuit, shots=2.5)


def test_a_list_of_circuits_gives_a_list_of_results():
    circuits = [library.ghz(2), library.ghz(3)]
    results = simulator.run(circuits, seed=5)
    assert [each.counts for each in results] == [simulator.run(circuits[i], seed=5 + i).counts for i in (0, 1)]


def test_an_observable_may_be_qiskits():
    operator = SparsePauliOp(["ZI", "IX", "II", "YY", "YY"], [2, 3, 0.5, 1j, -1j])
    expected = pytest.approx(2 * np.cos(2) + 3 * np.sin(1) + 0.5)
    assert simulator.run(ansatz, parameters=[1, 2], observables=operator).expectations == [expected]
    assert simulator.run(ansatz, parameters=[1, 2], observables=["ZZ", operator]).expectations[1] == expected
    assert simulator.simulate(Circuit(2).x(1)).expectation(SparseObservable("10")) == pytest.approx(1)
    with pytest.raises(InputError, match="Hermitian"):
        simulator.run(Circuit(1), observables=SparsePauliOp("X", 1j))
    with pytest.raises(InputError, match="3"):
        simulator.run(Circuit(3), observables=operator)


@pytest.mark.parametrize(
    ("call", "sentence"),
    [
        (lambda: Circuit(2).cx(0, 0.5), "Circuit.cx(): 'target' must be an integer, not 0.5"),
        (lambda: Circuit("2"), "Circuit(): 'num_qubits' must be an integer, not '2'"),
        (lambda: Circuit(2).cx(0), "Circuit.cx(): missing a required argument: 'target'"),
        (lambda: simulator.run(ansatz, 100), "Simulator.run(): too many positional arguments; it takes 1"),
        (lambda: simulator.run(ansatz, shot=1), "Simulator.run(): got an unexpected keyword argument 'shot'"),
        (lambda: simulator.run(ansatz, seed=-1), "Simulator.run(): 'seed' is out of range: -1"),
        (lambda: simulator.run("h q;"), "Simulator.run(): 'circuit' must be a Circuit, not 'h q;'"),
        (lambda: simulator.run([ansatz], memory=1), "Simulator.run(): 'memory' must be a bool, not 1"),
        (lambda: ansatz.bind({"a": "x"}), "'parameters' must be a dict of real numbers by name, not {'a': 'x'}"),
        (lambda: library.ghz(ansatz), "ghz(): 'num_qubits' must be an integer, not this Circuit"),
    ],
)
def test_a_wrong_argument_gets_one_sentence(call, sentence):
    with pytest.raises(TypeError) as raised:
        call()
    assert str(raised.value).endswith(sentence)


def test_every_function_can_explain_itself():
    for _, _, function in _misuse.functions_of(kronket._core):
        assert re.search("keyword argument 'absent'|missing a required", _misuse.explain(function, (), {"absent": 1}))
        for text, _ in _misuse.overloads_of(function):
            for parameter in _misuse._parse(text).parameters.values():
                if not _misuse._fits(..., parameter.annotation):
                    assert re.fullmatch(r"an? [\w ,]+", _misuse._describe(parameter.annotation)), text


def test_shots_come_as_an_array():
    circuit = Circuit(3, 2).h(0).x(2).measure([0, 1], [0, 1])
    circuit.measure(2, circuit.add_bits("last", 1)[0])
    listed = simulator.run(circuit, shots=50, seed=1, memory=True).memory
    samples = simulator.run(circuit, shots=50, seed=1).samples
    assert samples.dtype == np.uint8
    assert samples.tolist() == [[int(key[-1]), 0, 1] for key in listed]
    assert simulator.simulate(Circuit(2).x(1)).samples(3).tolist() == [[0, 1]] * 3
    assert simulator.run(circuit, shots=0).samples.size == 0


@pytest.mark.parametrize("kind", [complex, np.complex64, np.complex128, np.array])
@pytest.mark.parametrize(
    "use",
    [
        lambda x: Circuit(1).rx(x, 0),
        lambda x: (a * x).value({a: 1}),
        lambda x: kronket.PauliSum().add(x, "Z", [0]),
        lambda x: kronket.Channel.depolarizing(x),
        lambda x: simulator.run(ansatz, parameters={a: x, b: 0}, observables="Z0").expectations,
        lambda x: simulator.sweep(ansatz, np.array([[x, 0]]), observables="Z0")[0].expectations,
        lambda x: simulator.evaluate(ansatz, np.array([[x, 0]], object), "Z0").expectations.tolist(),
    ],
)
def test_an_imaginary_part_is_never_dropped(kind, use):
    assert use(kind(0.5 + 0j)) == use(0.5)
    with pytest.raises((TypeError, InputError), match="real|complex"):
        use(kind(0.5 + 0.25j))
