"""What `Simulator.evaluate` returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Arrays with a row for each row of values. What was not asked for is None."""

    expectations: NDArray[np.float64]
    """Rows by observables."""
    gradients: NDArray[np.float64] | None
    """Rows by observables by parameters; with weights, rows by parameters."""
    probabilities: NDArray[np.float64] | None
    """Rows by 2^qubits, as `states` is."""
    states: NDArray[np.complex128] | None
    backend: str
    device: str
