"""Exact guarantees for independent rows that each pass or fail."""

import math
from functools import partial

import numpy as np

from finalist.arrays import Floats
from finalist.bounds.betting import Histograms
from finalist.bounds.binomial import (
    binomial_lower,
    binomial_upper,
    local_binomial_upper,
    sign_test,
)
from finalist.risk.blocks import Blocks
from finalist.risk.table import LossTable
from finalist.selection.evidence import Evidence, Question
from finalist.selection.rule import ROUNDING


def counts_errors(table: LossTable) -> bool:
    """Whether each unit is one unweighted row that passes or fails."""
    return table.measure.pass_fail and table.sampling.unit_weights is None


def pass_fail_evidence(question: Question) -> Evidence:
    """The local binomial bound, regret by paired betting, and contenders by the sign test."""
    table, leaders, pick = question.table, question.leaders, question.pick
    rows, passing = table.rows, table.measure.loss_range[0]
    fails = 1 - table.measure.higher_is_better
    errors = table.sums[question.columns] - passing * rows
    shared = table.summed(question.columns, partial(_shared_failures, leaders, fails))
    wins, defeats = errors - shared, errors[leaders, None] - shared  # of each leader

    differences = np.stack([wins[0], rows - wins[0] - defeats[0], defeats[0]], axis=1)
    paired = Histograms(differences[:, None, :], np.ones(1), rows)
    if isinstance(question.tolerance, float):
        extra_errors = math.floor(rows * (min(question.tolerance, 1.0) + 2 * ROUNDING))
        method = "local binomial"
        bound = local_binomial_upper(errors.astype(int), pick, rows, question.delta, extra_errors)
    else:  # a tolerance drawn from the rows voids the local argument
        method, bound = "binomial", float(binomial_upper(errors[pick], rows, question.bound_level))
    return Evidence(
        method=method,
        bound=passing + bound,
        excess=2 * paired.upper_bounds(question.pair_level) - 1,
        beaten=np.asarray((sign_test(wins, defeats) <= question.pair_level).any(axis=0)),
        lows=passing + binomial_lower(errors, rows, question.interval_level),
        highs=passing + binomial_upper(errors, rows, question.interval_level),
    )


def _shared_failures(leaders: list[int], fails: int, blocks: Blocks) -> Floats:
    """Leaders × columns. Single precision counts a block's rows exactly."""
    shared = np.zeros((len(leaders), len(blocks.columns)))
    for block in blocks:
        failures = (block.values == fails).astype(np.float32)
        shared += failures[:, leaders].T @ failures
    return shared
