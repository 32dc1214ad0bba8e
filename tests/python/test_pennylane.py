"""kronket.qubit against default.qubit and default.mixed."""

import itertools

import jax
import numpy as np
import pennylane as qml
import pytest
from pennylane import numpy as pnp
from sampling import assert_same_distribution
from scipy.stats import unitary_group

jax.config.update("jax_enable_x64", True)

WIRES = ["a", 3, "c", 0, "e"]
ANGLED = [qml.RX, qml.RY, qml.RZ, qml.PhaseShift, qml.U1, qml.U2, qml.U3, qml.Rot, qml.CRX, qml.CRY, qml.CRZ, qml.CRot,
          qml.ControlledPhaseShift, qml.CPhaseShift10, qml.IsingXX, qml.IsingYY, qml.IsingZZ, qml.IsingXY, qml.PSWAP,
          qml.SingleExcitation, qml.SingleExcitationPlus, qml.DoubleExcitation, qml.OrbitalRotation]  # fmt: skip
FIXED = [qml.X, qml.Y, qml.Z, qml.H, qml.S, qml.T, qml.SX, qml.CNOT, qml.CY, qml.CZ, qml.CH, qml.SWAP, qml.ISWAP,
         qml.SISWAP, qml.ECR, qml.Toffoli, qml.CSWAP, qml.CCZ]  # fmt: skip
HERMITIAN = np.array([[1, 2 - 1j, 0, 1j], [2 + 1j, 0, 3, 0], [0, 3, -2, 1], [-1j, 0, 1, 0.5]])


def random_gates(seed, angles):
    """Every kind of gate once, with parameters picked from `angles`."""
    random = np.random.default_rng(seed)

    def wires(count):
        return [WIRES[j] for j in random.permutation(5)[:count]]

    def angle():
        return angles[random.integers(len(angles))]

    for wire in WIRES:
        qml.H(wires=[wire])
    kinds = ANGLED + FIXED
    for kind in (kinds[j] for j in random.permutation(len(kinds))):
        kind(*(angle() for _ in range(kind.num_params if kind in ANGLED else 0)), wires=wires(kind.num_wires))
    qml.PauliRot(angle(), "XIYZ", wires(4))
    qml.MultiRZ(angle(), wires(3))
    qml.GlobalPhase(angle())
    first, second, *rest = wires(5)
    qml.ctrl(qml.adjoint(qml.Rot(angle(), 0.2, angle(), [first])), rest, [1, 0, 0])
    qml.ctrl(qml.GlobalPhase(angle()), [first, second], [0, 1])
    qml.ControlledQubitUnitary(unitary_group.rvs(4, random_state=seed), wires(3))
    qml.QubitUnitary(unitary_group.rvs(32, random_state=seed), wires(5))
    qml.pow(qml.T([first]), 0.3)
    qml.QFT(wires(5))


def both(function, *arguments, reference="default.qubit", wires=WIRES, through=lambda node: node, **options):
    nodes = (
        qml.QNode(function, qml.device("kronket.qubit", wires), **options),
        qml.QNode(function, qml.device(reference, wires)),
    )
    return [through(node)(*arguments) for node in nodes]


def assert_close(found, expected, tolerance=1e-10):
    if isinstance(expected, tuple):
        assert isinstance(found, tuple)
        for pair in zip(found, expected, strict=True):
            assert_close(*pair, tolerance)
    else:
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, atol=tolerance)


def differentiable_measurements():
    total = 0.5 * qml.X("a") @ qml.Y(0) - 2 * qml.Z(3) + qml.I("c")
    matrix = qml.Hermitian(HERMITIAN, [0, "a"])
    return (qml.expval(total), qml.var(total), qml.expval(qml.H("c") @ matrix), qml.var(matrix), qml.probs(["c", "a"]),
            qml.probs(op=qml.Y(3) @ qml.X("a")), qml.expval(qml.Projector([1, 0], [0, 3])), qml.probs())  # fmt: skip


def all_measurements():
    return (*differentiable_measurements(), qml.state(), qml.density_matrix([0, "a"]), qml.purity([3]),
            qml.vn_entropy(["c"]), qml.mutual_info(["a"], [0]), qml.probs(op=qml.H(0)))  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", [(9,), (9, 1), (9, 3)], ids=["plain", "one row", "broadcast"])
