"""A growing stock of the design's columns, and the products that a search takes with them."""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel
from finalist.solver.design import Design

WIDEST_LOOPED = 32  # the products within a wider group are a job for BLAS
_CHUNK_CELLS = 2**17
_FEWEST_ROWS, _FEWEST_COLUMNS = 256, 4


class Stock:
    """Columns × rows, dense or sparse as the design is."""

    def __init__(self, design: Design, first: Floats) -> None:
        self._design = design
        self._values: Any = first.copy()
        if design.sparse:
            from scipy.sparse import csr_array

            self._values = csr_array(first)

    def append(self, features: Integers) -> None:
        if self._design.sparse:
            from scipy.sparse import vstack

            self._values = vstack([self._values, self._design.columns(features)])
            return
        old, rows = self._values.shape
        self._values.resize((old + len(features), rows), refcheck=False)  # no view of it is kept
        step = max(_CHUNK_CELLS // rows, _FEWEST_COLUMNS)
        for start in range(0, len(features), step):
            some = self._design.columns(features[start : start + step])
            self._values[old + start : old + start + step] = some

    def pick(self, columns: Integers) -> "Pick":
        return Pick(self._values, columns)

    def correlate(self, vectors: Floats) -> Floats:
        """Vectors × columns, from vectors × rows."""
        return np.ascontiguousarray(vectors @ self._values.T)

    def bands(self, weights: Floats, starts: Integers, widest: int) -> Floats:
        """At [d, j], the weighted product of columns j and j + d, if they share a group."""
        bands, wide = np.zeros((widest, starts[-1])), widest > WIDEST_LOOPED
        if not self._design.sparse and not wide:
            fill_bands(self._values, weights, starts[1:], bands)
        elif widest == 1:
            bands[0] = self._values.power(2) @ weights
        else:
            for first, stop in pairwise(starts[1:] if wide else starts[[0, -1]]):
                own = np.arange(stop - first)
                others = np.minimum(own + np.arange(widest)[:, None], own[-1])
                bands[:, first:stop] = self.pick(first + own).products(weights)[own, others]
        return bands


class Pick:
    """Some of the stock's columns. Long dense ones are read a stretch at a time, not copied."""

    def __init__(self, values: Any, columns: Integers) -> None:
        self._values, self.columns = values, columns
        self._step = max(_CHUNK_CELLS // (len(columns) + 1), _FEWEST_ROWS)
        long = isinstance(values, np.ndarray) and values.shape[1] > self._step
        self._whole = None if long else [(slice(None), values[columns])]

    def combine(self, coefs: Floats) -> Floats:
        """Vectors × rows, from vectors × columns."""
        sums = np.empty((len(coefs), self._values.shape[1]))
        for rows, block in self._stretches():
            sums[:, rows] = coefs @ block
        return sums

    def correlate(self, vectors: Floats) -> Floats:
        """Vectors × columns, from vectors × rows."""
        return _total(vectors[:, rows] @ block.T for rows, block in self._stretches())

    def products(self, weights: Floats, *, with_all: bool = False) -> Floats:
        """The weighted products of these columns with each other, or with all the stock."""
        return _total(
            (block * weights[rows]) @ (self._values[:, rows] if with_all else block).T
            for rows, block in self._stretches()
        )

    def _stretches(self) -> Iterable[tuple[slice, Any]]:
        if self._whole:
            return self._whole
        starts = range(0, self._values.shape[1], self._step)
        stretches = (slice(start, start + self._step) for start in starts)
        return ((rows, self._values[self.columns, rows]) for rows in stretches)


def _total(parts: Iterable[Any]) -> Floats:
    total = reduce(iadd, parts)
    return total if isinstance(total, np.ndarray) else np.asarray(total.toarray())


@kernel
def fill_bands(values: Floats, weights: Floats, starts: Integers, bands: Floats) -> None:
    """Write the weighted product of columns j and j + d of a group to bands[d, j]."""
    for group in range(len(starts) - 1):
        for column in range(starts[group], starts[group + 1]):
            for other in range(column, starts[group + 1]):
                total = 0.0
                for row in range(len(weights)):
                    total += weights[row] * values[column, row] * values[other, row]
                bands[other - column, column] = total
