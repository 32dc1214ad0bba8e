"""The derivatives that PennyLane's gradient transforms lack or get wrong, against backpropagation on its devices."""

import jax
import numpy as np
import pennylane as qml
import pytest
from pennylane import numpy as pnp

jax.config.update("jax_enable_x64", True)

POINT = np.array([0.4, -0.9])


class Autograd:
    array = staticmethod(pnp.array)
    gradient = staticmethod(qml.jacobian)


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.array = self.torch.tensor

    def gradient(self, function):
        return lambda x: self.torch.autograd.functional.jacobian(function, x, create_graph=x.requires_grad)


class Jax:
    array = staticmethod(jax.numpy.array)
    gradient = staticmethod(jax.jacobian)


@pytest.fixture(params=[Autograd, Torch, Jax])
def framework(request):
    return request.param()


def node_of(circuit, device="kronket.qubit", **options):
    return qml.QNode(circuit, qml.device(device, wires=2), **options)


def derivative(framework, function, order, point=POINT):
    for _ in range(order):
        function = framework.gradient(function)
    return np.array(qml.math.unwrap([function(framework.array(point))])[0])


def expected_of(circuit, loss, order, device="default.qubit"):
    return derivative(Autograd(), loss(node_of(circuit, device)), order)


def entangle(x):
    qml.RX(x[..., 0], 0)
    qml.RY(0.7, 1)
    qml.CRY(x[..., 1] * x[..., 0], [0, 1])


def pure(x):
    entangle(x)
    return qml.var(qml.Z(1) + qml.Y(0)), qml.probs(1)


def noisy(x):
    entangle(x)
    qml.AmplitudeDamping(0.2, 1)
    return qml.expval(qml.Z(1)), qml.probs(1)


def entropy(x):
    entangle(x)
    return qml.vn_entropy(0), qml.probs(1)


def of_pair(node):
    def loss(x):
        number, probabilities = node(x)
        return number**2 * x[0] + probabilities[1] ** 3

    return loss


@pytest.mark.parametrize(
    ("circuit", "reference"), [(pure, "default.qubit"), (noisy, "default.mixed")], ids=["adjoint", "shift"]
)
def test_a_hessian_needs_no_option(framework, circuit, reference):
    found = derivative(framework, of_pair(node_of(circuit)), 2)
    np.testing.assert_allclose(found, expected_of(circuit, of_pair, 2, reference), atol=1e-10)


def test_a_hessian_by_finite_differences():
    loss = of_pair(node_of(entropy, "default.qubit"))
    rows = [qml.grad(loss)(pnp.array(POINT + h)) - qml.grad(loss)(pnp.array(POINT - h)) for h in 1e-5 * np.eye(2)]
    np.testing.assert_allclose(derivative(Autograd(), of_pair(node_of(entropy)), 2), np.array(rows) / 2e-5, atol=1e-7)


def cosine(x):
    qml.RX(x, 0)
    return qml.expval(qml.Z(0))


@pytest.mark.parametrize("max_diff", [1, 2])
def test_where_a_cotangent_or_a_tangent_is_zero(framework, max_diff):
    node = node_of(cosine, max_diff=max_diff)
    at_minimum = derivative(framework, lambda x: (node(x) - np.cos(0.4)) ** 2, 2, np.array(0.4))
    assert at_minimum == pytest.approx(2 * np.sin(0.4) ** 2)
    assert derivative(framework, lambda x: node(x**2 + 1), 2, np.array(0.0)) == pytest.approx(-2 * np.sin(1))


def test_a_third_derivative(framework):
    assert derivative(framework, node_of(cosine), 3, np.array(0.4)) == pytest.approx(np.sin(0.4))


def test_a_mixed_derivative_by_what_is_outside_the_circuit():
    def slope(scale):
        return qml.grad(lambda x: scale * node_of(cosine)(x))(pnp.array(0.4))

    assert qml.grad(slope)(pnp.array(2.0)) == pytest.approx(-np.sin(0.4))


def test_a_hessian_with_shots():
    node = qml.set_shots(qml.QNode(cosine, qml.device("kronket.qubit", seed=1)), (10**5, 10**5))
    assert derivative(Autograd(), lambda x: node(x)[1], 2, np.array(0.4)) == pytest.approx(-np.cos(0.4), abs=0.02)


def test_hessians_around_and_inside_jit():
    for hessian in (jax.jit(jax.hessian(node_of(cosine))), jax.hessian(jax.jit(node_of(cosine, max_diff=2)))):
        assert hessian(0.4) == pytest.approx(-np.cos(0.4))


def test_vmap_needs_no_jit():
    mapped = node_of(cosine)
    for expected in (np.cos(POINT), -np.sin(POINT), -np.cos(POINT)):
        np.testing.assert_allclose(jax.vmap(mapped)(jax.numpy.array(POINT)), expected, atol=1e-12)
        mapped = jax.grad(mapped)


@pytest.mark.parametrize(
    ("circuit", "reference", "order"),
    [(pure, "default.qubit", 2), (noisy, "default.mixed", 1)],
    ids=["adjoint", "shift"],
)
def test_derivatives_by_broadcast_angles(framework, circuit, reference, order):
    def of_rows(node):
        return lambda x: qml.math.sum(node(qml.math.stack([x, x**2, 2 * x]))[1] ** 3)

    found = derivative(framework, of_rows(node_of(circuit)), order)
    np.testing.assert_allclose(found, expected_of(circuit, of_rows, order, reference), atol=1e-10)