def test_random_circuits_agree_with_default_qubit(seed, shape):
    def circuit(angles):
        random_gates(seed, angles)
        return all_measurements()

    assert_close(*both(circuit, np.random.default_rng(seed).uniform(-7, 7, shape)))


@pytest.mark.parametrize("seed", range(2))
def test_noisy_circuits_agree_with_default_mixed(seed):
    def circuit(angles):
        qml.QubitDensityMatrix(np.array([[0.7, 0.2j], [-0.2j, 0.3]]), "c")
        random_gates(seed, angles)
        qml.AmplitudeDamping(0.2, "a")
        qml.DepolarizingChannel(0.1, 0)
        qml.PauliError("XZ", 0.2, [3, "c"])
        qml.ThermalRelaxationError(0.1, 2, 1, 0.3, 3)
        qml.QubitChannel(list(unitary_group.rvs(8, random_state=seed)[:, :4].reshape(2, 4, 4)), [0, "c"])
        qml.CRX(angles[0], ["a", 0])
        return all_measurements()

    assert_close(*both(circuit, np.random.default_rng(seed).uniform(-7, 7, 9), reference="default.mixed"))


@pytest.mark.parametrize("labels", [[2, 0, 1], ["b", "a", 7], [1, 2, 4]], ids=str)
def test_a_device_without_wires_orders_them_as_default_qubit(labels):
    def circuit():
        qml.StatePrep(np.array([0.6, 0, 0.48j, 0.64]), labels[:2])
        qml.RX(0.4, labels[2])
        return qml.state(), qml.probs()

    assert_close(*both(circuit, wires=None))


@pytest.mark.parametrize("width", [3, 7])
def test_training_on_embedded_amplitudes(width):
    features = np.random.default_rng(1).normal(size=(2, 2**width))

    def circuit(weights):
        qml.AmplitudeEmbedding(features, range(width), normalize=True)
        qml.BasicEntanglerLayers(weights, range(width))
        return qml.expval(qml.Z(0) @ qml.X(1))

    weights = pnp.linspace(0, 1, width).reshape(1, -1)
    assert_close(*both(circuit, weights, wires=width))
    assert_close(*both(circuit, weights, wires=width, through=qml.jacobian))


def loss_of(node, library=qml.math):
    """A number that feels every entry of every result differently."""

    def loss(*arguments):
        flat = library.concatenate([each.reshape(-1) for each in map(qml.math.atleast_1d, node(*arguments))])
        return sum(flat[j] ** 2 * np.cos(j) for j in range(len(flat)))

    return loss


@pytest.mark.parametrize("shape", [(9,), (9, 2)], ids=["plain", "broadcast"])
def test_adjoint_gradients_agree_with_backpropagation(shape):
    def circuit(angles, shared):
        qml.RY(shared, "a")
        random_gates(4, angles)
        return differentiable_measurements()

    angles = pnp.array(np.random.default_rng(2).uniform(-3, 3, shape))
    assert_close(
        *both(circuit, angles, pnp.array(0.3), through=lambda node: qml.grad(loss_of(node)), diff_method="adjoint")
    )


def classifier(features, weights, scale):
    qml.AngleEmbedding(features, range(3))
    qml.StronglyEntanglingLayers(weights, range(3))
    return qml.expval(qml.s_prod(scale, qml.Z(0)) + qml.X(1)), qml.probs([2]), qml.var(qml.Y(1))


def arguments_of_classifier(rows=(4,)):
    random = np.random.default_rng(3)
    return [random.normal(size=(*rows, 3)), random.normal(size=(2, 3, 3)), np.array(0.7)]


def gradient_of_classifier(rows=(4,)):
    node = qml.QNode(classifier, qml.device("default.qubit"))
    return qml.grad(loss_of(node))(*map(pnp.array, arguments_of_classifier(rows)))


def test_a_broadcast_training_step_is_one_batch_each_way():
    device = qml.device("kronket.qubit")
    with qml.Tracker(device) as tracker:
        found = qml.grad(loss_of(qml.QNode(classifier, device)))(*map(pnp.array, arguments_of_classifier()))
    assert_close(found, gradient_of_classifier())
    assert (tracker.totals["simulations"], tracker.totals["vjps"]) == (1, 1)


