"""A state's amplitudes without a copy, through NumPy and DLPack."""

import gc

import numpy as np
import pytest

import kronket
from kronket import Circuit, InputError, Simulator, library

simulator = Simulator("cpu")


@pytest.mark.parametrize(("precision", "dtype"), [("single", np.complex64), ("double", np.complex128)])
def test_a_view_shares_the_states_memory_and_outlives_it(precision, dtype):
    state = Simulator("cpu", precision=precision).simulate(library.random(12, 6, 1))
    expected = state.to_numpy()
    view = state.to_numpy(copy=False)
    assert view.dtype == dtype
    assert not view.flags.writeable
    assert np.shares_memory(view, np.from_dlpack(state))
    assert np.shares_memory(view, np.asarray(state, copy=False))
    assert not np.shares_memory(view, np.from_dlpack(state, copy=True))
    state.apply(Circuit(12).x(0))
    np.testing.assert_allclose(state, expected.reshape(-1, 2)[:, ::-1].ravel(), atol=1e-7)
    del state
    gc.collect()
    np.testing.assert_allclose(view, expected, atol=1e-7)


def test_a_state_without_a_view_is_copied_unless_that_is_forbidden():
    state = simulator.simulate(Circuit(2).x(0), method="mps")
    assert state.to_numpy(copy=None).tolist() == np.from_dlpack(state).tolist() == [0, 1, 0, 0]
    with pytest.raises(InputError, match="needs a copy"):
        state.to_numpy(copy=False)
    with pytest.raises(BufferError, match="needs a copy"):
        np.from_dlpack(state, copy=False)


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("qubits", [2, 21])
def test_pytorch_views_a_state_on_the_gpu(precision, qubits):
    if not any(backend.devices for backend in kronket.list_backends() if backend.backend == "cuda"):
        pytest.skip("there is no CUDA device")
    torch = pytest.importorskip("torch")
    circuit = library.random(qubits, 6, 1).swap(0, qubits - 1).gphase(0.4)
    expected = simulator.simulate(circuit).to_numpy()
    state = Simulator("cuda", precision=precision).simulate(circuit)
    tensor = torch.from_dlpack(state)
    assert tensor.is_cuda
    assert tensor.dtype == {"single": torch.complex64, "double": torch.complex128}[precision]
    assert tensor.data_ptr() == torch.from_dlpack(state).data_ptr()
    state.apply(Circuit(qubits).x(0))
    tolerance = {"single": 1e-4, "double": 1e-10}[precision]
    assert np.linalg.norm(tensor.cpu().numpy() - expected) < tolerance
    flipped = expected.reshape(-1, 2)[:, ::-1].ravel()
    assert np.linalg.norm(torch.from_dlpack(state).cpu().numpy() - flipped) < tolerance
    assert np.linalg.norm(np.from_dlpack(state, device="cpu") - flipped) < tolerance