@pytest.mark.parametrize("measure", [qml.state, lambda: qml.density_matrix(0)], ids=["state", "density matrix"])
@pytest.mark.parametrize("order", [1, 2])
def test_a_real_loss_of_a_complex_result_has_real_derivatives(framework, measure, order):
    def circuit(x):
        entangle(x)
        qml.SingleExcitationPlus(x[0], [0, 1])
        return measure()

    def of_entries(node):
        return lambda x: sum(qml.math.abs(entry + j - 0.3j) ** 3 for j, entry in enumerate(node(x).reshape(-1)))

    found = derivative(framework, of_entries(node_of(circuit)), order)
    assert found.dtype == np.float64
    np.testing.assert_allclose(found, expected_of(circuit, of_entries, order), atol=1e-10)


def test_special_unitary_has_only_a_first_derivative_in_pytorch():
    def circuit(x):
        qml.SpecialUnitary(x, 0)
        return qml.expval(qml.Z(0))

    point = np.array([0.2, 0, 0])
    np.testing.assert_allclose(derivative(Torch(), node_of(circuit), 1, point), [-2 * np.sin(0.4), 0, 0], atol=1e-10)
    with pytest.raises(qml.exceptions.DeviceError, match="only a first derivative"):
        derivative(Torch(), node_of(circuit), 2, point)


def postselected(x):
    entangle(x)
    qml.RY(x[0], 0)  # It has no path to the observable.
    qml.measure(0, postselect=1)
    return qml.expval(qml.Z(1))


def noisy_variance(x):
    entangle(x)
    qml.BitFlip(0.2, 1)
    return qml.var(qml.Z(1) + qml.X(0))


def noisy_purity(x):
    entangle(x)
    qml.BitFlip(0.2, 1)
    return qml.purity(0)


def damped(x):
    entangle(x)
    qml.AmplitudeDamping(x[0], 0)
    return qml.expval(qml.Z(0))


REFERENCES = {postselected: "default.qubit", noisy_variance: "default.mixed", noisy_purity: "default.mixed"}


@pytest.mark.parametrize("circuit", [postselected, noisy_variance])
def test_the_blind_spots_of_pennylanes_transforms(framework, circuit):
    expected = derivative(Autograd(), node_of(circuit, REFERENCES[circuit]), 1)
    np.testing.assert_allclose(derivative(framework, node_of(circuit), 1), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("circuit", "cause"),
    [(postselected, "post-selection"), (noisy_variance, "variance of a Sum"), (damped, "AmplitudeDamping")],
)
def test_a_blind_spot_beside_samples_is_refused(circuit, cause):
    node = qml.set_shots(node_of(lambda x: (circuit(x), qml.sample(wires=0))), 1000)
    assert node(pnp.array(POINT))[0] == pytest.approx(node_of(circuit)(POINT), abs=0.4)
    with pytest.raises(qml.exceptions.DeviceError, match=cause):
        derivative(Autograd(), lambda x: node(x)[0], 1)


def test_a_derivative_by_a_channels_parameter_does_not_magnify_errors():
    expected = derivative(Autograd(), node_of(damped, "default.mixed"), 1)
    single = qml.QNode(damped, qml.device("kronket.qubit", precision="single"))
    np.testing.assert_allclose(derivative(Autograd(), single, 1), expected, atol=1e-4)
    with pytest.raises(qml.exceptions.DeviceError, match="parameter of AmplitudeDamping"):
        derivative(Autograd(), qml.set_shots(node_of(damped), 10), 1)


@pytest.mark.parametrize("first", [pure, noisy])
def test_each_tape_of_a_call_has_its_own_method(framework, first):
    def total(x):
        tapes = [qml.tape.make_qscript(circuit)(x) for circuit in (first, *REFERENCES)]
        return sum(qml.execute(tapes, qml.device("kronket.qubit"), diff_method="best")[1:])

    expected = sum(derivative(Autograd(), node_of(*pair), 1) for pair in REFERENCES.items())
    np.testing.assert_allclose(derivative(framework, total, 1), expected, atol=1e-9)


def test_samples_in_the_first_tape_leave_the_others_their_hessians():
    def second(x):
        tapes = [qml.tape.QuantumScript([], [qml.sample(wires=0)], shots=3), qml.tape.make_qscript(cosine)(x)]
        return qml.execute(tapes, qml.device("kronket.qubit"), diff_method="best")[1]

    assert derivative(Autograd(), second, 2, np.array(0.4)) == pytest.approx(-np.cos(0.4))


@pytest.mark.parametrize("order", [1, 2])
def test_a_noise_model_on_the_device(order):
    found, expected = (
        derivative(Autograd(), of_pair(qml.QNode(pure, qml.noise.insert(device, qml.AmplitudeDamping, 0.1))), order)
        for device in (qml.device("kronket.qubit"), qml.device("default.mixed"))
    )
    np.testing.assert_allclose(found, expected, atol=1e-10)
