"""Cirq's measurement keys as bits of a Kronket circuit: the conditions on them, and their values in each shot."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cirq
import numpy as np
import sympy
from numpy.typing import NDArray

from .._core import Classical, InputError

Bits = NDArray[np.uint8]

_WIDEST_TABLE = 14


@dataclass(frozen=True)
class Record:
    """One instance of a key. Its first bit is the highest of its number."""

    key: cirq.MeasurementKey
    bits: Sequence[int]
    inverted: Sequence[bool] = ()
    confusion: Mapping[tuple[int, ...], Any] = field(default_factory=dict)
    is_index: bool = False  # Of the operator that a channel has applied.
    present: int | None = None  # In a loop, the bit that says whether its turn was taken.
    is_last_turn: bool = False  # It stands for an unknown number of instances.

    def moved(self, offset: int, present: int) -> "Record":
        return replace(self, bits=[bit + offset for bit in self.bits], present=present)

    def read(self, samples: Bits, random: np.random.RandomState) -> Bits:
        """Shots x digits."""
        true = samples[:, self.bits]
        if self.is_index:
            return np.asarray(_to_numbers(true)[:, np.newaxis], np.uint8)
        digits = true.copy()
        for places, matrix in self.confusion.items():
            limits = np.cumsum(matrix, axis=1)[_to_numbers(true[:, places]), :-1]
            reported = (random.random_sample((len(true), 1)) >= limits).sum(axis=1, keepdims=True)
            digits[:, places] = reported >> np.arange(len(places))[::-1] & 1
        digits[:, np.flatnonzero(self.inverted)] ^= 1
        return digits


def _to_numbers(digits: Bits) -> Any:
    return digits @ (1 << np.arange(digits.shape[1]))[::-1]


def read_records(records: Sequence[Record], samples: Bits, random: np.random.RandomState) -> dict[str, Bits]:
    """Shots x instances x digits for each key. Shots with fewer instances than others end with zeros, as in Cirq."""
    by_key: dict[str, list[Record]] = {}
    for record in records:
        by_key.setdefault(str(record.key), []).append(record)
    found = {}
    for key, instances in by_key.items():
        digits = [record.read(samples, random) for record in instances]
        if len({each.shape for each in digits}) > 1:
            raise InputError(f"the measurements with the key '{key}' are of different numbers of qubits")
        found[key] = np.stack(digits, axis=1)
        if any(record.present is not None for record in instances):
            always = np.ones(len(samples), np.uint8)
            present = np.column_stack(
                [always if each.present is None else samples[:, each.present] for each in instances]
            )
            order = np.argsort(1 - present, axis=1, kind="stable")[:, : present.sum(axis=1).max(initial=0)]
            found[key] = np.take_along_axis(found[key] * present[..., np.newaxis], order[..., np.newaxis], axis=1)
    return found


def to_classical(condition: cirq.Condition, earlier: Sequence[Record]) -> Classical:
    """Whether `condition` holds after these records."""
    if isinstance(condition, cirq.KeyCondition):
        return _matches(_find(condition.key, condition.index, earlier), None, 0).logical_not()
    if isinstance(condition, cirq.BitMaskKeyCondition):
        matches = _matches(_find(condition.key, condition.index, earlier), condition.bitmask, condition.target_value)
        return matches if condition.equal_target else matches.logical_not()
    if not isinstance(condition, cirq.SympyCondition):
        raise InputError(f"Kronket does not know the kind of condition {condition!r}")
    test = condition.expr
    if isinstance(test, sympy.Eq) and isinstance(test.lhs, sympy.Symbol) and isinstance(test.rhs, sympy.Integer):
        return _matches(_find(condition.keys[0], -1, earlier), None, int(test.rhs))
    return _from_truth_table(condition, [_find(key, -1, earlier) for key in condition.keys])


def _find(key: cirq.MeasurementKey, index: int, earlier: Sequence[Record]) -> Record:
    instances = [record for record in earlier if record.key == key]
    if not -len(instances) <= index < len(instances):
        raise InputError(f"a condition needs the measurement key '{key}' before it has been measured")
    if instances[index].confusion:
        raise InputError(f"Kronket cannot put a condition on the key '{key}', which has a confusion map")
    if index != -1 and any(record.is_last_turn for record in instances):
        raise InputError(f"Kronket can put a condition only on the last value of '{key}', which a loop measures")
    return instances[index]


def _matches(record: Record, mask: int | None, target: int) -> Classical:
    """Whether the record's number is `target`, once the bits outside `mask` are cleared."""
    inverted = {bit for bit, flag in zip(record.bits, record.inverted) if flag}
    kept = {place: bit for place, bit in enumerate(reversed(record.bits)) if mask is None or mask >> place & 1}
    if target & ~sum(1 << place for place in kept) or not kept:
        return Classical(target == 0)
    wanted = sum(((target >> place & 1) ^ (bit in inverted)) << j for j, (place, bit) in enumerate(kept.items()))
    return Classical.bits(list(kept.values())) == wanted


def _from_truth_table(condition: cirq.Condition, records: list[Record]) -> Classical:
    bits = [bit for record in records for bit in record.bits]
    if len(bits) > _WIDEST_TABLE:
        raise InputError(f"the condition {condition} reads more than {_WIDEST_TABLE} bits; use a BitMaskKeyCondition")
    true = []
    for number, digits in enumerate(itertools.product((0, 1), repeat=len(bits))):
        store = cirq.ClassicalDataDictionaryStore()
        value = dict(zip(bits, digits))
        for record in records:
            pairs = itertools.zip_longest(record.bits, record.inverted, fillvalue=False)
            seen = [value[bit] ^ flag for bit, flag in pairs]
            store.record_measurement(record.key, seen, cirq.LineQubit.range(len(seen)))
        if condition.resolve(store):
            true.append(number)
    return Classical.bits(bits[::-1]).is_in(true) if bits else Classical(bool(true))
