"""The device: its options, and its answers to PennyLane's calls."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.devices import ExecutionConfig
from pennylane.devices.modifiers import simulator_tracking, single_tape_support
from pennylane.exceptions import DeviceError
from pennylane.math import Interface
from pennylane.tape import QuantumScript

from .._core import Simulator
from ._derivatives import Derivatives, obstacle
from ._exact import exact_results
from ._gates import is_trainable
from ._plan import Plan, transform_for
from ._preprocessing import NAME, Transformed, pipeline
from ._runner import Runner
from ._shifts import Shifting, is_complex, set_misfit_aside, to_any_order
from ._shots import sampled_results
from ._singularities import in_general_position

Tapes = Sequence[QuantumScript]


def _is_abstract(tape: QuantumScript) -> bool:
    """Under `jax.vmap`, as under `jax.jit`, only a callback gets to see the values."""
    return any(map(qml.math.is_abstract, tape.get_parameters(trainable_only=False)))


class _Expanding(qml.transforms.core.Transform):
    """A gradient transform of PennyLane's with another expansion, the only step before a framework's boundary."""

    def __init__(self, plan: Plan, expand: Callable[..., Transformed]) -> None:
        super().__init__(plan.method.tape_transform, expand_transform=expand, final_transform=True)
        self._plan = plan

    def __call__(self, tapes: QuantumScript | Tapes, **keywords: Any) -> Any:
        """Behind the boundary, where the tapes have been expanded."""
        for tape in [tapes] if isinstance(tapes, QuantumScript) else tapes:
            if self._plan.has_samples and (cause := self._plan.blind_spot(tape)):
                raise DeviceError(f"with {cause}, a circuit that returns samples or counts has no derivative")
        return self._plan.method(tapes, **keywords)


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
        self._precision = precision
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
        # A transform of the device, such as a noise model, makes it a subclass that has more preprocessing.
        transformed = () if type(self) is Device else self.preprocess_transforms()([tape])[0]
        if is_possible and not any(obstacle(each, defers=defers) for each in (tape, *transformed)):
            return "adjoint"
        return transform_for(tape)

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
        if circuit is not None and "shifting" not in config.device_options:
            config = self._with_shifting(config, circuit, method)
        if method != "adjoint":
            plan, keywords = config.device_options["shifting"].plan, config.gradient_keyword_arguments
            if method is qml.gradients.finite_diff:
                keywords = {"h": plan.step, "approx_order": 4, "strategy": "center", **keywords}
            if config.interface != Interface.NUMPY:
                method = _Expanding(plan, partial(self._expand, config))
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

    def _with_shifting(self, config: ExecutionConfig, first: QuantumScript, method: Any) -> ExecutionConfig:
        plan = Plan.of(first, method, self._precision)
        execute = partial(qml.execute, device=self, **asdict(config.mcm_config))

        def suits(tape: QuantumScript) -> bool:
            if tape is first or config.gradient_method != "best":
                return True
            return Plan.of(tape, self._gradient_method(config, tape), self._precision) == plan

        options = {**config.device_options, "shifting": Shifting(execute, config.derivative_order, plan, suits)}
        order = config.derivative_order if plan.has_samples else 1
        return replace(config, derivative_order=order, device_options=options)

    def _expand(self, config: ExecutionConfig, tape: QuantumScript, **keywords: Any) -> Transformed:
        shifting: Shifting = config.device_options["shifting"]
        if not shifting.suits(tape):
            return shifting.separately(tape)
        if is_complex(tape) and any(map(is_trainable, tape.operations)):
            # The gates that the adjoint method takes also have exact shift rules.
            steps = pipeline(replace(config, gradient_method="adjoint"), self.wires)
        else:
            steps, tape = qml.CompilePipeline(), in_general_position(tape)
        steps.add_transform(qml.transform(shifting.plan.method.expand_transform), **keywords)
        steps.add_transform(to_any_order, shifting)
        tapes, combine = steps([tape])
        return tapes, lambda results: combine(results)[0]

    def preprocess_transforms(self, execution_config: ExecutionConfig | None = None) -> qml.CompilePipeline:
        config = execution_config or ExecutionConfig()
        transforms = pipeline(config, self.wires)
        if config.use_device_gradient and (shifting := config.device_options.get("shifting")):
            transforms.insert(0, qml.transforms.core.BoundTransform(set_misfit_aside, (shifting,)))
            transforms.add_transform(to_any_order, shifting)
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
