"""Well-known circuits. None of them measures."""

from ._core import ghz, grover, phase_estimation, prepare_state, qft, random, time_evolution

__all__ = ["ghz", "grover", "phase_estimation", "prepare_state", "qft", "random", "time_evolution"]
