"""The device: its options, and its choice of a way to differentiate."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.devices import ExecutionConfig
from pennylane.devices.modifiers import simulator_tracking, single_tape_support
from pennylane.math import Interface
from pennylane.measurements import ExpectationMP, ProbabilityMP, VarianceMP
from pennylane.tape import QuantumScript

from .._core import Simulator
from ._derivatives import Derivatives, obstacle
from ._exact import exact_results
from ._gates import core_of, is_trainable
from ._preprocessing import NAME, Transformed, pipeline, postselects
from ._runner import Runner
from ._shifts import Shifting, has_samples, is_complex, to_any_order
from ._shots import sampled_results
from ._singularities import in_general_position

Tapes = Sequence[QuantumScript]


def _needs_differences(tape: QuantumScript) -> bool:
    """Shift rules need results that are linear in the density matrix.

    PennyLane has none for a conditional gate, nor for the variance of a value that was measured midway.
    """
    if any(isinstance(each, VarianceMP) and each.obs is None for each in tape.measurements):
        return True
    is_linear = all(isinstance(each, ExpectationMP | VarianceMP | ProbabilityMP) for each in tape.measurements)
    if not is_linear and not tape.shots:
        return True
    return any(postselects(op) or (isinstance(op, qml.ops.Conditional) and is_trainable(op)) for op in tape.operations)


def _is_abstract(tape: QuantumScript) -> bool:
    """Under `jax.vmap`, as under `jax.jit`, only a callback gets to see the values."""
    return any(map(qml.math.is_abstract, tape.get_parameters(trainable_only=False)))


class _Expanding(qml.transforms.core.Transform):
    """A gradient transform of PennyLane's with another expansion, the only step before a framework's boundary."""

    def __init__(self, method: Any, expand: Callable[..., Transformed]) -> None:
        super().__init__(method.tape_transform, expand_transform=expand, final_transform=True)
        self._method = method

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Behind the boundary, where the tape has been expanded."""
        return self._method(*arguments, **keywords)


