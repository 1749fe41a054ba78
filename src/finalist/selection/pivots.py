"""Bootstrap-t pivots, and limits from their tails."""

import math

import numpy as np
from scipy.special import ndtri

from finalist.arrays import Floats
from finalist.selection.resampling import Resamples

_TAIL = 0.025  # finer levels are extrapolated from the resamples beyond this one
_MOST_CORRELATION = 0.9


def studentise(values: Floats, resamples: Resamples) -> tuple[Floats, Floats, Floats]:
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
    errors = scale * standard_errors(centred, shares)
    if resamples.in_time_order:
        errors *= _serial_inflation(centred - mean[:, None])
    return centre[:, 0] + scale * mean, errors, pivots


def _serial_inflation(deviations: Floats) -> Floats:
    """Blocks that still resemble their neighbours are taken for an AR(1) series."""
    lagged = (deviations[:, 1:] * deviations[:, :-1]).sum(axis=1)
    correlation = np.nan_to_num(lagged / (deviations**2).sum(axis=1))
    correlation = np.clip(correlation + 1 / deviations.shape[1], 0, _MOST_CORRELATION)
    return np.asarray(np.sqrt((1 + correlation) / (1 - correlation)))


def limits(means: Floats, errors: Floats, critical: Floats) -> Floats:
    return np.where(errors == 0, means, means + critical * errors)


def critical_values(pivots: Floats, level: float) -> Floats:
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


def standard_errors(values: Floats, shares: Floats) -> Floats:
    """Of the weighted mean of each row of `values`."""
    deviations = values - (values @ shares)[:, None]
    return np.asarray(np.sqrt(np.square(deviations, out=deviations) @ shares**2))
