"""A TapeFunction as a primitive of autograd."""

from typing import Any

import numpy as np
from autograd.extend import defvjp_argnums, primitive
from autograd.tracer import isbox

from ._shifts import Arrays, TapeFunction


def must_run_alone(_function: TapeFunction, _parameters: Arrays) -> bool:
    """Only the backward pass shows whether a derivative is the last."""
    return False


def _values(*arrays: Any, function: TapeFunction) -> tuple[Any, ...]:
    count = len(function.indices)
    return arrays[count:] or tuple(function.values(arrays))


def _make_products(places: list[int], _answer: Any, arrays: Arrays, keywords: dict[str, TapeFunction]) -> Any:
    function = keywords["function"]
    count = len(function.indices)

    def products(cotangents: Arrays) -> list[Any]:
        if any(map(isbox, (*arrays, *cotangents))):
            function.require_higher_orders()
        elif len(arrays) > count:
            return [np.zeros(np.shape(arrays[j])) if j < count else cotangents[j - count] for j in places]
        return [
            function.product(arrays[:count], j, cotangents) if j < count else np.zeros(arrays[j].shape) for j in places
        ]

    return products


_tied = primitive(_values)
defvjp_argnums(_tied, _make_products)


def tie(function: TapeFunction, parameters: Arrays, given: Arrays) -> Any:
    """The function's values. If they are `given`, a last derivative goes back through those."""
    return _tied(*parameters, *given, function=function)
