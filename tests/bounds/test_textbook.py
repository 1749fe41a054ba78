import itertools
import math
from decimal import Decimal
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from finalist import InputError, LossTable, bounds


def test_the_formulas():
    assert bounds.agnostic(1000, 50, tolerance=0.01) == pytest.approx(
        0.01 + 2 * (math.log(2000) / 2000) ** 0.5
    )
    assert bounds.realizable(1000, 50, sample_error=0) == pytest.approx(math.log(1000) / 1000)
    growth = sum(math.comb(20_000, size) for size in range(4))
    chance = 4 * growth * (-(Decimal("0.2") ** 2) * 10_000 / 8).exp()
    assert bounds.log_uniform_convergence(10_000, 0.2, 3) == pytest.approx(float(chance.ln()))
    margin = bounds.uniform_convergence(10_000, 3)
    assert bounds.log_uniform_convergence(10_000, margin, 3) == pytest.approx(math.log(0.05))


def test_huge_sizes_do_not_overflow():
    assert bounds.hoeffding(10**6, 10**400) == pytest.approx((math.log(40 * 10**400) / 2e6) ** 0.5)
    exact = math.log(bounds.sauer_shelah(10**15, 500))
    assert bounds.log_sauer_shelah(10**15, 500) == pytest.approx(exact, rel=1e-9)
    assert 0 < bounds.uniform_convergence(10**12, 10**7) < 0.04


@given(st.integers(1, 1200), st.integers(0, 1400))
def test_sauer_shelah(rows, dimension):
    exact = bounds.sauer_shelah(rows, dimension)
    assert exact == sum(math.comb(rows, size) for size in range(dimension + 1))
    assert bounds.log_sauer_shelah(rows, dimension) == pytest.approx(math.log(exact), abs=1e-9)
    if rows >= dimension >= 1:
        assert math.log(exact) <= bounds.log_sauer_shelah_power(rows, dimension)


INVERSES = [
    (bounds.hoeffding, bounds.hoeffding_rows),
    (partial(bounds.agnostic, tolerance=0.0005), partial(bounds.agnostic_rows, tolerance=0.0005)),
    (partial(bounds.realizable, sample_error=0), bounds.realizable_rows),
    (bounds.uniform_convergence, bounds.uniform_convergence_rows),
    (
        lambda rows, size: bounds.structural_risk([0, 0], rows, sizes=[1, size]).bounds[1],
        lambda margin, size: bounds.structural_risk_rows(margin, sizes=[1, size])[1],
    ),
]


@pytest.mark.parametrize(("bound", "inverse"), INVERSES)
@given(st.floats(0.001, 0.5), st.integers(1, 500))
def test_each_inverse_gives_the_fewest_rows(bound, inverse, margin, size):
    rows = inverse(margin, size)
    assert bound(rows, size) <= margin < bound(rows - 1, size)


def test_the_other_inverses(random):
    assert [bounds.sauer_shelah_rows(count, 3) for count in (176, 177)] == [10, 11]
    rows = bounds.rademacher_rows(0.2, 30)
    assert 0.15 < bounds.rademacher(random.integers(2, size=(rows, 30))) <= 0.2


def test_intervals_on_a_line_have_vc_dimension_two():
    points = np.arange(9)
    table = np.array(
        [(low <= points) & (points < high) for low in range(10) for high in range(10)]
    ).T
    seen = bounds.seen_growth(table)
    assert seen.vc_dimension_at_least == 2
    assert seen.growth_at_least == tuple(1 + k * (k + 1) // 2 for k in range(10))


def test_growth_against_enumeration(random):
    table = np.unique(random.integers(2, size=(7, 25)), axis=0)
    expected = [
        max(
            len({tuple(c) for c in table[list(rows)].T})
            for rows in itertools.combinations(range(7), k)
        )
        for k in range(8)
    ]
    assert list(bounds.seen_growth(table).growth_at_least) == expected


def test_rademacher_complexity_against_enumeration(random):
    losses = random.random((11, 6))
    exact = (np.array(list(itertools.product([-1, 1], repeat=11))) @ losses).max(axis=1).mean() / 11
    assert bounds.rademacher_complexity(losses, draws=2048) == pytest.approx(exact)
    assert bounds.rademacher_complexity(LossTable(losses), draws=2047) == pytest.approx(
        exact, rel=0.05
    )
    scores = LossTable.from_scores(1 - losses, range=(0, 1))
    assert bounds.rademacher(scores) == pytest.approx(bounds.rademacher(losses))


def test_structural_risk_prefers_a_small_class_until_rows_are_many():
    errors, dimensions = [0.3, 0.1, 0.09], [1, 10, 100]
    picks = [
        bounds.structural_risk(errors, m, vc_dimensions=dimensions).index
        for m in (10**3, 10**6, 10**10)
    ]
    assert picks == [0, 1, 2]


def test_the_pool_bound_covers_by_enumeration():
    uppers = np.array([bounds.hypergeometric_upper(seen, 12, 40, 0.1) for seen in range(13)])
    failures = [
        stats.hypergeom.pmf(np.arange(13), 40, true, 12) @ (uppers < true) for true in range(41)
    ]
    assert 0.08 < max(failures) <= 0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.realizable(100, 5, sample_error=0.01), "sample error of zero"),
        (lambda: bounds.log_uniform_convergence(199, 0.1, 3), "needs 2/ε² = 200 rows"),
        (lambda: bounds.log_sauer_shelah_power(3, 4), "m ≥ d ≥ 1"),
        (lambda: bounds.agnostic_rows(0.01, 5, tolerance=0.02), "must exceed the tolerance"),
        (lambda: bounds.hoeffding(10.5, 5), "whole number"),
        (lambda: bounds.seen_growth(np.eye(17)), "limit is 16 distinct rows"),
        (lambda: bounds.seen_growth([[0.5]]), "neither 0 nor 1"),
        (lambda: bounds.uniform_convergence(99, bounds.seen_growth([[0, 1]])), "whole number"),
        (lambda: bounds.rademacher([[2.0]]), "outside"),
        (lambda: bounds.structural_risk([0, 0], 9, sizes=[5, 2]), "cannot shrink"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
