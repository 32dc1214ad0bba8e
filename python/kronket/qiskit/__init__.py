"""Kronket as a Qiskit back end, with the interface of Aer's `AerSimulator`, `SamplerV2` and `EstimatorV2`."""

import contextlib
import importlib
import importlib.util

if importlib.util.find_spec("qiskit") is None:
    raise ModuleNotFoundError("kronket.qiskit needs Qiskit; install the extra kronket[qiskit]", name="qiskit")

from ._backend import Backend
from ._errors import ConversionError
from ._primitives import Estimator, Sampler

# Importing Aer is what gives QuantumCircuit its save_* methods, and a program may have had no other import of it.
with contextlib.suppress(ImportError):
    importlib.import_module("qiskit_aer")

__all__ = ["Backend", "ConversionError", "Estimator", "Sampler"]
