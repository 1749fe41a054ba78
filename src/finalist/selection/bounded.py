"""Finite-sample guarantees for losses in a known range, by betting."""

import numpy as np

from finalist.bounds.betting import Histograms
from finalist.risk.units import unit_blocks
from finalist.selection.evidence import Evidence, Question


def betting_evidence(question: Question) -> Evidence:
    """Bet on each candidate's losses, and on their differences from each leader's."""
    table, count = question.table, len(question.columns)
    low, high = table.measure.loss_range
    width, largest = high - low, table.sampling.largest_unit_weight
    assert largest is not None
    weights = table.sampling.unit_weights
    all_stakes = None if weights is None else weights[weights > 0] / largest
    # Rows of weight zero count: the number that have weight is not fixed beforehand.
    units = table.rows if weights is None else len(weights)
    own, *paired = (
        Histograms.empty(count, units, all_stakes) for _ in range(1 + len(question.leaders))
    )
    for block in unit_blocks(table, question.columns):
        values = np.clip((block.losses - low) / width, 0, 1, order="F")  # counted by column
        stakes = None if block.weights is None else block.weights / largest
        own.add(values, stakes)
        values /= 2
        for leader, histograms in zip(question.leaders, paired, strict=True):
            histograms.add((values[:, [leader]] + 0.5) - values, stakes)

    level = question.pair_level
    return Evidence(
        method="betting",
        bound=low + width * float(own.upper_bounds(question.bound_level)[question.pick]),
        regret=question.regret(width * (2 * paired[0].upper_bounds(level) - 1)),
        beaten=np.any([histograms.surely_below(0.5, level) for histograms in paired], axis=0),
        lows=low + width * own.lower_bounds(question.interval_level),
        highs=low + width * own.upper_bounds(question.interval_level),
    )
