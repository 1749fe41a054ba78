import numpy as np
import pandas as pd
import pytest
from scipy import stats

from finalist import InputError, LossTable, confidence_set, select


def test_clusters_change_only_the_uncertainty(random):
    losses, clusters = random.random((400, 5)) < [0.3, 0.2, 0.25, 0.4, 0.2], random.poisson(6, 400)
    plain, grouped = select(LossTable(losses)), select(LossTable(losses, clusters=clusters))
    assert (grouped.pick, grouped.estimate) == (plain.pick, plain.estimate)
    assert (grouped.units, plain.units) == (len(set(clusters)), 400)
    assert grouped.bound > plain.bound + 0.1


def test_averaging_by_cluster(random):
    frame, clusters = pd.DataFrame(random.random((200, 3))), random.choice(list("abcdefg"), 200)
    selection = select(LossTable(frame, clusters=clusters, average="clusters"))
    means = frame.groupby(clusters).mean().mean().tolist()
    assert [each.estimate for each in selection.candidates] == pytest.approx(means)


def test_weights_are_repeated_rows_for_the_estimate_alone(random):
    losses, counts = random.random((100, 3)), random.integers(5, size=100)
    weighted = select(LossTable(losses, range=(0, 1), weights=counts, max_weight=4))
    repeated = select(LossTable(losses.repeat(counts, axis=0), range=(0, 1)))
    assert weighted.estimate == repeated.estimate
    assert weighted.bound > repeated.bound
    assert weighted.units == np.count_nonzero(counts)


def test_the_time_column_sets_the_order(random):
    losses, shuffle = random.normal(size=(300, 2)).cumsum(axis=0), random.permutation(300)
    days = pd.date_range("2020-01-01", periods=300)
    ordered, mixed = (
        select(LossTable(losses[rows], time=days[rows])) for rows in (slice(None), shuffle)
    )
    assert (mixed.bound, mixed.units) == (pytest.approx(ordered.bound), 30)
    assert select(LossTable(losses[:239], time=days[:239])).guarantee == "none"


def test_one_standard_error_is_paired(random):
    """The candidates share most of their noise, so an unpaired error would admit them all."""
    picks = set()
    for _ in range(30):
        losses = 50 * random.normal(size=(60, 1)) + random.normal([1, 0.3, 0.15, 0], size=(60, 4))
        differences = losses - losses[:, [losses.mean(axis=0).argmin()]]
        expected = (differences.mean(axis=0) <= stats.sem(differences)).argmax()
        assert select(LossTable(losses, range=(-999, 999)), tolerance="1se").index == expected
        picks.add(expected)
    assert len(picks) > 2


def test_one_standard_error_counts_clusters_and_uses_the_union_bound():
    losses = np.arange(50)[:, None] < [11, 10]  # one more error is exactly one standard error
    selection = select(LossTable(losses), tolerance="1se")
    assert (selection.index, selection.bound) == (0, pytest.approx(stats.beta.ppf(0.975, 12, 39)))
    copies = losses.repeat(9, axis=0)
    assert select(LossTable(copies), tolerance="1se").index == 1
    assert select(LossTable(copies, clusters=np.arange(450) // 9), tolerance="1se").index == 0


def test_the_frontier_against_all_pairs(random):
    scores, costs = random.random((20, 30)), random.integers(8, size=30)
    selection = select(
        LossTable.from_scores(scores, range=(0, 1)).ordered_by(costs), tolerance=0.05
    )
    means = scores.mean(axis=0)
    unbeaten = [
        j for j in np.argsort(costs) if not ((costs <= costs[j]) & (means > means[j])).any()
    ]
    assert selection.frontier == tuple(f"candidate {j + 1}" for j in unbeaten)
    assert selection.candidates[selection.index].cost == costs[means >= means.max() - 0.05].min()


@pytest.mark.parametrize(
    "costs",
    [
        {"b": 1, "a": 2, "spare": 0},
        [2, 1],
        pd.Series({"b": 1, "a": 2}),
        [[1, 0], [3, 2]],
        {"a": [1, 3], "b": [0, 2]},
    ],
)
def test_forms_of_costs(costs):
    table = LossTable({"a": [5, 6], "b": [7, 8]}).ordered_by(costs)
    assert (table.names, table.costs.tolist(), table.values[0].tolist()) == (
        ("b", "a"),
        [1, 2],
        [7, 5],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 5], "max_weight": 2}, "row 1.*above the declared"),
        ({"clusters": ["a", None]}, "row 1.*missing"),
        ({"clusters": [1, 2], "time": [1, 2]}, "both clusters and time"),
        ({"average": "clusters"}, "no clusters"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        LossTable(np.eye(2), **options)


def test_times_as_text_must_sort():
    with pytest.raises(InputError, match=r"row 0.*not an ISO date"):
        LossTable(np.eye(2), time=["31/01/2020", "01/02/2020"])
    quarters = pd.period_range("2020", periods=2, freq="Q")[::-1]
    assert LossTable(np.eye(2), time=quarters).sampling.time.tolist() == [1, 0]


def test_a_row_of_no_weight_has_no_say_even_if_infinite(random):
    losses, weights = random.random((100, 2)) + np.array([1, 0]), np.arange(100) > 0
    losses[0, 1] = np.inf
    table = LossTable(losses, weights=weights)
    assert select(table, tolerance="1se").index == 1
    assert confidence_set(table).members == ("candidate 2",)


def test_a_few_heavy_rows_earn_no_bootstrap_bound(random):
    weights = np.where(np.arange(500) < 5, 1000, 1)
    assert select(LossTable(random.random((500, 2)), weights=weights)).guarantee == "none"


@pytest.mark.parametrize("losing_rows", [0, 1])
def test_near_twins_have_a_finite_positive_regret(losing_rows, random):
    losses = np.tile(random.exponential(size=(500, 1)), 2)
    losses[:3, 1] += 1
    losses[3 : 3 + losing_rows, 0] += 1
    assert 0 < select(LossTable(losses)).regret < 0.3


def test_names_that_the_columns_have_choose_those_columns():
    table = LossTable({"small": [0], "large": [1], "spare": [2]}, names=["large", "small"])
    assert table.values.tolist() == [[1, 0]]
    with pytest.raises(InputError, match="Did you mean 'large'"):
        LossTable({"small": [0], "large": [1]}, names=["small", "larg"])


@pytest.mark.parametrize(("spread", "guarantee"), [(0.5, "asymptotic"), (1.5, "none")])
def test_weights_with_a_long_tail_earn_no_bootstrap_bound(spread, guarantee, random):
    weights = np.exp(spread * stats.norm.ppf(np.linspace(0.001, 0.999, 500)))
    table = LossTable(random.random((500, 2)), weights=weights)
    assert table.sampling.effective_rows > 30
    assert select(table).guarantee == guarantee
