import dataclasses
import math

import numpy as np
import pytest
from scipy import stats

from finalist import InputError, LossTable, evaluate, select


def test_one_pass_fail_candidate_is_near_clopper_pearson():
    selection = select(LossTable(np.arange(200)[:, None] < 20))
    assert stats.beta.ppf(0.95, 21, 180) <= selection.bound <= stats.beta.ppf(0.9551, 21, 180)
    assert (selection.regret, selection.corrected) == (0, 0.1)


def test_intervals_are_clopper_pearson_at_delta_over_2n(random):
    losses = random.random((300, 5)) < 0.2
    for candidate, errors in zip(select(LossTable(losses)).candidates, losses.sum(0), strict=True):
        exact = stats.binomtest(int(errors), 300).proportion_ci(1 - 0.05 / 5)
        assert candidate.interval == pytest.approx(tuple(exact))


def test_contenders_follow_the_sign_test():
    """With 0 defeats, 2⁻ʷ ≤ 0.05/2 takes w = 6 wins."""
    losses = np.arange(50)[:, None] < np.array([0, 5, 6])
    assert select(LossTable(losses, ["best", "five", "six"])).contenders == ("best", "five")


@pytest.mark.parametrize("kind", ["pass/fail", "range", "no range"])
def test_scores_mirror_losses(kind, random):
    losses = random.random((200, 4)) * [1, 0.9, 0.8, 0.85]
    losses = losses.round() if kind == "pass/fail" else losses
    options = {"range": (0, 1)} if kind == "range" else {}
    low, high = (
        select(LossTable(losses, **options)),
        select(LossTable.from_scores(1 - losses, **options)),
    )
    assert (high.pick, high.contenders, high.guarantee) == (low.pick, low.contenders, low.guarantee)
    assert high.estimate == pytest.approx(1 - low.estimate)
    assert high.bound == pytest.approx(1 - low.bound, abs=5e-3)
    assert high.regret == pytest.approx(low.regret, abs=5e-3)
    assert high.bound < high.corrected <= high.estimate


@pytest.mark.parametrize(
    ("rows", "options", "guarantee"),
    [
        (100, {"range": (0, 1)}, "finite-sample"),
        (3, {"range": (0, 1)}, "finite-sample"),
        (100, {}, "asymptotic"),  # the values lie in [0, 1], but no range is read off the data
        (29, {}, "none"),
        (100, {"range": (0, 1), "origin": "cross-validated"}, "none"),
        (100, {"range": (0, 1), "origin": "training"}, "none"),
        (100, {"range": (0, 1), "weights": np.arange(100)}, "asymptotic"),
        (100, {"range": (0, 1), "weights": np.arange(100), "max_weight": 99}, "finite-sample"),
        (100, {"range": (0, 1), "clusters": np.arange(100) % 5}, "finite-sample"),
        (100, {"clusters": np.arange(100) % 5}, "none"),
    ],
)
def test_which_guarantee(rows, options, guarantee, random):
    table = LossTable(random.random((rows, 3)), **options)
    selection = select(table)
    assert selection.guarantee == guarantee
    assert (selection.bound is None) == (selection.regret is None) == (guarantee == "none")
    if guarantee != "finite-sample":
        with pytest.raises(InputError, match="no finite-sample guarantee"):
            select(table, guarantee="finite-sample")


def test_a_constant_pick_gets_no_bootstrap_bound(random):
    losses = np.column_stack([np.full(100, 0.5), 1 + random.random(100)])
    assert select(LossTable(losses)).guarantee == "none"


def test_assuming_pass_fail_is_said():
    assert any("pass or fail" in each for each in select(LossTable([[0, 1], [1, 1]])).assumptions)


def test_a_value_outside_the_range_is_an_error():
    with pytest.raises(InputError, match=r"'b', row 1.*1\.5 is outside"):
        LossTable({"a": [0, 1], "b": [0, 1.5]}, range=(0, 1))


def test_infinite_candidates(random):
    losses = random.exponential(size=(100, 3))
    losses[7, 0] = math.inf
    selection = select(LossTable(losses), tolerance=1e9)
    assert selection.index == 1
    assert "candidate 1" not in selection.contenders
    losses[7] = math.inf
    selection = select(LossTable(losses))
    assert (selection.index, selection.estimate, selection.bound) == (0, math.inf, None)


@pytest.mark.parametrize("spikes", [1, 3, 40])
def test_a_hopeless_heavy_tailed_candidate_barely_matters(spikes, random):
    losses = random.exponential(size=(500, 6))
    mild = np.column_stack([losses, losses[:, 0] + 3 + random.random(500)])
    wild = mild.copy()
    wild[:spikes, -1] = 1e9 * random.lognormal(sigma=3, size=spikes)
    calm, disturbed = select(LossTable(mild)), select(LossTable(wild))
    margin = calm.bound - calm.estimate
    assert disturbed.bound == pytest.approx(calm.bound, abs=0.1 * margin)
    assert disturbed.regret == pytest.approx(calm.regret, rel=0.1)
    assert disturbed.contenders == calm.contenders


def test_the_same_predictor_twice_counts_once_but_an_equal_one_does_not(random):
    y = random.integers(2, size=300)
    guess, other = (np.where(random.random(300) < 0.2, 1 - y, y) for _ in range(2))
    first, second, twin = (lambda X: guess), (lambda X: other), (lambda X: guess)

    def bound(*models):
        return select(evaluate(models, None, y, loss="zero-one")).bound

    assert bound(first, second) == bound(first, second, first) < bound(first, second, twin)


def test_the_correction_removes_the_luck_of_ties(random):
    picks = [select(LossTable(random.random((200, 50)) < 0.3)) for _ in range(40)]
    assert np.mean([pick.estimate for pick in picks]) < 0.24
    assert np.mean([pick.corrected for pick in picks]) == pytest.approx(0.3, abs=0.01)


def test_shuffled_rows_give_the_same_figures(random):
    losses = random.exponential(size=(200, 4))
    first, second = select(LossTable(losses)), select(LossTable(random.permutation(losses)))
    assert (first.bound, first.regret, first.corrected) == pytest.approx(
        (second.bound, second.regret, second.corrected)
    )


def test_pooling_many_rows_agrees_with_the_normal_bound(random):
    losses = np.sort(random.normal(size=60_000))[:, None]
    margin = select(LossTable(losses)).bound - losses.mean()
    assert margin == pytest.approx(1.645 / math.sqrt(60_000), rel=0.1)


def test_a_selection_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        select(LossTable([[1.0]])).pick = "other"


@pytest.mark.parametrize("confidence", [95, 1, 0.05, math.nan])
def test_bad_confidence(confidence):
    with pytest.raises(InputError, match="confidence"):
        select(LossTable([[1.0]]), confidence=confidence)
