import math

import numpy as np
import pytest
from scipy.optimize import brentq

from finalist.bounds.betting import Histograms, Powers


def slow_bound(values, stakes, level):
    """The definition, with no grids."""
    bets = 0.9 * 0.5 ** np.arange(math.ceil(math.log2(math.sqrt(len(values)))) + 1)

    def surplus(claim):
        logs = np.log1p(np.outer(bets, stakes * (claim - values) / (1 - claim))).sum(axis=1)
        return np.logaddexp.reduce(logs) - math.log(len(bets) / level)

    return brentq(surplus, 1e-12, 1 - 1e-12)


@pytest.mark.parametrize("rows", [12, 300, 20_000])
@pytest.mark.parametrize("shape", [(1, 1), (0.2, 3), (30, 30), (4, 0.5)])
@pytest.mark.parametrize("weighted", [False, True])
def test_grids_err_slightly_and_only_to_the_safe_side(rows, shape, weighted, random):
    values = random.beta(*shape, size=rows)
    stakes = random.uniform(0.1, 1, rows) if weighted else None
    histograms = Histograms.empty(1, rows, stakes)
    for block in np.array_split(np.arange(rows), 3):
        histograms.add(values[block, None], stakes[block] if weighted else None)
    exact = slow_bound(values, stakes if weighted else 1.0, 0.01)
    margin = exact - np.average(values, weights=stakes)
    assert exact - 1e-9 <= histograms.upper_bounds(0.01)[0] <= exact + 0.02 * margin


@pytest.mark.parametrize("shape", [(2, 5), (0.01, 5), (5, 0.01), (300, 300)])
@pytest.mark.parametrize("weighted", [False, True])
def test_sums_of_powers_give_nearly_the_exact_bounds_and_never_less(shape, weighted, random):
    units, level = 200_001, 1e-3
    values = random.beta(*shape, units)
    stakes = random.random(units) if weighted else np.ones(units)
    powers = values ** np.arange(3)[:, None]
    tally = Powers((powers[:2] @ stakes)[:, None], (powers @ stakes**2)[:, None], units)

    mean = np.average(values, weights=stakes)
    upper, lower = slow_bound(values, stakes, level), 1 - slow_bound(1 - values, stakes, level)
    slack = max(0.1 * (upper - mean), 15 / units)  # values that barely vary call for large bets
    assert upper <= tally.upper_bounds(level)[0] <= upper + slack
    assert lower >= tally.lower_bounds(level)[0] >= lower - slack
