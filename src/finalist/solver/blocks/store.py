"""Room for the pool's columns, which are only ever added to."""

from typing import Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import DenseColumns, SparseColumns

_CHUNK_CELLS = 2**16


class DenseStore:
    def __init__(self, most: int, weights: Floats, dtype: type) -> None:
        # Pages that are never written cost no memory.
        self.view = DenseColumns(np.empty((most, len(weights)), dtype))
        self.squares = np.empty(most)
        self.mean_length = len(weights)
        self.columns_at_once = max(_CHUNK_CELLS // len(weights), 1)
        self._weights, self._count = weights, 0

    def append(self, columns: Floats) -> Integers:
        """Return their slots."""
        span = slice(self._count, self._count + len(columns))
        self.view.values[span], self.squares[span] = columns, columns**2 @ self._weights
        self._count = span.stop
        return np.arange(span.start, span.stop)


class SparseStore:
    columns_at_once = 4096

    def __init__(self, most: int, weights: Floats, dtype: type) -> None:
        starts = np.zeros(most + 1, np.int64)
        self.view = SparseColumns(starts, np.empty(0, np.uint32), np.empty(0, dtype))
        self.squares = np.empty(most)
        self._weights, self._count = weights, 0

    @property
    def mean_length(self) -> float:
        """As the dense cells that would take as long to read."""
        return float(20 + 5 * self.view.starts[self._count] / max(self._count, 1))

    def append(self, columns: Any) -> Integers:
        """Return their slots."""
        from scipy.sparse import csr_array

        columns = csr_array(columns)
        slots = np.arange(self._count, self._count + columns.shape[0])
        starts, rows, values = self.view
        span = slice(starts[self._count], starts[self._count] + columns.nnz)
        if span.stop > len(rows):
            rows, values = (_widened(each, span) for each in (rows, values))
            self.view = SparseColumns(starts, rows, values)
        rows[span], values[span] = columns.indices, columns.data
        starts[slots + 1] = span.start + columns.indptr[1:]
        self.squares[slots] = columns.power(2) @ self._weights
        self._count += len(slots)
        return slots


def _widened(array: Any, span: slice) -> Any:
    wider = np.empty(max(span.stop, len(array) * 3 // 2), array.dtype)
    wider[: span.start] = array[: span.start]
    return wider
