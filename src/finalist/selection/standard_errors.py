"""Paired standard errors, by independent units."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.risk.pooling import Units
from finalist.risk.table import LossTable
from finalist.risk.units import summed_over_units


def paired_standard_errors(table: LossTable, columns: Integers, risks: Floats, base: int) -> Floats:
    """Of each of `columns`' finite risks less that at position `base` among them."""
    scales = np.maximum(table.magnitudes[columns], table.magnitudes[columns[base]])
    scales = np.where(scales > 0, scales, 1.0)  # so that squares neither overflow nor vanish
    squares, total = summed_over_units(table, columns, partial(_squares, risks, base, scales))
    units = table.sampling.units
    return np.asarray(scales * np.sqrt(squares * units / max(units - 1, 1)) / total)


def _squares(
    risks: Floats, base: int, scales: Floats, blocks: Iterator[Units]
) -> tuple[Floats, float]:
    squares, total = np.zeros(len(risks)), 0.0
    for losses, weights in blocks:
        deviations = ((losses - risks) - (losses[:, [base]] - risks[base])) / scales
        shares = np.ones(len(losses)) if weights is None else weights
        squares += shares**2 @ deviations**2
        total += float(shares.sum())
    return squares, total
