"""Asymptotic guarantees for losses with no known range, by the bootstrap-t.

A sample understates its own skewness. Risks are therefore bounded from resamples of half the
size, whose pivots are more skewed and have the same normal limit.

Among candidates with heavy tails, the winner is the one whose sample missed its tail, so its own
resamples give too small a critical value. It therefore takes at least what is usual among its
rivals. Taking their largest instead would let one spiky loser ruin the bounds of all.
"""

import math

import numpy as np

from finalist.arrays import Flags, Floats
from finalist.selection.evidence import Evidence, Question
from finalist.selection.pivots import critical_values, limits, standard_errors, studentise
from finalist.selection.resampling import Resamples

_MOST_SWAY = 1.25  # how far one rival can raise a critical value
_CHUNK_CELLS = 2**21


def bootstrap_evidence(
    question: Question, resamples: Resamples, random: np.random.Generator
) -> Evidence:
    """Bound each candidate's risk, and its difference from each leader's."""
    count, pick = len(question.columns), question.pick
    means, errors, below, above, one_sided, excess = np.empty((6, count))
    beaten = np.zeros(count, bool)
    width = max(_CHUNK_CELLS // max(resamples.draws.shape), 1)
    by_candidate = np.ascontiguousarray(resamples.losses.T)
    level, halves = question.pair_level, resamples.halved(random)
    for start in range(0, count, width):
        chunk = slice(start, start + width)
        losses = by_candidate[chunk]
        means[chunk], errors[chunk], pivots = studentise(losses, halves)
        below[chunk] = critical_values(-pivots, question.interval_level)
        above[chunk] = critical_values(pivots, question.interval_level)
        one_sided[chunk] = critical_values(pivots, question.bound_level)
        excess[chunk] = _excess_bounds(by_candidate[pick], losses, resamples, level)
        beaten[chunk] = excess[chunk] < 0
        for leader in question.leaders[1:]:
            differences = by_candidate[leader] - losses
            worth_testing = ~beaten[chunk] & _looks_negative(differences, resamples)
            if worth_testing.any():
                bounded = _excess_bounds(
                    by_candidate[leader], losses[worth_testing], resamples, level
                )
                beaten[chunk][worth_testing] = bounded < 0
    rivals = ~beaten & (errors > 0)
    bounds = limits(means, errors, _at_least_usual(one_sided, rivals))
    lows = limits(means, -errors, _at_least_usual(below, rivals))
    highs = limits(means, errors, _at_least_usual(above, rivals))
    # Two candidates that differ on a handful of units leave their difference with no pivot.
    low, high = question.table.measure.loss_range
    excess = np.fmin(excess, min(highs[pick], high) - np.maximum(lows, low))
    return Evidence(
        method="bootstrap-t",
        bound=float(bounds[pick]) if errors[pick] > 0 else math.inf,
        excess=excess,
        beaten=beaten,
        lows=lows,
        highs=highs,
    )


def _at_least_usual(critical: Floats, rivals: Flags) -> Floats:
    """Raise each value to the upper quartile of the rivals' values, of which none rules alone."""
    known = critical[rivals & np.isfinite(critical)]
    if len(known) == 0:
        return critical
    under, over = (np.quantile(known, 0.75, method=side) for side in ("lower", "higher"))
    return np.maximum(critical, min(over, _MOST_SWAY * under))


def _looks_negative(differences: Floats, resamples: Resamples) -> np.ndarray:
    """Skipping the others only keeps contenders, and saves most of the work among ties."""
    return differences @ resamples.shares < -2 * standard_errors(differences, resamples.shares)


def _excess_bounds(leader: Floats, rivals: Floats, resamples: Resamples, level: float) -> Floats:
    """Upper bounds on the mean of a leader's loss less each rival's.

    A rival's few worst disasters would widen the bound although they only count against it.
    They are cut down to the next worst, which can only favour the rival. ln(1/level) is about
    the number of units that a resample misses altogether with probability `level`. By the same
    count, the leader could lose on that many units without the sample showing any.
    """
    differences = leader - rivals
    size = np.minimum(np.abs(differences).max(axis=1), np.ptp(leader))
    unseen = -math.log(level) * size / len(leader)
    cut = min(math.ceil(-math.log(level)), (differences.shape[1] - 1) // 3)
    floors = np.partition(differences, cut, axis=1)[:, [cut]]
    means, errors, pivots = studentise(np.maximum(differences, floors), resamples)
    bounds = limits(means, errors, critical_values(pivots, level))
    return np.asarray(np.maximum(bounds, means + unseen))
