import math

import numpy as np
import pytest

from finalist import InputError, LossTable, plan, plan_from_pilot, select


def test_the_closed_forms():
    needs = plan(0.02, candidates=100)
    assert needs.rows_for_estimates == math.ceil(math.log(4000) / (2 * 0.02**2))
    assert needs.rows_for_regret == math.ceil(2 * math.log(4000) / 0.02**2)
    assert needs.rows_if_no_errors == math.ceil(math.log(2000) / 0.02)


def test_select_reaches_the_planned_margin():
    rows = plan(0.03, candidates=20, risk=0.1).rows_for_bound
    tied = np.tile(np.arange(rows)[:, None] < rows // 10, 20)
    selection = select(LossTable(tied))
    assert 0.029 < selection.bound - selection.estimate <= 0.03


DRAWS = {
    "pass/fail": lambda random, rows: LossTable(random.random((rows, 3)) < [0.2, 0.28, 0.6]),
    "range": lambda random, rows: LossTable(random.random((rows, 3)) * [0.8, 0.9, 1], range=(0, 1)),
    "no range": lambda random, rows: LossTable(random.normal([0, 0.3, 2], size=(rows, 3))),
    "clusters": lambda random, rows: LossTable(
        random.random((rows // 4 + 1, 3)).repeat(4, axis=0)[:rows] < [0.2, 0.35, 0.7],
        clusters=np.arange(rows) // 4,
    ),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_the_planned_rows_separate_four_times_in_five(kind, random):
    rows = plan_from_pilot(DRAWS[kind](random, 100_000)).rows_needed
    power = np.mean(
        ["candidate 2" not in select(DRAWS[kind](random, rows)).contenders for _ in range(100)]
    )
    assert 0.68 <= power <= 0.92


def test_ties_and_clear_winners():
    tied = LossTable(np.eye(2).repeat(20, axis=0))
    assert plan_from_pilot(tied).rows_needed is None
    wide, narrow = (plan_from_pilot(tied, margin=margin) for margin in (0.1, 0.01))
    assert narrow.rows_needed == pytest.approx(100 * wide.rows_needed, rel=0.1)
    assert wide.more_rows == wide.rows_needed - 40
    clear = plan_from_pilot(LossTable([[1, 0]] * 40))
    assert (clear.first, clear.separated, clear.more_rows) == ("candidate 2", True, 0)


@pytest.mark.parametrize(
    "options", [{"margin": 2, "candidates": 5}, {"margin": 0.1}, {"margin": 0.1, "candidates": 0}]
)
def test_bad_input(options):
    with pytest.raises(InputError, match=r"margin|candidates"):
        plan(**options)
