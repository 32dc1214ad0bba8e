"""The error for what Kronket cannot take from Qiskit."""

from .._core import InputError


class ConversionError(InputError):
    """An instruction, an option or a part of a noise model has no equivalent in Kronket. The message names it."""
