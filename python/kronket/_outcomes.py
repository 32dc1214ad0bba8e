"""Reading the dicts of counts and probabilities."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from ._core import InputError

Value = TypeVar("Value", int, float)


def marginal(outcomes: Mapping[str, Value], bits: Sequence[int]) -> dict[str, Value]:
    """Over these bits alone, such as a register's, with `bits[0]` on the right of each key."""
    sums: dict[str, Value] = {}
    for key, value in outcomes.items():
        digits = key.replace(" ", "")[::-1]
        if outside := [bit for bit in bits if not 0 <= bit < len(digits)]:
            raise InputError(f"bit {outside[0]} is outside the outcomes, whose keys look like '{key}'")
        part = "".join(digits[bit] for bit in bits)[::-1]
        sums[part] = sums.get(part, 0) + value
    return dict(sorted(sums.items()))


def to_integers(outcomes: Mapping[str, Value]) -> dict[int, Value]:
    """With each key as the number whose bit j is the circuit's bit j."""
    return {int("0" + key.replace(" ", ""), 2): value for key, value in outcomes.items()}
