"""Solve for the lengths of the nonzero blocks, with their directions held.

That is a lasso with one column for each block, so its passes are cheap. Afterwards each block's
pull along its own direction is exactly right, and the duality gap is of second order in the error
that is left, where it was of first.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import DenseColumns
from finalist.solver.blocks.pool import Pooled
from finalist.solver.compiled import leaf
from finalist.solver.vectors import assign, clear, dot, is_zero


class Rays(NamedTuple):
    """For a spherical penalty, dense columns and one output. The blocks keep their numbers."""

    pool: Pooled
    lengths: Floats
    blocks: Integers
    wanted: bool

    @classmethod
    def beside(cls, pool: Pooled, wanted: bool) -> Self:
        if not wanted or not isinstance(pool.columns, DenseColumns):
            return cls(pool, np.empty(0), np.empty(0, np.int64), False)
        values, free = pool.columns.values, pool.sizes[-1]
        most = len(pool.starts) - 1 + free
        # Pages that are never written cost no memory.
        columns = np.empty((most, values.shape[1]), values.dtype)
        columns[:free] = values[:free]
        starts, stops, sizes, blocks = np.zeros((4, len(pool.starts)), np.int64)
        stops[-1] = sizes[-1] = free
        tables = np.arange(most), np.ones(most), starts, stops, sizes, pool.stiffness.copy()
        return cls(Pooled(DenseColumns(columns), *tables), np.empty(most), blocks, True)


@leaf
def trace(
    pool: Pooled,
    coefs: Floats,
    blocks: Integers,
    rays: Rays,
    columns: Floats | None,
    weights: Floats,
) -> int:
    """Write each nonzero block's X β/‖β‖ to the rays' `columns`; return how many there are."""
    count = 0
    if columns is not None:  # Numba leaves this out for a sparse pool
        free = pool.sizes[-1]
        assign(coefs[:free], rays.lengths[:free])
        for block in blocks[:-1]:
            start, stop, slot = pool.starts[block], pool.stops[block], free + count
            if is_zero(coefs[start:stop]):
                continue
            length, column = math.sqrt(dot(coefs[start:stop], coefs[start:stop])), columns[slot]
            clear(column)
            pool.columns.accumulate(pool.slots[start:stop], coefs[start:stop], column)
            square, inverse = 0.0, column.dtype.type(1 / length)
            for row in range(len(column)):
                column[row] *= inverse
                square += weights[row] * (column[row] * column[row])
            rays.lengths[slot] = length
            rays.pool.squares[slot] = max(square, 1e-15 * pool.squares[start])
            rays.pool.starts[block], rays.pool.stops[block] = slot, slot + 1
            rays.pool.sizes[block], rays.blocks[count] = 1, block
            count += 1
        rays.blocks[count] = blocks[-1]
    return count


@leaf
def stretch(pool: Pooled, coefs: Floats, rays: Rays, count: int) -> None:
    """Give the blocks their rays' lengths."""
    assign(rays.lengths[: pool.sizes[-1]], coefs[: pool.sizes[-1]])
    for block in rays.blocks[:count]:
        values = coefs[pool.starts[block] : pool.stops[block]]
        factor = rays.lengths[rays.pool.starts[block]] / math.sqrt(dot(values, values))
        for index in range(len(values)):
            values[index] *= factor
