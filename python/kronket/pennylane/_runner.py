"""Runs all the rows of a Program, as one batch wherever Kronket can."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Circuit, PauliSum, Result, Simulator
from .._front_end import collapse, method_for_noise, take_amplitudes
from ._program import Program

Reals = NDArray[np.float64]


@dataclass
class Runner:
    """A simulator, with the method and the source of seeds that a device was given."""

    simulator: Simulator
    method: str
    random: np.random.Generator
    rounding: float  # A probability this small may be zero.

    def results(self, program: Program, circuit: Circuit, values: Reals, shots: int = 0, **asked: Any) -> list[Result]:
        method = method_for_noise(self.method, circuit.num_qubits, shots) if program.is_noisy else self.method
        rows = values.tolist()
        seed = int(self.random.integers(2**63)) if shots else 0
        return self.simulator.sweep(
            circuit, rows, shots=shots, seed=seed, method=method, initial_state=program.initial_state, **asked
        )

    def expectations(self, program: Program, sums: Sequence[PauliSum]) -> Reals:
        """Rows x sums."""
        if self._takes_batch(program):
            return self.simulator.evaluate(program.circuit, program.values, sums).expectations
        circuit = collapse(program.circuit, program.measured)
        return np.array([row.expectations for row in self.results(program, circuit, program.values, observables=sums)])

    def gradients(self, program: Program, sums: Sequence[PauliSum]) -> tuple[Reals, Reals]:
        """The expectations, and their gradients as rows x sums x parameters."""
        if program.initial_state is None:
            found = self.simulator.evaluate(program.circuit, program.values, sums, gradient=True)
            return found.expectations, np.asarray(found.gradients)
        rows = self.results(program, program.circuit, program.values, observables=sums, gradient=True)
        names = program.circuit.parameters
        gradients = [[[gradient[name] for name in names] for gradient in row.gradients] for row in rows]
        return np.array([row.expectations for row in rows]), np.array(gradients)

    def weighted_gradients(self, program: Program, sums: Sequence[PauliSum], weights: Reals) -> Reals:
        """The gradient of each row's weighted sum of expectations, as rows x parameters."""
        if program.initial_state is not None:
            return np.asarray(np.einsum("rs,rsp->rp", weights, self.gradients(program, sums)[1]))
        # A framework builds a Jacobian from cotangents that are each zero in all rows but one.
        rows = weights.any(axis=1)
        gradients = np.zeros_like(program.values)
        if rows.any():
            values = program.values[rows]
            found = self.simulator.evaluate(program.circuit, values, sums, gradient=True, weights=weights[rows])
            gradients[rows] = found.gradients
        return gradients

    def states(self, program: Program) -> NDArray[np.complex128]:
        """Rows x amplitudes, of a pure program."""
        if self._takes_batch(program):
            return np.asarray(self.simulator.evaluate(program.circuit, program.values, states=True).states, complex)
        states = [self._state(program, row) for row in program.values.tolist()]
        return states[0][np.newaxis] if len(states) == 1 else np.stack(states)

    def _state(self, program: Program, values: list[float]) -> NDArray[np.complex128]:
        if program.initial_state is None:
            state = self.simulator.simulate(program.circuit, parameters=values, method=self.method)
        else:
            state = self.simulator.prepare(program.initial_state)
            state.apply(program.circuit, parameters=values)
        return np.asarray(take_amplitudes(state), complex)

    def _takes_batch(self, program: Program) -> bool:
        """A single row is left to the choice of methods, which may reach far more qubits than a state vector."""
        on_vector = self.method in ("auto", "statevector")
        return on_vector and len(program.values) > 1 and program.is_pure and program.initial_state is None
