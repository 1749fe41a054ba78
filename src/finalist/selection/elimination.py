"""The p-values of a model confidence set."""

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.selection.resampled_means import Resampled

_ROUNDING = 1e-11  # relative differences below this are noise, and a tie keeps a candidate in
_SINGLE_PRECISION_LIMIT = 100
_CHUNK_CELLS = 2**16


def range_pvalues(resampled: Resampled) -> Floats:
    """By the largest t of any pair.

    Standard errors obey the triangle inequality, so whoever beats a candidate by the largest t
    outlasts it. The order of elimination is therefore that of each candidate's largest t, and
    each resample's statistic is a running maximum as candidates join, the best first.
    """
    means, errors = resampled.means, resampled.errors
    floor = _noise_floor(means, errors)
    floors = np.maximum.outer(floor, floor)
    spreads = _pair_spreads(errors)
    statistics = _ratios(means[:, None] - means, spreads, floors).max(axis=1)
    order = np.lexsort((means, statistics))
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > floors)
    scales, errors = scales[np.ix_(order, order)], errors[order]
    # Single precision halves the time, where no pair is so alike that its difference would suffer.
    size = np.abs(errors).max()
    if resampled.freedom < np.inf and size > 0 and size * scales.max() < _SINGLE_PRECISION_LIMIT:
        errors, scales = (errors / size).astype(np.float32), (scales * size).astype(np.float32)
    simulated, chances = np.zeros(errors.shape[1]), np.ones(len(means))
    step = max(_CHUNK_CELLS // errors.shape[1], 1)
    for joining in range(1, len(means)):
        for start in range(0, joining, step):
            chunk = slice(start, min(start + step, joining))
            pairs = errors[chunk] - errors[joining]
            pairs *= scales[joining, chunk, None]
            np.maximum(simulated, np.abs(pairs, out=pairs).max(axis=0), out=simulated)
        chances[joining] = _share_reaching(
            simulated, resampled.as_normal(statistics[order[joining]])
        )
    return _running_maximum(chances[::-1], order[::-1])


def max_pvalues(resampled: Resampled) -> Floats:
    """By the largest t of any candidate against the average of those still in."""
    means, errors = resampled.means.copy(), resampled.errors.copy()
    order = np.arange(len(means))
    floors, chances = _noise_floor(means, errors), np.ones(len(means))
    for gone in range(len(means) - 1):
        deviations = errors[gone:] - errors[gone:].mean(axis=0)
        spreads = np.sqrt(np.einsum("ij,ij->i", deviations, deviations) / errors.shape[1])
        floor = floors[gone:].max()
        statistics = _ratios(means[gone:] - means[gone:].mean(), spreads, floor)
        deviations *= np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > floor)[
            :, None
        ]
        chances[gone] = _share_reaching(
            deviations.max(axis=0), resampled.as_normal(statistics.max())
        )
        worst = gone + int(statistics.argmax())
        for values in (means, errors, order, floors):
            values[[gone, worst]] = values[[worst, gone]]
    return _running_maximum(chances, order)


def _pair_spreads(errors: Floats) -> Floats:
    """The root mean square of each pair's difference."""
    products = errors @ errors.T
    sums = products.diagonal()[:, None] + products.diagonal()
    squares = sums - 2 * products
    for row, near in enumerate(squares < 1e-6 * sums):  # these lost their digits
        squares[row, near] = np.square(errors[near] - errors[row]).sum(axis=1)
    return np.asarray(np.sqrt(squares / errors.shape[1]))


def _noise_floor(means: Floats, errors: Floats) -> Floats:
    return np.asarray(1e-14 * np.abs(means) + _ROUNDING * np.abs(errors).max(axis=1))


def _ratios(differences: Floats, spreads: Floats, floors: Floats | float) -> Floats:
    """With no spread, a difference is certain and a tie is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = differences / np.where(spreads > floors, spreads, 0.0)
    return np.where(np.abs(differences) > floors, ratios, 0.0)


def _share_reaching(simulated: Floats, statistic: float) -> float:
    return float(np.mean(simulated >= statistic * (1 - _ROUNDING))) if statistic > 0 else 1.0


def _running_maximum(chances: Floats, eliminated: Integers) -> Floats:
    """From the tests' p-values in the order of elimination to the candidates' in list order."""
    return np.maximum.accumulate(chances)[np.argsort(eliminated)]
