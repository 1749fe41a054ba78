"""A growing stock of the design's columns, and the products that a search takes with them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel
from finalist.solver.design import Design

_CHUNK_CELLS = 2**16
_FEWEST_ROWS = 256


class DenseStock:
    """Long columns are read a stretch at a time, so that no second copy of them is made."""

    def __init__(self, design: Design, first: Floats) -> None:
        self._design, self._values = design, first.copy()

    def append(self, features: Integers) -> None:
        old, rows = self._values.shape
        self._values.resize((old + len(features), rows), refcheck=False)  # no view outlives a call
        step = max(_CHUNK_CELLS // rows, 1)
        for start in range(0, len(features), step):
            some = self._design.columns(features[start : start + step])
            self._values[old + start : old + start + step] = some

    def combine(self, coefs: Floats, columns: Integers) -> Floats:
        """Vectors × rows, from vectors × `columns`."""
        return np.concatenate([coefs @ block for _, block in self._stretches(columns)], axis=1)

    def correlate(self, vectors: Floats, columns: Integers | None = None) -> Floats:
        """Vectors × `columns`, or × all the stock, from vectors × rows."""
        if columns is None:
            return vectors @ self._values.T
        products = np.zeros((len(vectors), len(columns)))
        for rows, block in self._stretches(columns):
            products += vectors[:, rows] @ block.T
        return products

    def products(self, weights: Floats, columns: Integers, *, with_all: bool = False) -> Floats:
        """The weighted products of these columns with each other, or with all the stock."""
        products = np.zeros((len(columns), len(self._values if with_all else columns)))
        for rows, block in self._stretches(columns):
            products += (block * weights[rows]) @ (self._values[:, rows] if with_all else block).T
        return products

    def bands(self, weights: Floats, starts: Integers, widest: int) -> Floats:
        """At [d, j], the weighted product of columns j and j + d, if they share a group."""
        bands = np.zeros((widest, len(self._values)))
        _fill_bands(self._values, weights, starts, bands)
        return bands

    def _stretches(self, columns: Integers) -> Iterator[tuple[slice, Floats]]:
        step = max(_CHUNK_CELLS // (len(columns) + 1), _FEWEST_ROWS)
        for start in range(0, self._values.shape[1], step):
            rows = slice(start, start + step)
            yield rows, self._values[columns, rows]


class SparseStock:
    """The same methods, on columns that stay sparse."""

    def __init__(self, design: Design, first: Floats) -> None:
        from scipy.sparse import csr_array

        self._design = design
        self._values: Any = csr_array(first)

    def append(self, features: Integers) -> None:
        from scipy.sparse import vstack

        self._values = vstack([self._values, self._design.columns(features)], format="csr")

    def combine(self, coefs: Floats, columns: Integers) -> Floats:
        return np.ascontiguousarray(coefs @ self._values[columns])

    def correlate(self, vectors: Floats, columns: Integers | None = None) -> Floats:
        block = self._values if columns is None else self._values[columns]
        return np.ascontiguousarray((block @ vectors.T).T)

    def products(self, weights: Floats, columns: Integers, *, with_all: bool = False) -> Floats:
        block = self._values[columns]
        weighted = block.copy()
        weighted.data *= weights[weighted.indices]
        return np.ascontiguousarray(((self._values if with_all else block) @ weighted.T).toarray().T)

    def bands(self, weights: Floats, starts: Integers, widest: int) -> Floats:
        if widest == 1:
            return np.asarray(self._values.power(2) @ weights)[None]
        return bands_of(self.products(weights, np.arange(starts[-1])), widest)


def bands_of(matrix: Floats, widest: int) -> Floats:
    """At [d, j], matrix[j, j + d]."""
    columns = np.arange(len(matrix))
    return matrix[columns, np.minimum(columns + np.arange(widest)[:, None], len(matrix) - 1)]


@kernel
def _fill_bands(values: Floats, weights: Floats, starts: Integers, bands: Floats) -> None:
    for group in range(1, len(starts) - 1):
        for column in range(starts[group], starts[group + 1]):
            for other in range(column, starts[group + 1]):
                total = 0.0
                for row in range(len(weights)):
                    total += weights[row] * values[column, row] * values[other, row]
                bands[other - column, column] = total
