"""The last shot of a run, whose states the save instructions report.

Kronket reports the state of one branch, which the seed picks as it goes. So a circuit and each of its beginnings follow
the same branch, as long as they meet their measurements in the same order.
"""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._core import Circuit, State
from .._matrices import Array
from ._errors import ConversionError
from ._experiment import Experiment
from ._program import Place, settle


class LastShot:
    def __init__(self, experiment: Experiment) -> None:
        """`experiment` has one run."""
        # Its seed is beyond those of the job's runs, so that this shot is independent of the others.
        self._experiment = replace(experiment, seed=experiment.seed + 2**54)
        self._program = experiment.program
        self._is_noisy = self._program.noise.has_channels or self._program.noise.misreads

    def state(self, place: Place) -> State:
        """Up to a phase."""
        circuit, experiment = self._circuit(place), self._experiment
        if self._is_noisy:
            with tempfile.TemporaryDirectory() as folder:
                experiment.run(
                    circuit, shots=0, save_state=(path := Path(folder, "state.npy")), **experiment.pure_method
                )
                return experiment.simulator.load_state(path)
        if self._program.initial_state is None:  # The simulator then picks its device by the circuit.
            parameters = experiment.rows[0]
            return experiment.simulator.simulate(
                circuit, seed=experiment.seed, parameters=parameters, **experiment.pure_method
            )
        state = experiment.simulator.prepare(self._program.initial_state)
        state.apply(circuit, seed=experiment.seed, parameters=experiment.rows[0])
        return state

    def amplitudes(self, place: Place, indices: Sequence[int] | None = None) -> Array:
        """All of them, unless there are `indices`."""
        found = np.asarray(self.state(place)) if indices is None else self._amplitudes(self._circuit(place), indices)
        if (replacement := place.replacement) is not None:
            if replacement.nested:
                raise ConversionError("amplitudes cannot be saved after a 'set_statevector' inside control flow")
            [left] = self._amplitudes(self._circuit_to(replacement.position), [0])
            found *= abs(left) / left
        return found

    def outcome(self) -> str:
        """All the circuit's bits, the lowest last."""
        width, bits = max(self._program.num_qubits, 1), range(self._program.num_bits)
        return "".join(self._read(bits[first : first + width]) for first in bits[::width])[::-1]

    def _read(self, bits: Sequence[int]) -> str:
        """A run under noise gives this branch's amplitudes but not its bits, so each bit is written into a sign.

        Qubit j is turned a little one way or the other, by bit j. Then the amplitude of 2^j has that sign beside the
        amplitude of 0, and neither is small.
        """
        angle = len(bits) ** -0.5
        signs = [f"if (c[{bit}]) ry({-angle}) q[{j}]; else ry({angle}) q[{j}];" for j, bit in enumerate(bits)]
        circuit = self._circuit(self._program.here(), ["reset q;", *signs])
        zero, *others = self._amplitudes(circuit, [0, *(1 << j for j in range(len(bits)))])
        return "".join("1" if (amplitude / zero).real < 0 else "0" for amplitude in others)

    def _circuit(self, place: Place, more: Iterable[str] = ()) -> Circuit:
        return self._circuit_to(place.position, [*settle(place.measured), *more])

    def _circuit_to(self, end: int, more: Iterable[str] = ()) -> Circuit:
        """Each save on the way makes the measurements before it happen, as it does when the circuit ends there."""
        statements = self._program.statements[:end]
        for save in reversed(self._program.saves):
            if (position := save.place.position) <= end:
                statements[position:position] = settle(save.place.measured)
        return replace(self._program, statements=statements).circuit(more=more)

    def _amplitudes(self, circuit: Circuit, indices: Sequence[int]) -> Array:
        [result] = self._experiment.run(circuit, shots=0, amplitudes=indices, **self._experiment.pure_method)
        return np.asarray(result.amplitudes, dtype=np.complex128)
