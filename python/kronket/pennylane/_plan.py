"""The choice of a way to differentiate a tape."""

from dataclasses import dataclass
from typing import Any

import pennylane as qml
from pennylane.measurements import CountsMP, ExpectationMP, ProbabilityMP, SampleMP, VarianceMP
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._gates import core_of, is_trainable
from ._paulis import letters_of
from ._preprocessing import postselects

# Of finite differences. A shorter one would magnify the rounding of a result, or the noise of its shots.
_STEPS = {"double": 1e-3, "single": 3e-2, "shots": 0.25}

# Besides Pauli products, the observables whose squares PennyLane's shift rule for a variance knows.
_KNOWN_SQUARES = ("Hadamard", "Hermitian", "Projector")


@dataclass(frozen=True)
class Plan:
    """How a tape is differentiated. PennyLane asks for that of a call's first tape, and uses it for all."""

    method: Any  # "adjoint", or a gradient transform of PennyLane's.
    step: float
    is_linearised: bool  # Whether a decomposition is right only up to its first derivative.
    has_samples: bool

    @classmethod
    def of(cls, tape: QuantumScript, method: Any, precision: str) -> "Plan":
        return cls(
            method,
            step=_STEPS["shots" if tape.shots else precision],
            is_linearised=any(core_of(op).name == "SpecialUnitary" and is_trainable(op) for op in tape.operations),
            has_samples=any(isinstance(each, SampleMP | CountsMP) for each in tape.measurements),
        )

    def blind_spot(self, tape: QuantumScript) -> str | None:
        """What in the tape, if anything, would make the gradient transform return a wrong first derivative."""
        if self.method == "adjoint":
            return None
        # The transforms skip a gate that has no path to a measurement, though post-selection makes it felt.
        if any(map(postselects, tape.operations)):
            return "post-selection"
        if self.method is qml.gradients.finite_diff:
            return None
        for each in tape.measurements:  # The shift rule takes a square that it does not know for the identity.
            if isinstance(each, VarianceMP) and letters_of(each) is None and each.obs.name not in _KNOWN_SQUARES:
                return f"the variance of a {each.obs.name}"
        if self.step > _STEPS["double"]:  # An operation without a shift rule gets a step of 1e-7.
            return next((op.name for op in tape.operations if _lacks_shift_rule(op)), None)
        return None


def _lacks_shift_rule(op: Operator) -> bool:
    return is_trainable(op) and getattr(op, "grad_method", None) == "F"


def transform_for(tape: QuantumScript) -> Any:
    """Shift rules need results that are linear in the density matrix.

    PennyLane has none for a conditional gate, nor for the variance of a value that was measured midway.
    """
    is_linear = all(isinstance(each, ExpectationMP | VarianceMP | ProbabilityMP) for each in tape.measurements)
    needs_differences = (
        not (is_linear or tape.shots)
        or any(isinstance(each, VarianceMP) and each.obs is None for each in tape.measurements)
        or any(postselects(op) or (isinstance(op, qml.ops.Conditional) and is_trainable(op)) for op in tape.operations)
    )
    return qml.gradients.finite_diff if needs_differences else qml.gradients.param_shift
