"""Exact bounds for counts of errors."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincc, betainccinv, betaincinv

from finalist.arrays import Floats, Integers
from finalist.errors import InputError

SCREENING_SHARE = 0.1  # of δ, spent on finding which candidates could have won
_MOST_ROUNDS = 50


def binomial_upper(errors: ArrayLike, rows: int | Integers, level: float) -> Floats:
    """Clopper–Pearson: the true rate exceeds this with probability at most `level`."""
    count = np.asarray(errors, dtype=float)
    return np.where(count < rows, betainccinv(count + 1, np.maximum(rows - count, 1), level), 1.0)


def binomial_lower(errors: ArrayLike, rows: int, level: float) -> Floats:
    """Clopper–Pearson: the true rate is below this with probability at most `level`."""
    count = np.asarray(errors, dtype=float)
    return np.where(count > 0, betaincinv(np.maximum(count, 1), rows - count + 1, level), 0.0)


def hypergeometric_upper(errors: int, drawn: int, pool: int, level: float) -> int:
    """The errors in a whole pool, from those among `drawn` of its rows taken at random.

    The true number exceeds this with probability at most `level`.
    """
    from scipy.stats import hypergeom

    if not 0 <= errors <= drawn <= pool:
        raise InputError(f"Need 0 ≤ errors ≤ drawn ≤ pool; got {errors}, {drawn} and {pool}.")
    possible = range(errors, pool - drawn + errors + 1)
    return (
        errors
        - 1
        + bisect_left(
            possible, True, key=lambda k: bool(hypergeom.cdf(errors, pool, k, drawn) <= level)
        )
    )


def binomial_cdf(count: ArrayLike, rows: ArrayLike, rate: ArrayLike) -> Floats:
    """P(Binomial(rows, rate) ≤ count), for count ≥ 0."""
    most = np.asarray(count, dtype=float)
    rest = np.asarray(rows, dtype=float) - most
    return np.where(rest > 0, betaincc(most + 1, np.maximum(rest, 1), np.asarray(rate, float)), 1.0)


def sign_test(wins: Floats, defeats: Floats) -> Floats:
    """The chance of so few `defeats` among the rows that differ, if neither side is better."""
    return binomial_cdf(defeats, wins + defeats, 0.5)


def local_binomial_upper(
    errors: Integers, pick: int, rows: int, delta: float, extra_errors: int = 0
) -> float:
    """Bound the pick's true error rate, paying only for candidates that could have won.

    The pick must come from a rule, fixed beforehand, that allows at most `extra_errors`
    more errors than the fewest. Every round's bound is valid; docs/guarantees.md has the proof.
    """
    screening = delta * SCREENING_SHARE
    budget = delta - screening
    lowest_rates = binomial_lower(errors, rows, screening / (2 * len(errors)))
    bound = float(binomial_upper(errors[pick], rows, budget / len(errors)))
    for _ in range(_MOST_ROUNDS):
        most_errors = _quantile(1 - screening / 2, rows, bound) + extra_errors
        chances = binomial_cdf(most_errors, rows, lowest_rates)
        tighter = float(binomial_upper(errors[pick], rows, _share_out(budget, chances)))
        if tighter >= bound:
            break
        bound = tighter
    return bound


def _quantile(probability: float, rows: int, rate: float) -> int:
    return bisect_left(range(rows), probability, key=lambda k: float(binomial_cdf(k, rows, rate)))


def _share_out(budget: float, chances: Floats) -> float:
    """The largest γ ≤ budget with Σ min(γ, chance) ≤ budget.

    The sum is the least over k of (the k smallest chances) + (n − k) γ, so γ is the
    largest of the solutions for each k.
    """
    ascending = np.sort(chances)
    if ascending.sum() <= budget:
        return budget
    smallest = np.concatenate([[0.0], np.cumsum(ascending[:-1])])
    return float(np.max((budget - smallest) / np.arange(len(chances), 0, -1)))
