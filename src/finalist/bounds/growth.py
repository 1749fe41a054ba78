"""How richly the columns of a small 0/1 table label its rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import as_numbers, refuse_first
from finalist.errors import InputError

MOST_ROWS = 16
MOST_COLUMNS = 4096
_CHUNK_CELLS = 2**20


@dataclass(frozen=True)
class SeenGrowth:
    """Lower bounds only: other rows may be labelled more richly, so no guarantee rests on them."""

    growth_at_least: tuple[int, ...]
    """For k = 0, 1, ...: the most distinct patterns on any k of the distinct rows."""
    vc_dimension_at_least: int
    """The most rows on which every pattern occurs."""


def seen_growth(table: ArrayLike) -> SeenGrowth:
    """Try every subset of the rows. The limit is 16 distinct rows and 4,096 distinct columns."""
    values = as_numbers(table, "table")
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"The table must be rows × candidates; got shape {values.shape}.")
    refuse_first((values != 0) & (values != 1), values, "table", "is neither 0 nor 1.")
    rows = list({row.tobytes(): row for row in values.astype(bool)}.values())
    if len(rows) > MOST_ROWS:
        raise InputError(f"The limit is {MOST_ROWS} distinct rows; the table has {len(rows):,}.")
    bits = 1 << np.arange(len(rows))
    patterns = np.unique(bits @ np.array(rows)).astype(np.uint16)
    if len(patterns) > MOST_COLUMNS:
        raise InputError(f"The limit is {MOST_COLUMNS:,} distinct columns; got {len(patterns):,}.")
    subsets = np.arange(2 ** len(rows)).astype(np.uint16)
    growth = np.zeros(len(rows) + 1, int)
    for chunk in np.array_split(subsets, 1 + len(subsets) * len(patterns) // _CHUNK_CELLS):
        seen = np.sort(chunk[:, None] & patterns, axis=1, kind="stable")
        sizes = np.count_nonzero(chunk[:, None] & bits, axis=1)
        np.maximum.at(growth, sizes, 1 + np.count_nonzero(np.diff(seen, axis=1), axis=1))
    shattered = np.flatnonzero(growth == 2 ** np.arange(len(growth)))
    return SeenGrowth(tuple(growth.tolist()), int(shattered[-1]))