def test_only_the_arrays_that_are_differentiated_by_count_as_trainable():
    def circuit(x, scale=None):
        qml.AmplitudeEmbedding(pnp.array([1, 0, 0, 2]), [0, 1], normalize=True)
        qml.SpecialUnitary(pnp.array([0.1, 0.2, 0.3]), 0)
        qml.RX(x, 1)
        return qml.var(qml.Hermitian(pnp.array(HERMITIAN) * (1 if scale is None else scale), [0, 1]))

    ours, theirs = both(circuit, wires=2, through=lambda node: lambda: node)
    assert_close(qml.grad(ours)(pnp.array(0.4)), (theirs(0.40001) - theirs(0.39999)) / 2e-5, 1e-7)
    with pytest.raises(qml.exceptions.DeviceError, match="Hermitian's parameter"):
        qml.grad(ours)(pnp.array(0.4), pnp.array(2.0))


def sparse_amplitudes(x):
    qml.AmplitudeEmbedding(
        x * np.array([1, 0, 2j, 0]) + (x - 0.5) * np.arange(4) + [0, 0, 0.5, 0], [1, 0], normalize=True
    )


def sparse_rows(x):
    qml.AmplitudeEmbedding((x - 0.5) * np.array([1, 2, 1j, -2]) + 2 * np.eye(4)[:2], [1, 0], normalize=True)


def diagonal_matrix(x):
    qml.prod(qml.T(0), qml.QubitUnitary(qml.RX.compute_matrix(x - 0.5), 0))


def inverted_controlled_matrix(x):
    qml.H(1)
    qml.adjoint(qml.ops.Controlled(qml.QubitUnitary(qml.RY.compute_matrix(x - 0.5) * pnp.exp(1j * x), 0), 1, [0]))


@pytest.mark.parametrize(
    ("start", "way"),
    [
        (sparse_rows, "adjoint"),
        *itertools.product(
            [sparse_amplitudes, diagonal_matrix, inverted_controlled_matrix], ["adjoint", "shift", "differences"]
        ),
    ],
)
def test_arrays_have_derivatives_where_their_decompositions_have_none(start, way):
    def circuit(x):
        start(x)
        qml.RX(0.8, 0)
        qml.RY(0.6, 1)
        qml.CRot(0.4, 1.1, 0.3, [0, 1])
        if way != "adjoint":
            qml.BitFlip(0.1, 1)
        return qml.purity([0]) if way == "differences" else qml.expval(qml.Y(0) @ qml.X(1) + qml.Z(0) + qml.X(0))

    ours, theirs = both(circuit, reference="default.mixed", wires=2, through=lambda node: lambda: node)
    slope = (theirs(0.50001) - theirs(0.49999)) / 2e-5
    assert np.abs(slope).min() > 1e-3
    assert_close(qml.jacobian(ours)(pnp.array(0.5)), slope, 1e-7)


@pytest.mark.parametrize("shots", [None, 10])
def test_a_trainable_matrix_on_two_wires_is_refused(shots):
    def circuit(x):
        qml.QubitUnitary(qml.IsingXX.compute_matrix(x), [0, 1])
        return qml.expval(qml.Z(0))

    assert_close(sampled(circuit, shots)(pnp.array(0.0)), 1.0)
    with pytest.raises(qml.exceptions.DeviceError, match="QubitUnitary on several wires"):
        qml.grad(sampled(circuit, shots))(pnp.array(0.0))


def test_the_variance_of_a_value_from_midway_has_a_derivative():
    def circuit(x):
        qml.RX(x, 0)
        return qml.var(qml.measure(0))

    assert_close(qml.grad(sampled(circuit, None))(pnp.array(0.4)), np.sin(0.8) / 4)


def test_whole_jacobians():
    gates = [qml.RX(0.3, 0), qml.CNOT([0, 1]), qml.RY(0.5, 1), qml.RZ(0.2, 0)]
    for measurements in ([qml.expval(qml.Z(1))], [qml.expval(qml.Z(1)), qml.expval(qml.X(1))]):
        for trainable in ([1], [0, 2]):
            tape = qml.tape.QuantumScript(gates, measurements, trainable_params=trainable)
            found, expected = (
                qml.device(name).execute_and_compute_derivatives(tape) for name in ("kronket.qubit", "default.qubit")
            )
            assert_close(found, expected)


