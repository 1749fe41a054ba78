"""The first pass over a table: all that can be summed up before the pick is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from finalist.arrays import Array, Floats, refuse_first
from finalist.errors import among
from finalist.risk.blocks import Blocks
from finalist.risk.measure import Measure
from finalist.risk.pooling import BUCKETS, Pooled, bucket_of


@dataclass(frozen=True, eq=False)
class Survey:
    """Of the values as they came, by column. Those of separate rows add up."""

    sums: Floats
    """Weighted, and so far as rounding allows."""
    magnitudes: Floats
    """The largest size on rows with weight."""
    zeros_and_ones: bool
    """Whether there is nothing else, in a table with no range."""
    buckets: Pooled | None

    @classmethod
    def of(cls, measure: Measure, names: Sequence[str], pooled: bool, blocks: Blocks) -> Self:
        """Refuse impossible values. The tags, if any, are the rows' units."""
        sums, magnitudes = np.zeros((2, len(names)))
        buckets = Pooled.zeros(np.arange(BUCKETS), len(names)) if pooled else None
        zeros_and_ones = measure.range is None
        for whole in blocks:
            least, most = _extremes(whole.values)
            with among(whole.rows):
                _refuse_impossible(whole.values, least, most, measure, names)
            zeros_and_ones = zeros_and_ones and _are_zeros_and_ones(whole.values, least, most)
            values, _, rows, weights, units = block = whole.weighty()
            if len(rows) == 0:
                continue
            extremes = (least, most) if block is whole else _extremes(values)
            np.maximum(magnitudes, np.abs(extremes).max(axis=0), out=magnitudes)
            if buckets:
                buckets.add(bucket_of(rows if units is None else units), values, weights)
            else:
                sums += values.sum(axis=0, dtype=float) if weights is None else weights @ values
        return cls(
            buckets.sums.sum(axis=0) if buckets else sums, magnitudes, zeros_and_ones, buckets
        )

    def __add__(self, other: "Survey") -> "Survey":
        with np.errstate(over="ignore", invalid="ignore"):
            return Survey(
                self.sums + other.sums,
                np.maximum(self.magnitudes, other.magnitudes),
                self.zeros_and_ones and other.zeros_and_ones,
                self.buckets and other.buckets and self.buckets + other.buckets,
            )


def _extremes(values: Array) -> tuple[Floats, Floats]:
    return values.min(axis=0).astype(float), values.max(axis=0).astype(float)


def _are_zeros_and_ones(values: Array, least: Floats, most: Floats) -> bool:
    if least.min() < 0 or most.max() > 1:
        return False
    return values.dtype.kind != "f" or bool(((values == 0) | (values == 1)).all())


def _refuse_impossible(
    values: Array, least: Floats, most: Floats, measure: Measure, names: Sequence[str]
) -> None:
    low, high = measure.range or (-np.inf, np.inf)
    impossible = -measure.sign * np.inf
    sound = (least >= low) & (most <= high) & (least != impossible) & (most != impossible)
    for index in np.flatnonzero(~sound).tolist():
        column, name = values[:, index].astype(float), names[index]
        undefined = np.isnan(column) | (column == impossible)
        problem = f"is not a possible {measure.name} (NaN and {impossible:+} never are)."
        refuse_first(undefined, column, name, problem, "Mend or remove that row.")
        problem = f"is outside the range of the {measure.name}, {low:g} to {high:g}."
        outside = (column < low) | (column > high)
        refuse_first(outside, column, name, problem, "Correct the value or `range=`.")
