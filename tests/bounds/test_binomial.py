import itertools

import numpy as np
import pytest
from scipy import stats

from finalist.bounds import binomial_lower, binomial_upper
from finalist.bounds.binomial import local_binomial_upper


@pytest.mark.parametrize("errors", [0, 1, 17, 49, 50])
def test_against_scipy(errors):
    exact = stats.binomtest(errors, 50).proportion_ci(0.98)
    ours = binomial_lower(errors, 50, 0.01), binomial_upper(errors, 50, 0.01)
    assert ours == pytest.approx(tuple(exact))


@pytest.mark.parametrize("extra_errors", [0, 4])
def test_local_bound_covers_by_enumeration(extra_errors):
    """Every outcome of two independent candidates on 40 rows, under many true risks."""
    counts = np.array(list(itertools.product(range(41), repeat=2)))
    picks = (counts <= counts.min(axis=1, keepdims=True) + extra_errors).argmax(axis=1)
    bounds = np.array(
        [
            local_binomial_upper(c, p, 40, 0.1, extra_errors)
            for c, p in zip(counts, picks, strict=True)
        ]
    )
    failures = [
        stats.binom.pmf(counts, 40, risks).prod(axis=1) @ (bounds < np.take(risks, picks))
        for risks in itertools.product(np.linspace(0.02, 0.98, 25), repeat=2)
    ]
    assert 0.07 < max(failures) <= 0.1


def test_candidates_that_could_not_win_cost_nothing():
    alone = local_binomial_upper(np.array([1000]), 0, 10_000, 0.05)
    assert local_binomial_upper(np.array([1000] + [3000] * 999), 0, 10_000, 0.05) == pytest.approx(
        alone
    )
