"""A TapeFunction as a function of PyTorch."""

from typing import Any

import torch

from ._shifts import Arrays, TapeFunction


def must_run_alone(_function: TapeFunction, _parameters: Arrays) -> bool:
    """Only the backward pass shows whether a derivative is the last."""
    return False


class _Tied(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, function: TapeFunction, *arrays: Any) -> tuple[Any, ...]:
        count = len(function.indices)
        context.function, context.is_given = function, len(arrays) > count
        context.save_for_backward(*arrays[:count])
        return tuple(each.clone() for each in arrays[count:] or function.values([each.detach() for each in arrays]))

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> tuple[Any, ...]:
        function = context.function
        if torch.is_grad_enabled():  # As it is under create_graph=True.
            function.require_higher_orders()
        elif context.is_given:
            return None, *[None] * len(function.indices), *cotangents
        parameters, conjugates = context.saved_tensors, [each.conj() for each in cotangents]
        products = [function.product(parameters, j, conjugates).to(each) for j, each in enumerate(parameters)]
        return None, *products, *[None] * (len(cotangents) if context.is_given else 0)


def tie(function: TapeFunction, parameters: Arrays, given: Arrays) -> Any:
    """The function's values. If they are `given`, a last derivative goes back through those."""
    return _Tied.apply(function, *parameters, *given)