@pytest.mark.parametrize("rows", [(), (4,)], ids=["plain", "broadcast"])
def test_pytorch_trains_through_it(rows):
    torch = pytest.importorskip("torch")
    arguments = [torch.tensor(each, requires_grad=True) for each in arguments_of_classifier(rows)]
    loss_of(qml.QNode(classifier, qml.device("kronket.qubit")))(*arguments).backward()
    assert_close(tuple(each.grad.numpy() for each in arguments), gradient_of_classifier(rows))


@pytest.mark.parametrize("rows", [(), (4,)], ids=["plain", "broadcast"])
@pytest.mark.parametrize("way", ["grad", "jit", "jacobian", "products"])
def test_jax_trains_through_it(rows, way):
    node = qml.QNode(classifier, qml.device("kronket.qubit"), device_vjp=way == "products")
    gradient = (jax.jacobian if way in ("jacobian", "products") else jax.grad)(loss_of(node), argnums=(0, 1, 2))
    found = (jax.jit(gradient) if way == "jit" else gradient)(*map(jax.numpy.array, arguments_of_classifier(rows)))
    assert_close(found, gradient_of_classifier(rows))


def steered(x, postselect=None):
    qml.RY(x, 0)
    qml.RX(1.1, 1)
    qml.CRY(0.8, [0, 2])
    first = qml.measure(0, reset=True)
    second = qml.measure(1, postselect=postselect)
    qml.cond(first + 2 * second == 2, qml.RY, qml.RX)(x, 2)
    qml.CNOT([2, 0])
    return first, second


@pytest.mark.parametrize("postselect", [None, 1])
@pytest.mark.parametrize("method", [None, "deferred"])
def test_mid_circuit_measurements_without_shots(postselect, method):
    def circuit(x):
        first, second = steered(x, postselect)
        return (qml.expval(qml.X(1) + qml.Y(2) @ qml.X(0)), qml.var(qml.Z(0)), qml.probs([2, 1]), qml.purity([2]),
                qml.expval(3 * first - second), qml.var(first), qml.probs(op=[second, first]))  # fmt: skip

    assert_close(*both(circuit, 0.9, wires=None, mcm_method=method))
    gradients = both(
        circuit, pnp.array(0.9), wires=None, mcm_method=method, through=lambda node: qml.grad(loss_of(node))
    )
    assert_close(*gradients, 1e-9)


def test_what_the_adjoint_method_lacks_is_differentiated_in_another_way():
    def noisy(x):
        qml.RX(x, 0)
        qml.AmplitudeDamping(0.3, 0)
        return qml.expval(qml.Z(0))

    def measured(x):
        steered(x)
        return qml.expval(qml.Z(2))

    x = pnp.array(0.4)
    assert_close(*both(noisy, x, reference="default.mixed", through=qml.grad))
    for method in ("best", "adjoint"):
        assert_close(*both(measured, x, wires=None, through=qml.grad, diff_method=method))
    assert_close(*both(measured, x, wires=None, through=lambda node: qml.grad(qml.grad(node)), max_diff=2))
    assert_close(qml.grad(sampled(measured, 10**5))(x), qml.grad(sampled(measured, None))(x), 0.08)

    def felt_only_through_a_bit(x):
        qml.RY(x, 0)
        qml.cond(qml.measure(0), qml.X)(1)
        return qml.expval(qml.Z(1))

    assert_close(qml.grad(sampled(felt_only_through_a_bit, None))(x), -np.sin(0.4))
    with pytest.raises(qml.exceptions.QuantumFunctionError, match="does not support adjoint"):
        both(noisy, x, diff_method="adjoint")


def sampled(function, shots, **options):
    return qml.set_shots(qml.QNode(function, qml.device("kronket.qubit", seed=1), **options), shots)


def test_shots_estimate_the_exact_values():
    def circuit(angles):
        random_gates(1, angles)
        qml.BitFlip(0.1, 0)
        return differentiable_measurements()

    angles = np.random.default_rng(1).uniform(-3, 3, (9, 2))
    assert_close(sampled(circuit, 200_000)(angles), sampled(circuit, None)(angles), 0.1)


