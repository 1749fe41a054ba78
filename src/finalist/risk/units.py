"""A loss table seen as independent units: rows, clusters or blocks of time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from finalist.arrays import Integers
from finalist.risk.blocks import Blocks, rows_in_cache
from finalist.risk.pooling import Pooled, Units
from finalist.risk.source import Summary
from finalist.risk.table import LossTable


def summed_over_units(
    table: LossTable, columns: Integers, summarise: Callable[[Iterator[Units]], Summary]
) -> Summary:
    """As `LossTable.summed`, over the units that carry weight."""
    if (labels := table.sampling.unit_of_row) is None:
        return table.summed(columns, partial(_of_rows, summarise))
    losses, weights = units_by(table, columns, labels)
    assert weights is not None
    starts = range(0, len(losses), step := rows_in_cache(len(columns)))
    return summarise(Units(losses[at : at + step], weights[at : at + step]) for at in starts)


def _of_rows(summarise: Callable[[Iterator[Units]], Summary], blocks: Blocks) -> Summary:
    return summarise(Units(block.losses, block.weights) for block in blocks)


def units_by(table: LossTable, columns: Integers, labels: Integers) -> Units:
    """One unit for each label that carries weight, in the labels' order."""
    return table.summed(columns, partial(_pooled, len(columns)), labels).units()


def _pooled(columns: int, blocks: Blocks) -> Pooled:
    pooled = Pooled.zeros(np.unique(blocks.tags), columns)
    for block in blocks:
        pooled.add(block.tags, block.losses, block.weights)
    return pooled


def resampling_units(table: LossTable, columns: Integers) -> Units:
    """All units at once; a large table's are pooled at random into independent buckets."""
    if buckets := table.buckets(columns):
        return buckets
    losses, weights = zip(*summed_over_units(table, columns, list), strict=True)
    matrix = np.ascontiguousarray(np.concatenate(losses))
    return Units(matrix, None if weights[0] is None else np.concatenate(weights))
