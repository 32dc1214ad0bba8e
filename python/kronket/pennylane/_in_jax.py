"""A TapeFunction as a function of JAX."""

from collections.abc import Iterator
from typing import Any

import jax

from ._shifts import Arrays, TapeFunction


def _differentiations(value: Any) -> Iterator[int]:
    """Each wraps a value in a tracer with a `primal`. That of `vmap` has a `val`, and that of `jit` neither."""
    while isinstance(value, jax.core.Tracer):
        if hasattr(value, "primal"):
            yield id(value._trace)
        value = getattr(value, "primal", getattr(value, "val", None))


def must_run_alone(function: TapeFunction, parameters: Arrays) -> bool:
    """Whether a higher derivative is being taken. Inside `jit`, only `max_diff` tells of those outside."""
    is_higher = function.shifting.order > 1 or len({key for each in parameters for key in _differentiations(each)}) > 1
    if is_higher:
        function.require_higher_orders()
    return is_higher


def tie(function: TapeFunction, parameters: Arrays, given: Arrays) -> Any:
    """The function's values, unless they are `given`."""

    def with_tangents(primals: Arrays, tangents: Arrays) -> tuple[Arrays, Arrays]:
        values = function.values(primals, differentiable=True)
        totals = list(map(jax.numpy.zeros_like, values))
        for place, tangent in enumerate(tangents):
            if not isinstance(tangent, jax.custom_derivatives.SymbolicZero):
                slopes = function.slopes(primals, place)
                totals = [total + (slope.T * tangent.real).T for total, slope in zip(totals, slopes)]
        return values, totals

    if given:
        return given
    tied = jax.custom_jvp(lambda *primals: function.values(primals))
    tied.defjvp(with_tangents, symbolic_zeros=True)
    return tied(*parameters)
