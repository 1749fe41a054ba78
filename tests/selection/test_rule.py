"""The rule, against a version in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from finalist import InputError, LossTable, erm, select
from finalist.risk import blocks

INF = math.inf


def exact_rule(risks, tolerance):
    finite = [risk for risk in risks if risk != INF]
    if not finite:
        return 0
    return next(
        j for j, risk in enumerate(risks) if risk != INF and risk <= min(finite) + tolerance
    )


def exact_means(rows, weights=None):
    weights = [Fraction(w) for w in weights or [1] * len(rows)]
    means = []
    for column in zip(*rows, strict=True):
        counted = [(w, loss) for w, loss in zip(weights, column, strict=True) if w]
        infinite = any(loss == INF for _, loss in counted)
        means.append(INF if infinite else sum(w * Fraction(x) for w, x in counted) / sum(weights))
    return means


def tables(values):
    rows = st.integers(1, 5).map(lambda n: st.lists(values, min_size=n, max_size=n))
    return rows.flatmap(lambda row: st.lists(row, min_size=1, max_size=8))


awkward = st.sampled_from([0.0, 0.1, 0.2, 0.3, 1.0, 1e16, -1e16, 1e-300, 1e308, 5e-324, INF])
hundredths = st.integers(0, 100).map(lambda n: Fraction(n, 100))


@given(st.lists(st.floats(allow_nan=False, min_value=-1e308), min_size=1, max_size=8))
def test_no_tolerance_is_exact(risks):
    assert erm(risks) == exact_rule(risks, 0)


@given(st.lists(hundredths | st.just(INF), min_size=1, max_size=8), hundredths)
def test_a_tolerance_acts_as_on_the_decimals_typed(risks, tolerance):
    assert erm([float(risk) for risk in risks], float(tolerance)) == exact_rule(risks, tolerance)


def test_the_boundary_is_inside_but_no_more():
    assert erm([0.8, 0.7], 0.1) == 0
    assert erm([0.8 + 1e-12, 0.7], 0.1) == 1
    assert erm([np.nextafter(0.7, 1), 0.7]) == 1


@given(tables(awkward), st.randoms())
def test_a_table_is_summed_exactly_in_any_row_order(rows, shuffler):
    means = exact_means(rows)
    shuffler.shuffle(rows)
    selection = select(LossTable(rows))
    assert selection.index == exact_rule(means, 0)
    assert selection.estimate == float(means[selection.index])


@given(tables(awkward), st.data())
def test_weighted_tables_are_exact_too(rows, data):
    weight = st.sampled_from([0.0, 0.1, 0.3, 1.0, 7.0])
    weights = data.draw(st.lists(weight, min_size=len(rows), max_size=len(rows)).filter(any))
    expected = exact_rule(exact_means(rows, weights), 0)
    assert select(LossTable(rows, weights=weights)).index == expected


@given(tables(hundredths | st.just(INF)), hundredths)
def test_a_table_with_a_tolerance(rows, tolerance):
    table = LossTable([[float(loss) for loss in row] for row in rows])
    expected = exact_rule(exact_means(rows), tolerance)
    assert select(table, tolerance=float(tolerance)).index == expected


@pytest.mark.parametrize("block_cells", [1, 700, 2**18])
def test_the_same_numbers_in_another_order_tie(block_cells, random, monkeypatch):
    monkeypatch.setattr(blocks, "_CACHED_CELLS", block_cells)
    losses = random.lognormal(sigma=6, size=400)
    table = np.column_stack([random.permutation(losses) for _ in range(20)])
    assert table.sum(axis=0).argmin() != 0  # plain sums would get this wrong
    assert select(LossTable(table)).index == 0


@pytest.mark.parametrize("bad", [math.nan, -INF])
def test_nan_and_minus_infinity_name_their_place(bad):
    with pytest.raises(InputError, match="candidate 1"):
        erm([0.1, bad])
    with pytest.raises(InputError, match="'b', row 2"):
        LossTable({"a": [1, 2, 3], "b": [1, 2, bad]})


@pytest.mark.parametrize("tolerance", [-0.1, INF, math.nan, "a lot", None])
def test_bad_tolerances(tolerance):
    with pytest.raises(InputError, match="tolerance"):
        erm([1.0], tolerance)


def test_an_empty_list():
    with pytest.raises(InputError, match="one or more"):
        erm([])
