"""Kronket as a Qiskit back end, with the interface of Aer's `AerSimulator`, `SamplerV2` and `EstimatorV2`."""

import contextlib
import importlib.util

if importlib.util.find_spec("qiskit") is None:
    raise ModuleNotFoundError("kronket.qiskit needs Qiskit; install the extra kronket[qiskit]", name="qiskit")

from ._backend import Backend
from ._errors import ConversionError
from ._primitives import Estimator, Sampler
from ._translation import convert

# Importing Aer is what gives QuantumCircuit its save_* methods, and a program may have had no other import of it.
with contextlib.suppress(ImportError):
    from qiskit_aer import AerSimulator

    # Aer's primitives, and so IBM Runtime's local mode, rebuild any other back end from its target, and run it on Aer.
    AerSimulator.register(Backend)

__all__ = ["Backend", "ConversionError", "Estimator", "Sampler", "convert"]
