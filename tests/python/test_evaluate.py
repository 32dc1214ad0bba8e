"""Tables of parameters as arrays."""

import pickle

import numpy as np
import pytest

from kronket import Circuit, InputError, Parameter, Simulator

CIRCUIT = Circuit(2).ry(Parameter("a"), 0).ry(Parameter("b"), 1)
VALUES = np.random.default_rng(1).uniform(-3, 3, (5, 2))


def test_arrays_have_a_row_for_each_row():
    found = Simulator().evaluate(CIRCUIT, VALUES, ["Z0", "X1"], gradient=True, probabilities=True, states=True)
    a, b = VALUES.T
    assert np.allclose(found.expectations, np.stack([np.cos(a), np.sin(b)], 1))
    assert np.allclose(found.gradients, np.array([[-np.sin(a), 0 * a], [0 * b, np.cos(b)]]).transpose(2, 0, 1))
    assert np.allclose(found.states[:, 1], np.sin(a / 2) * np.cos(b / 2))
    assert np.allclose(found.probabilities, abs(found.states) ** 2)
    assert np.array_equal(pickle.loads(pickle.dumps(found)).gradients, found.gradients)


def test_weights_give_one_gradient_for_each_row():
    weights = np.arange(10).reshape(5, 2)
    whole = Simulator().evaluate(CIRCUIT, VALUES, ["Z0", "X1"], gradient=True)
    found = Simulator().evaluate(CIRCUIT, np.asfortranarray(VALUES), ["Z0", "X1"], gradient=True, weights=weights)
    assert np.allclose(found.gradients, np.einsum("ro,rop->rp", weights, whole.gradients))
    assert found.states is None


def test_tables_may_be_empty():
    assert Simulator().evaluate(CIRCUIT, np.empty((0, 2)), "Z0", gradient=True).gradients.shape == (0, 1, 2)
    assert Simulator().evaluate(Circuit(1).x(0), np.empty((3, 0)), "Z").expectations.tolist() == [[-1]] * 3


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([1, 2], r"shape \(rows, 2\)"),
        ([[1, 2, 3]], r"is \(1, 3\)"),
        ([[1, 2], [3, np.nan]], "row 1"),
        ([[1j, 2]], "real"),
    ],
)
def test_a_wrong_table_is_refused(values, words):
    with pytest.raises(InputError, match=words):
        Simulator().evaluate(CIRCUIT, values, ["Z0"])
