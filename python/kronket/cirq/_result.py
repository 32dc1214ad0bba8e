"""Cirq's result of a simulation, around amplitudes that it neither copies nor normalises again."""

from collections.abc import Sequence
from typing import Any

import cirq
import numpy as np
from numpy.typing import NDArray


class FinalState(cirq.SimulationState):
    """What a StateVectorTrialResult reads of a simulator's state."""

    def __init__(self, amplitudes: NDArray[Any], qubits: Sequence[cirq.Qid]) -> None:
        super().__init__(state=None, qubits=qubits, prng=np.random.RandomState(0))
        self.target_tensor = amplitudes.reshape((2,) * len(qubits))

    def _act_on_fallback_(self, action: Any, qubits: Sequence[cirq.Qid], allow_decompose: bool = True) -> Any:
        return NotImplemented

    def __repr__(self) -> str:
        return repr(cirq.StateVectorSimulationState(initial_state=self.target_tensor, qubits=self.qubits))


class TrialResult(cirq.StateVectorTrialResult):
    def __init__(self, params: cirq.ParamResolver, measurements: dict[str, Any], state: FinalState) -> None:
        super().__init__(params, measurements, state)
        self.final_state_vector = state.target_tensor.reshape(-1)
