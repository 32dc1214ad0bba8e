"""Well-known circuits. None of them measures."""

from ._core import ghz, grover, phase_estimation, qft, random

__all__ = ["ghz", "grover", "phase_estimation", "qft", "random"]
