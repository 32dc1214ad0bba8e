"""Measurements' values from outcomes, which are shots or have exact probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pennylane.measurements import CountsMP, ExpectationMP, MeasurementProcess, ProbabilityMP, SampleMP, VarianceMP
from pennylane.ops import MeasurementValue

from ._program import Program
from ._runner import Reals

Bits = NDArray[np.uint8]


@dataclass
class Outcomes:
    """Rows of the bits of `program.measuring(..., wires)`. Those of shots have no `weights`."""

    program: Program
    wires: list[Any]
    bits: Bits
    weights: Reals | None = None

    def on(self, wires: Any) -> Bits:
        return self.bits[:, [len(self.program.measured) + self.wires.index(wire) for wire in wires]]

    def are_wanted(self) -> NDArray[np.bool_]:
        """Which rows post-selection keeps."""
        return np.full(len(self.bits), True) if self.program.flag is None else np.asarray(self.bits[:, -1] == 0)

    def __getitem__(self, rows: Any) -> "Outcomes":
        return Outcomes(self.program, self.wires, self.bits[rows], None if self.weights is None else self.weights[rows])

    def mean(self, values: Any) -> float:
        return float(np.average(values, weights=self.weights)) if len(values) else np.nan

    def distribution(self, columns: Any) -> Reals:
        width = columns.shape[1]
        if not len(columns):
            return np.full(2**width, np.nan)
        totals = np.bincount(columns @ (1 << np.arange(width))[::-1], self.weights, 2**width)
        return np.asarray(totals / totals.sum())

    def midway(self, measurement: MeasurementProcess) -> Any:
        """A statistic of the values that were measured midway."""
        is_single = isinstance(measurement.mv, MeasurementValue)
        columns = np.column_stack([self._values(mv) for mv in ([measurement.mv] if is_single else measurement.mv)])
        values = columns[:, 0]
        if isinstance(measurement, ExpectationMP):
            return self.mean(values)
        if isinstance(measurement, VarianceMP):
            return self.mean((values - self.mean(values)) ** 2)
        if isinstance(measurement, SampleMP):
            return values if columns.shape[1] == 1 else columns
        if isinstance(measurement, ProbabilityMP):
            return self.distribution(columns.astype(int))
        if not is_single:
            wires = range(columns.shape[1])
            return CountsMP(wires=wires, all_outcomes=measurement.all_outcomes).process_samples(columns, wires)
        unseen = dict.fromkeys(map(float, measurement.mv.branches.values()), 0) if measurement.all_outcomes else {}
        seen, counts = np.unique(values, return_counts=True)
        return dict(sorted((unseen | dict(zip(map(float, seen), counts))).items()))

    def _values(self, value: MeasurementValue) -> Any:
        bit = self.program.bit
        columns = [self.bits[:, bit[each]] if each in bit else self.on(each.wires)[:, 0] for each in value.measurements]
        return 1 * np.asarray(value.processing_fn(*(column.astype(int) for column in columns)))
