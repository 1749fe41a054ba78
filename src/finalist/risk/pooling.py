"""Sums of losses under labels: clusters, times, or random buckets."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from finalist.arrays import Array, Floats, Integers

BUCKETS = 2048
_MOST_RESAMPLED_UNITS = 10_000
_MOST_CELLS = 4_000_000


class Units(NamedTuple):
    """Mean losses, units × candidates, and each unit's weight (None when all are equal)."""

    losses: Floats
    weights: Floats | None


@dataclass(frozen=True, eq=False)
class Pooled:
    """For each of the `labels`, which ascend: weighted sums of values, and the weight."""

    labels: Integers
    sums: Floats
    weights: Floats

    @classmethod
    def zeros(cls, labels: Integers, columns: int) -> Self:
        return cls(labels, np.zeros((len(labels), columns)), np.zeros(len(labels)))

    def add(self, labels: Integers, values: Array, weights: Floats | None) -> None:
        present: Integers | slice = slice(None)
        if len(self.labels) > len(labels) or self.labels[-1] >= len(self.labels):
            distinct, labels = np.unique(labels, return_inverse=True)
            present = np.searchsorted(self.labels, distinct)
        count = len(self.weights[present])
        self.sums[present] += _sums_by(labels, count, values, weights)
        self.weights[present] += np.bincount(labels, weights, count)

    def __add__(self, other: "Pooled") -> "Pooled":
        both = Pooled.zeros(np.union1d(self.labels, other.labels), self.sums.shape[1])
        for each in self, other:
            places = np.searchsorted(both.labels, each.labels)
            both.sums[places] += each.sums
            both.weights[places] += each.weights
        return both

    def units(self, columns: Integers | slice = slice(None), sign: float = 1.0) -> Units:
        """The means under the labels that carry weight."""
        used = self.weights > 0
        means = self.sums[:, columns][used]
        means /= sign * self.weights[used, None]
        return Units(means, self.weights[used])


def _sums_by(labels: Integers, count: int, values: Array, weights: Floats | None) -> Floats:
    """In the order that the values lie in memory."""
    if values.strides[0] == values.itemsize and len(values) > 2 * count:
        columns = (column if weights is None else column * weights for column in values.T)
        return np.array([np.bincount(labels, column, count) for column in columns], float).T
    from scipy.sparse import csc_array

    weights = np.ones(len(labels)) if weights is None else weights
    members = csc_array((weights, labels, np.arange(len(labels) + 1)), (count, len(labels)))
    return np.asarray(members @ values)


def needs_buckets(units: int, columns: int) -> bool:
    """Whether there are too many units to resample one by one."""
    return units > _MOST_RESAMPLED_UNITS or (units > BUCKETS and units * columns > _MOST_CELLS)


def bucket_of(units: Integers) -> Integers:
    """As if at random: dealing out a sorted file in turn would make the buckets too alike.

    This is SplitMix64's hash, so a unit's bucket is the same however the rows are cut into parts.
    """
    state = (units.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return (state // np.uint64(2**64 // BUCKETS)).astype(np.intp)
