"""Asymptotic guarantees for losses with no known range, by the bootstrap-t.

A sample understates its own skewness. Risks are therefore bounded from resamples of half the
size, whose pivots are more skewed and have the same normal limit.

Among candidates with heavy tails, the winner is the one whose sample missed its tail, so its own
resamples give too small a critical value. It therefore takes at least what is usual among its
rivals. Taking their largest instead would let one spiky loser ruin the bounds of all.
"""

import math

import numpy as np
from scipy.special import ndtri

from finalist.arrays import Flags, Floats
from finalist.selection.evidence import Evidence, Question
from finalist.selection.resampling import Resamples

_TAIL = 0.025  # finer levels are extrapolated from the resamples beyond this one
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
        means[chunk], errors[chunk], pivots = _studentise(losses, halves)
        below[chunk] = _critical_values(-pivots, question.interval_level)
        above[chunk] = _critical_values(pivots, question.interval_level)
        one_sided[chunk] = _critical_values(pivots, question.bound_level)
        excess[chunk] = _excess_bounds(by_candidate[pick] - losses, resamples, level)
        beaten[chunk] = excess[chunk] < 0
        for leader in question.leaders[1:]:
            differences = by_candidate[leader] - losses
            worth_testing = ~beaten[chunk] & _looks_negative(differences, resamples)
            if worth_testing.any():
                bounded = _excess_bounds(differences[worth_testing], resamples, level)
                beaten[chunk][worth_testing] = bounded < 0
    rivals = ~beaten & (errors > 0)
    bounds = _limits(means, errors, _at_least_usual(one_sided, rivals))
    return Evidence(
        method="bootstrap-t",
        bound=float(bounds[pick]) if errors[pick] > 0 else math.inf,
        regret=question.regret(excess),
        beaten=beaten,
        lows=_limits(means, -errors, _at_least_usual(below, rivals)),
        highs=_limits(means, errors, _at_least_usual(above, rivals)),
    )


def _at_least_usual(critical: Floats, rivals: Flags) -> Floats:
    """Raise each value to the upper quartile of the rivals' values, of which none rules alone."""
    known = critical[rivals & np.isfinite(critical)]
    if len(known) == 0:
        return critical
    under, over = (np.quantile(known, 0.75, method=side) for side in ("lower", "higher"))
    return np.maximum(critical, min(over, _MOST_SWAY * under))


def standard_errors(values: Floats, shares: Floats) -> Floats:
    """Of the weighted mean of each row of `values`."""
    deviations = values - (values @ shares)[:, None]
    return np.asarray(np.sqrt(np.square(deviations, out=deviations) @ shares**2))


def _looks_negative(differences: Floats, resamples: Resamples) -> np.ndarray:
    """Skipping the others only keeps contenders, and saves most of the work among ties."""
    return differences @ resamples.shares < -2 * standard_errors(differences, resamples.shares)


def _excess_bounds(differences: Floats, resamples: Resamples, level: float) -> Floats:
    """Upper bounds on the mean of a leader's loss less each rival's.

    A rival's few worst disasters would widen the bound although they only count against it.
    They are cut down to the next worst, which can only favour the rival. ln(1/level) is about
    the number of units that a resample misses altogether with probability `level`.
    """
    cut = min(math.ceil(-math.log(level)), (differences.shape[1] - 1) // 3)
    floors = np.partition(differences, cut, axis=1)[:, [cut]]
    means, errors, pivots = _studentise(np.maximum(differences, floors), resamples)
    return _limits(means, errors, _critical_values(pivots, level))


def _studentise(values: Floats, resamples: Resamples) -> tuple[Floats, Floats, Floats]:
    """Each row's mean, its standard error, and (mean − mean*)/se* in every resample."""
    shares, draws = resamples.shares, resamples.draws
    # Single precision is enough about a typical value, which an outlier cannot shift.
    centre = np.median(values[:, :: 1 + values.shape[1] // 64], axis=1, keepdims=True)
    centred = values - centre
    scale = np.maximum(centred.max(axis=1), -centred.min(axis=1))
    centred /= np.where(scale > 0, scale, 1.0)[:, None]
    mean = centred @ shares
    weights = (shares * len(shares)).astype(np.float32)
    weighted = centred.astype(np.float32) * weights
    totals = draws @ weights
    sums, squares = weighted @ draws.T, weighted**2 @ draws.T
    means = sums / totals
    if resamples.weights is None:
        spread = squares - means * sums
    else:
        cross = (weighted * weights) @ draws.T
        spread = squares - 2 * means * cross + means**2 * (draws @ weights**2)
    spread[spread <= 1e-5 * squares] = 0  # a constant resample, to within rounding
    pivots = np.nan_to_num(
        (mean[:, None] - means) * totals / np.sqrt(spread), posinf=np.inf, neginf=-np.inf
    )
    return centre[:, 0] + scale * mean, scale * standard_errors(centred, shares), pivots


def _limits(means: Floats, errors: Floats, critical: Floats) -> Floats:
    return np.where(errors == 0, means, means + critical * errors)


def _critical_values(pivots: Floats, level: float) -> Floats:
    """The upper `level` quantile of each row, and at least the normal one.

    No affordable number of resamples reaches δ/n, so the far tail is continued as an exponential
    one. That is wider than the normal tail that the pivots have in the limit.
    """
    count = max(round(max(level, _TAIL) * pivots.shape[1]), 1)
    tail = np.partition(pivots, -count, axis=1)[:, -count:]
    quantile = tail[:, 0]
    if level < _TAIL:
        mean_excess = tail[:, 1:].mean(axis=1) - quantile
        quantile = quantile + mean_excess * math.log(_TAIL / level)
    return np.where(np.isnan(quantile), np.inf, np.maximum(quantile, -ndtri(level)))
