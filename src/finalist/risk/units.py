"""A loss table seen as independent units: rows, clusters or blocks of time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.risk.table import LossTable

_MOST_RESAMPLED_UNITS = 10_000
_MOST_CELLS = 4_000_000
_BUCKETS = 2048


class Units(NamedTuple):
    """Mean losses, units × candidates, and each unit's weight (None when all are equal)."""

    losses: Floats
    weights: Floats | None


def unit_blocks(table: LossTable, columns: Integers) -> Iterator[Units]:
    """Yield every unit that carries weight, in blocks."""
    if table.sampling.unit_of_row is None:
        yield from (block for _, block in _row_blocks(table, columns))
    else:
        yield units_by(table, columns, table.sampling.unit_of_row)


def units_by(table: LossTable, columns: Integers, labels: Integers) -> Units:
    """One unit for each label that carries weight, in the labels' order."""
    labelled = ((labels[rows], block) for rows, block in _row_blocks(table, columns))
    return _pool(labelled, int(labels.max()) + 1, len(columns))


def _row_blocks(table: LossTable, columns: Integers) -> Iterator[tuple[slice | Integers, Units]]:
    weights = table.sampling.row_weights
    for rows, losses in table.blocks(columns):
        yield rows, Units(losses, None if weights is None else weights[rows])


def resampling_units(table: LossTable, columns: Integers) -> Units:
    """All units at once; a large table's are pooled at random into independent buckets."""
    blocks = unit_blocks(table, columns)
    units = table.sampling.units
    if units > _MOST_RESAMPLED_UNITS or (units > _BUCKETS and units * len(columns) > _MOST_CELLS):
        # Not in turn: dealing out a sorted file would make the buckets too alike.
        random = np.random.default_rng(0)
        labelled = (((random.random(len(b.losses)) * _BUCKETS).astype(int), b) for b in blocks)
        return _pool(labelled, _BUCKETS, len(columns))
    losses, weights = zip(*blocks, strict=True)
    return Units(np.concatenate(losses), None if weights[0] is None else np.concatenate(weights))


def _pool(labelled: Iterable[tuple[Integers, Units]], labels: int, columns: int) -> Units:
    """The weighted mean losses, and the total weight, under each label."""
    from scipy.sparse import csr_array

    sums, totals = np.zeros((labels, columns)), np.zeros(labels)
    for block_labels, block in labelled:
        weights = np.ones(len(block_labels)) if block.weights is None else block.weights
        present, position = np.unique(block_labels, return_inverse=True)
        sums[present] += csr_array((weights, (position, np.arange(len(weights))))) @ block.losses
        totals[present] += np.bincount(position, weights)
    used = totals > 0
    return Units(sums[used] / totals[used, None], totals[used])
