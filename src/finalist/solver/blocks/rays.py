"""Solve for the lengths of the nonzero blocks, with their directions held.

That is a lasso with one column for each block, so its passes are cheap. Afterwards each block's
pull along its own direction is exactly right, and the duality gap is of second order in the error
that is left, where it was of first.
"""

import math

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import DenseColumns
from finalist.solver.blocks.descent import descend
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Progress, Quadratic
from finalist.solver.compiled import kernel
from finalist.solver.vectors import assign, clear, dot, is_zero


class Rays:
    """For a spherical penalty, dense columns and one output. The blocks keep their numbers."""

    def __init__(self, pool: Pooled, weights: Floats, dtype: type) -> None:
        most = len(pool.starts) - 1 + pool.sizes[-1]
        self._weights: Floats = weights.astype(dtype)
        self._lengths = np.zeros(most)
        starts, stops, sizes = np.zeros((3, len(pool.starts)), np.int64)
        # Pages that are never written cost no memory.
        columns = DenseColumns(np.empty((most, len(weights)), dtype))
        slots, squares = np.arange(most), np.empty(most)
        self._pool = Pooled(columns, slots, squares, starts, stops, sizes, pool.stiffness.copy())

    def descend(
        self,
        penalty: BlockPenalty,
        pool: Pooled,
        model: Quadratic,
        blocks: Integers,
        enough: Progress,
        most_passes: int,
    ) -> None:
        nonzero = np.empty_like(blocks)
        rays, lengths = self._pool, self._lengths
        count, width = _trace(pool, model.coefs, blocks, self._weights, rays, lengths, nonzero)
        scratch = model.scratch.ravel()[: len(model.scratch) * width].reshape(-1, width or 1)
        along = Quadratic(model.alpha, lengths[:width], model.rows, model.row_scratch, scratch)
        if count > 1:
            descend(penalty, rays, along, nonzero[:count], enough, most_passes)
            _stretch(pool, model.coefs, nonzero[: count - 1], rays.starts, lengths)


@kernel
def _trace(
    pool: Pooled,
    coefs: Floats,
    blocks: Integers,
    weights: Floats,
    rays: Pooled,
    lengths: Floats,
    nonzero: Integers,
) -> tuple[int, int]:
    """Fill `rays` with the free columns and each X β/‖β‖; return how many blocks and columns."""
    source, columns = pool.columns.values, rays.columns.values  # type: ignore[attr-defined]
    free, width = blocks[-1], pool.sizes[-1]
    for slot in range(width):
        assign(source[slot], columns[slot])
        lengths[slot], rays.squares[slot] = 0.0, 1.0
    rays.stops[free] = rays.sizes[free] = width
    count = 0
    for block in blocks[:-1]:
        start, stop = pool.starts[block], pool.stops[block]
        if is_zero(coefs[start:stop]):
            continue
        length, column = math.sqrt(dot(coefs[start:stop], coefs[start:stop])), columns[width]
        clear(column)
        pool.columns.accumulate(pool.slots[start:stop], coefs[start:stop], column)
        square, inverse = column.dtype.type(0), column.dtype.type(1 / length)
        for row in range(len(column)):
            column[row] *= inverse
            square += weights[row] * column[row] * column[row]
        lengths[width], rays.squares[width] = length, max(square, 1e-15 * pool.squares[start])
        rays.starts[block], rays.stops[block], rays.sizes[block] = width, width + 1, 1
        nonzero[count] = block
        count += 1
        width += 1
    nonzero[count] = free
    return count + 1, width


@kernel
def _stretch(
    pool: Pooled, coefs: Floats, blocks: Integers, places: Integers, lengths: Floats
) -> None:
    for block in blocks:
        values = coefs[pool.starts[block] : pool.stops[block]]
        factor = lengths[places[block]] / math.sqrt(dot(values, values))
        for index in range(len(values)):
            values[index] *= factor