@simulator_tracking
@single_tape_support
class Device(qml.devices.Device):
    """The device `kronket.qubit`.

    `backend`, `precision`, `device` and `threads` are those of `kronket.Simulator`, and `method` is that of its `run`.
    `seed` is whatever `numpy.random.default_rng` takes; "global" draws one from NumPy's global generator.
    """

    def __init__(
        self,
        wires: Any = None,
        shots: Any = None,
        *,
        seed: Any = "global",
        backend: str = "auto",
        precision: str = "double",
        device: int = 0,
        threads: int = 0,
        method: str = "auto",
    ) -> None:
        super().__init__(wires=wires, shots=shots)
        random = np.random.default_rng(np.random.randint(2**31) if isinstance(seed, str) and seed == "global" else seed)
        simulator = Simulator(backend, precision=precision, device=device, threads=threads)
        self._step = 3e-2 if precision == "single" else 1e-3
        self._runner = Runner(simulator, method, random, rounding=1e-6 if precision == "single" else 1e-14)

    @property
    def name(self) -> str:
        return NAME

    def supports_derivatives(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        config = execution_config or ExecutionConfig(gradient_method="adjoint")
        return self._gradient_method(config, circuit) is not None

    def supports_vjp(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        config = execution_config or ExecutionConfig(gradient_method="adjoint")
        return bool(self._gradient_method(config, circuit) == "adjoint")

    def _gradient_method(self, config: ExecutionConfig, tape: QuantumScript | None) -> Any:
        """None leaves it to PennyLane."""
        asked = config.gradient_method
        if asked not in ("best", "adjoint", "device"):
            return None
        is_possible = self._runner.method in ("auto", "statevector")
        if tape is None:
            return "adjoint" if is_possible else None
        if not all(each.wires for each in tape.measurements):
            (tape,), _ = qml.devices.preprocess.validate_device_wires(tape, self.wires or tape.wires)
        if asked != "best":
            return "adjoint" if is_possible and not obstacle(tape, defers=True) else None
        defers = config.mcm_config.mcm_method == "deferred"
        if is_possible and not obstacle(tape, defers=defers):
            return "adjoint"
        return qml.gradients.finite_diff if _needs_differences(tape) else qml.gradients.param_shift

    def setup_execution_config(
        self, config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> ExecutionConfig:
        config = config or ExecutionConfig()
        if config.interface == Interface.JAX and circuit is not None and _is_abstract(circuit):
            config = replace(config, interface=Interface.JAX_JIT)
        # PennyLane asks twice, and the second time it names the method that was chosen in the first.
        method = "adjoint" if config.use_device_gradient else self._gradient_method(config, circuit)
        if method is None:
            return config
        step = 0.25 if circuit and circuit.shots else self._step  # A short one would magnify the noise of shots.
        if circuit is not None and not has_samples(circuit) and "shifting" not in config.device_options:
            execute = partial(qml.execute, device=self, **asdict(config.mcm_config))
            is_linearised = any(core_of(op).name == "SpecialUnitary" and is_trainable(op) for op in circuit.operations)
            shifting = Shifting(execute, config.derivative_order, step, method == "adjoint", is_linearised)
            config = replace(config, derivative_order=1, device_options={**config.device_options, "shifting": shifting})
        if method != "adjoint":
            keywords = config.gradient_keyword_arguments
            if method is qml.gradients.finite_diff:
                keywords = {"h": step, "approx_order": 4, "strategy": "center", **keywords}
            if config.interface != Interface.NUMPY:
                method = _Expanding(method, partial(self._expand, method, config))
            return replace(config, gradient_method=method, gradient_keyword_arguments=keywords)

        # Products are cheaper than Jacobians, but cost JAX its forward mode. Under jit, only they take a broadcast.
        is_traced_batch = config.interface == Interface.JAX_JIT and bool(circuit and circuit.batch_size)
        takes_products = is_traced_batch or config.interface in (Interface.AUTOGRAD, Interface.TORCH)
        if circuit is not None and any(isinstance(op, qml.ops.MidMeasure) for op in circuit.operations):
            config = replace(config, mcm_config=replace(config.mcm_config, mcm_method="deferred"))
        return replace(
            config,
            gradient_method="adjoint",
            use_device_gradient=True,
            use_device_jacobian_product=takes_products or bool(config.use_device_jacobian_product),
            grad_on_execution=bool(config.grad_on_execution),
            convert_to_numpy=not is_traced_batch,
        )

    def _expand(self, method: Any, config: ExecutionConfig, tape: QuantumScript, **keywords: Any) -> Transformed:
        if is_complex(tape) and any(map(is_trainable, tape.operations)):
            # The gates that the adjoint method takes also have exact shift rules.
            steps = pipeline(replace(config, gradient_method="adjoint"), self.wires)
        else:
            steps, tape = qml.CompilePipeline(), in_general_position(tape)
        steps.add_transform(qml.transform(method.expand_transform), **keywords)
        if "shifting" in config.device_options:
            steps.add_transform(to_any_order, config.device_options["shifting"])
        tapes, combine = steps([tape])
        return tapes, lambda results: combine(results)[0]

    def preprocess_transforms(self, execution_config: ExecutionConfig | None = None) -> qml.CompilePipeline:
        config = execution_config or ExecutionConfig()
        transforms = pipeline(config, self.wires)
        if config.use_device_gradient and "shifting" in config.device_options:
            transforms.add_transform(to_any_order, config.device_options["shifting"])
        return transforms

    def execute(self, circuits: Tapes, execution_config: ExecutionConfig | None = None) -> tuple[Any, ...]:
        config = execution_config or ExecutionConfig()
        if not config.convert_to_numpy:
            circuits, _ = qml.transforms.convert_to_numpy_parameters(circuits)
        return tuple(
            sampled_results(self._runner, tape, config.mcm_config.postselect_mode)
            if tape.shots
            else exact_results(self._runner, tape)
            for tape in circuits
        )

    def compute_derivatives(self, circuits: Tapes, execution_config: ExecutionConfig | None = None) -> tuple[Any, ...]:
        return tuple(jacobian for _, jacobian in self._differentiate(circuits, execution_config))

    def execute_and_compute_derivatives(
        self, circuits: Tapes, execution_config: ExecutionConfig | None = None
    ) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        pairs = self._differentiate(circuits, execution_config)
        return tuple(results for results, _ in pairs), tuple(jacobian for _, jacobian in pairs)

    def compute_vjp(
        self, circuits: Tapes, cotangents: Sequence[Any], execution_config: ExecutionConfig | None = None
    ) -> tuple[Any, ...]:
        interface = (execution_config or ExecutionConfig()).interface
        return tuple(Derivatives(self._runner, tape).product(dy, interface) for tape, dy in zip(circuits, cotangents))

    def _differentiate(self, tapes: Tapes, config: ExecutionConfig | None) -> list[tuple[Any, Any]]:
        interface = (config or ExecutionConfig()).interface
        return [Derivatives(self._runner, tape).results_and_jacobian(interface) for tape in tapes]
