"""Kronket as a Cirq simulator."""

import importlib.util

if importlib.util.find_spec("cirq") is None:
    raise ModuleNotFoundError("kronket.cirq needs Cirq; install the extra kronket[cirq]", name="cirq")

from ._simulator import Simulator

__all__ = ["Simulator"]
