"""A growing stock of the design's columns, and the products that a search takes with them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel
from finalist.solver.design import Design
from finalist.solver.design.dense import DenseDesign

WIDEST_LOOPED = 32  # the products within a wider group are a job for BLAS
_CHUNK_CELLS = 2**17
_FEWEST_ROWS, _FEWEST_COLUMNS = 256, 4
_CELLS_ALWAYS_COPIED = 2**20
_ROW_VECTORS = 20  # about how many a fit holds; they take their room from copies of columns
_MOST_COPIED = 0.7  # as a share of what is then left of X's size
_ALL = slice(None)

_Blocks: TypeAlias = Iterable[tuple[slice, Any]]
"""Each run of rows, with some columns' values there."""


class Stock:
    """Columns × rows, dense or sparse as the design is: the `first` ones, and then `features`."""

    def __init__(self, design: Design, first: Floats, *, always_copied: bool) -> None:
        self._design, self._first = design, first
        self.features: Integers = np.empty(0, np.int64)
        self.rows = first.shape[1]
        spare = design.stored - _ROW_VECTORS * self.rows
        room = max(_MOST_COPIED * spare, _CELLS_ALWAYS_COPIED)
        self._most_copied = np.inf if always_copied else room / self.rows
        self._copy: Any = first.copy()
        """None once it would be most of a large X. The columns are then read from X itself."""
        if design.sparse:
            from scipy.sparse import csr_array

            self._copy = csr_array(first)

    def __len__(self) -> int:
        return len(self._first) + len(self.features)

    def append(self, features: Integers) -> None:
        design, old = self._design, len(self)
        self.features = np.concatenate([self.features, features])
        if design.sparse:
            from scipy.sparse import vstack

            self._copy = vstack([self._copy, design.columns(features)])
        elif len(self) > self._most_copied:
            self._copy = None
        else:
            self._copy.resize((len(self), self.rows), refcheck=False)  # no view of it is kept
            step = max(_CHUNK_CELLS // self.rows, _FEWEST_COLUMNS)
            for start in range(0, len(features), step):
                some = design.columns(features[start : start + step])
                self._copy[old + start : old + start + step] = some

    def read(self, columns: Integers, rows: slice) -> Any:
        """A new array of these columns × rows."""
        if self._copy is not None:
            return self._copy[columns] if rows is _ALL else self._copy[columns, rows]
        assert isinstance(self._design, DenseDesign)
        places = columns - len(self._first)
        stretch = replace(self._design, rows=self._design.rows[rows])
        block = stretch.columns(self.features[np.maximum(places, 0)])  # any will do for `first`
        block[places < 0] = self._first[columns[places < 0], rows]
        return block

    def pick(self, columns: Integers) -> "Pick":
        stretches = self._stretches(len(columns))
        if len(stretches) == 1 or (self._copy is None and 2 * len(columns) <= self._most_copied):
            held = list(self._blocks_of(columns, stretches))
            return Pick(columns, self.rows, lambda: held)
        return Pick(columns, self.rows, lambda: self._blocks_of(columns, stretches))

    def correlate(self, vectors: Floats) -> Floats:
        """Vectors × columns, from vectors × rows."""
        parts = (vectors[:, rows] @ block.T for rows, block in self._blocks())
        return np.ascontiguousarray(_total(parts))

    def products(self, columns: Integers, weights: Floats) -> Floats:
        """The weighted products of these columns with all."""
        blocks = self._blocks(len(columns))
        return _total((block[columns] * weights[rows]) @ block.T for rows, block in blocks)

    def bands(self, weights: Floats, starts: Integers, widest: int) -> Floats:
        """At [d, j], the weighted product of columns j and j + d, if they share a group."""
        bands, wide = np.zeros((widest, starts[-1])), widest > WIDEST_LOOPED
        if not self._design.sparse and not wide:
            for rows, block in self._blocks():
                add_bands(block, weights[rows], starts[1:], bands)
        elif widest == 1:
            bands[0] = self._copy.power(2) @ weights
        else:
            for first, stop in pairwise(starts[1:] if wide else starts[[0, -1]]):
                own = np.arange(stop - first)
                others = np.minimum(own + np.arange(widest)[:, None], own[-1])
                bands[:, first:stop] = self.pick(first + own).products(weights)[own, others]
        return bands

    def _blocks(self, copied: int = 0) -> _Blocks:
        """All the columns, for a caller that will copy so many of each block."""
        if self._copy is None:
            return self._blocks_of(np.arange(len(self)), self._stretches(len(self)))
        if not copied or len(stretches := self._stretches(copied)) == 1:
            return [(_ALL, self._copy)]
        return [(rows, self._copy[:, rows]) for rows in stretches]

    def _stretches(self, count: int) -> list[slice]:
        """Runs of rows, short enough that so many columns of one take little room."""
        step = max(_CHUNK_CELLS // (count + 1), _FEWEST_ROWS)
        if self.rows <= step or self._design.sparse:
            return [_ALL]
        return [slice(start, start + step) for start in range(0, self.rows, step)]

    def _blocks_of(self, columns: Integers, stretches: list[slice]) -> _Blocks:
        return ((rows, self.read(columns, rows)) for rows in stretches)


class Pick(NamedTuple):
    """Some of the stock's columns. Where a copy would be large, each use reads them anew."""

    columns: Integers
    rows: int
    blocks: Callable[[], _Blocks]

    def combine(self, coefs: Floats) -> Floats:
        """Vectors × rows, from vectors × columns."""
        sums = np.empty((len(coefs), self.rows))
        for rows, block in self.blocks():
            sums[:, rows] = coefs @ block
        return sums

    def correlate(self, vectors: Floats) -> Floats:
        """Vectors × columns, from vectors × rows."""
        return _total(vectors[:, rows] @ block.T for rows, block in self.blocks())

    def products(self, weights: Floats) -> Floats:
        """The weighted products of these columns with each other."""
        return _total((block * weights[rows]) @ block.T for rows, block in self.blocks())


def _total(parts: Iterable[Any]) -> Floats:
    total = reduce(iadd, parts)
    return total if isinstance(total, np.ndarray) else np.asarray(total.toarray())


@kernel
def add_bands(values: Floats, weights: Floats, starts: Integers, bands: Floats) -> None:
    """Add the weighted product of columns j and j + d of a group to bands[d, j]."""
    for group in range(len(starts) - 1):
        for column in range(starts[group], starts[group + 1]):
            for other in range(column, starts[group + 1]):
                total = 0.0
                for row in range(len(weights)):
                    total += weights[row] * values[column, row] * values[other, row]
                bands[other - column, column] += total