def test_samples_counts_and_shot_vectors_have_default_qubits_form():
    def circuit(x):
        qml.RX(x, "b")
        qml.H("a")
        return (qml.sample(wires="b"), qml.sample(qml.X("a")), qml.counts(wires="b"), qml.expval(qml.X("a")),
                qml.counts(qml.Z("b"), all_outcomes=True), qml.var(qml.Z("b")), qml.probs("b"))  # fmt: skip

    for x in (np.pi, np.array([0, np.pi])):
        for shots in (1, 3, (2, 2, 5)):
            expected = qml.set_shots(qml.QNode(circuit, qml.device("default.qubit")), shots)(x)
            np.testing.assert_equal(sampled(circuit, shots)(x), expected)


def test_measurements_in_one_basis_share_their_shots_and_a_seed_repeats_them():
    def circuit():
        qml.H(0)
        qml.CNOT([0, 1])
        return qml.expval(qml.X(1)), qml.sample(wires=0), qml.sample(wires=1)

    _, first, second = sampled(circuit, 100)()
    assert 0 < first.sum() < 100
    assert (first == second).all()
    assert (first == sampled(circuit, 100)()[1]).all()


@pytest.mark.parametrize(("mode", "method"), [("hw-like", None), ("fill-shots", None), ("hw-like", "deferred")])
def test_mid_circuit_measurements_with_shots(mode, method):
    def circuit():
        first, second = steered(0.9, postselect=1)
        return qml.counts(wires=[0, 2]), qml.counts(first + second), qml.counts([second, first]), qml.sample(first)

    *histograms, samples = sampled(circuit, 4000, postselect_mode=mode, mcm_method=method)()
    assert len(samples) == (4000 if mode == "fill-shots" else pytest.approx(4000 * np.sin(0.55) ** 2, abs=140))
    node = qml.QNode(circuit, qml.device("default.qubit", seed=1), mcm_method="deferred", postselect_mode="fill-shots")
    for found, expected in zip(histograms, qml.set_shots(node, len(samples))()):
        assert_same_distribution(found, expected)


def test_a_wide_circuit_gets_another_method():
    def circuit():
        qml.H(0)
        for wire in range(99):
            qml.CNOT([wire, wire + 1])
        return qml.expval(qml.prod(*map(qml.X, range(100)))), qml.probs(range(0, 100, 20))

    for shots in (None, 10_000):
        assert_close(sampled(circuit, shots)(), (1, np.array([0.5, *[0] * 30, 0.5])), 0.03)


@pytest.mark.parametrize("shots", [None, 10])
@pytest.mark.parametrize(
    "measure",
    [
        lambda: qml.expval(qml.Z(0) + 0.5j * qml.X(1)),
        lambda: qml.var(qml.X(0) @ qml.Y(0)),
        lambda: qml.expval(1j * qml.H(0)),
        lambda: qml.expval(qml.H(0) @ qml.Hermitian(HERMITIAN, [0, 1])),
        lambda: qml.expval(qml.SparseHamiltonian(1j * qml.Z(0).sparse_matrix(range(7)), range(7))),
    ],
)
def test_an_observable_that_is_not_hermitian_is_refused(measure, shots):
    with pytest.raises(qml.exceptions.DeviceError, match="not Hermitian"):
        sampled(measure, shots)()


def test_a_hermitian_observable_may_have_parts_that_are_not():
    def circuit():
        qml.RX(0.4, 0)
        return tuple(qml.expval(1j * (each @ qml.Z(0)) - 1j * (qml.Z(0) @ each)) for each in (qml.X(0), qml.H(0)))

    assert_close(sampled(circuit, None)(), (-2 * np.sin(0.4), -(2**0.5) * np.sin(0.4)))


def test_a_complex_angle_is_refused():
    def circuit(x):
        qml.RX(x, 0)
        return qml.expval(qml.Z(0))

    assert_close(sampled(circuit, None)(0.4 + 0j), np.cos(0.4))
    for angle in (0.4 + 0.1j, np.array([0, 1j])):
        with pytest.raises(ValueError, match="RX must be real"):
            sampled(circuit, None)(angle)
