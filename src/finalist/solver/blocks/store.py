"""Room for the pool's columns, which are only ever added to.

There is room for all of them from the start, since pages that are never written cost no memory.
"""

from typing import Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import DenseColumns, SparseColumns

_CHUNK_CELLS = 2**16


class DenseStore:
    def __init__(self, most: int, cells: int, weights: Floats, dtype: type) -> None:
        self.view = DenseColumns(np.empty(cells, dtype).reshape(most, -1))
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
    def __init__(self, most: int, cells: int, weights: Floats, dtype: type) -> None:
        starts = np.zeros(most + 1, np.int64)
        # Taking columns from a CSR matrix reads all of it, so take many.
        self.columns_at_once = max(most // 16, 1024)
        self.view = SparseColumns(starts, np.empty(cells, np.uint32), np.empty(cells, dtype))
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
        rows[span], values[span] = columns.indices, columns.data
        starts[slots + 1] = span.start + columns.indptr[1:]
        self.squares[slots] = columns.power(2) @ self._weights
        self._count += len(slots)
        return slots
