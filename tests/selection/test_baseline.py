"""Whether the pick is surely better than the model in use."""

import math

import numpy as np
import pytest

from finalist import InputError, LossTable, evaluate, select


def scores(random, rates, rows=2000):
    return dict(zip("abc", (random.random((rows, 3)) < rates).T, strict=True))


@pytest.mark.parametrize("guarantee", ["finite-sample", "asymptotic"])
def test_a_clear_lead_is_shown_and_is_near_the_normal_limit(guarantee, random):
    columns = scores(random, [0.6, 0.7, 0.5])
    found = select(LossTable.from_scores(columns), baseline="a", guarantee=guarantee).baseline
    differences = columns["b"] * 1.0 - columns["a"]
    margin = 1.96 * differences.std() / math.sqrt(2000)  # one-sided, for either of two rivals
    assert (found.name, found.estimate) == ("a", columns["a"].mean())
    assert found.lead == pytest.approx(differences.mean())
    assert found.lead - 2 * margin < found.least_lead < found.lead - 0.99 * margin
    assert found.surely_better


def test_a_lead_within_the_noise_is_not_shown():
    table = LossTable.from_scores({"old": [1] * 50 + [0] * 50, "new": [0] * 48 + [1] * 52})
    found = select(table, baseline="old").baseline
    assert found.least_lead < 0 < found.lead
    assert not found.surely_better


def test_the_pick_is_not_better_than_itself_under_another_name():
    table = evaluate({"new": np.sign, "old": np.sign}, np.ones(40), np.ones(40), loss="zero-one")
    found = select(table, baseline="old").baseline
    assert (found.lead, found.least_lead, found.surely_better) == (0, 0, False)


def test_nothing_is_sure_without_a_guarantee(random):
    table = LossTable(scores(random, [0.9, 0.1, 0.5]), origin="cross-validated")
    found = select(table, baseline="a").baseline
    assert (found.lead > 0.7, found.least_lead, found.surely_better) == (True, None, False)


def test_one_infinite_loss_does_not_pass_the_gate(random):
    table = LossTable({"old": [math.inf] + [0] * 199, "new": random.random(200)})
    found = select(table, baseline="old").baseline
    assert (found.lead, found.surely_better) == (math.inf, False)


def test_an_unknown_baseline_is_refused():
    with pytest.raises(InputError, match="Did you mean 'prod'"):
        select(LossTable({"prod": [0, 1]}), baseline="prdo")
