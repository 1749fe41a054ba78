"""Paired standard errors, by independent units."""

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.risk.table import LossTable
from finalist.risk.units import unit_blocks


def paired_standard_errors(table: LossTable, columns: Integers, risks: Floats, base: int) -> Floats:
    """Of each of `columns`' finite risks less that at position `base` among them."""
    squares, total = np.zeros(len(columns)), 0.0
    scales = np.maximum(table.magnitudes[columns], table.magnitudes[columns[base]])
    scales = np.where(scales > 0, scales, 1.0)  # so that squares neither overflow nor vanish
    for losses, weights in unit_blocks(table, columns):
        deviations = ((losses - risks) - (losses[:, [base]] - risks[base])) / scales
        shares = np.ones(len(losses)) if weights is None else weights
        squares += shares**2 @ deviations**2
        total += float(shares.sum())
    units = table.sampling.units
    return np.asarray(scales * np.sqrt(squares * units / max(units - 1, 1)) / total)
