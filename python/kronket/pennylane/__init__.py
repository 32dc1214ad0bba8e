"""Kronket as the PennyLane device `kronket.qubit`."""

import importlib.util

if importlib.util.find_spec("pennylane") is None:
    message = "kronket.pennylane needs PennyLane; install the extra kronket[pennylane]"
    raise ModuleNotFoundError(message, name="pennylane")

from ._device import Device

__all__ = ["Device"]
