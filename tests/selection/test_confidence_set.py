import numpy as np
import pytest
from arch.bootstrap import MCS

from finalist import InputError, LossTable, confidence_set, select

METHODS = ["range", "max"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bootstrap", ["stationary", "circular"])
@pytest.mark.parametrize("candidates", [2, 7, 40])
def test_p_values_equal_archs_on_the_same_resamples(method, bootstrap, candidates, random):
    spreads, shared = random.uniform(0.3, 3, candidates), random.normal(size=(150, 1))
    losses = random.normal(np.linspace(0, 0.8, candidates), spreads, (150, candidates)) + shared
    theirs = MCS(losses, 0.05, 300, 5, {"range": "R", "max": "max"}[method], bootstrap, seed=1)
    theirs.compute()
    theirs.bootstrap.reset()
    drawn = [theirs.bootstrap.update_indices() for _ in range(300)]
    ours = confidence_set(LossTable(losses), method=method, resamples=drawn)
    expected = theirs.pvalues.sort_index()["Pvalue"].tolist()
    assert list(ours.pvalues.values()) == pytest.approx(expected, abs=1e-12)
    assert ours.members == tuple(f"candidate {j + 1}" for j in sorted(theirs.included))


@pytest.mark.parametrize("method", METHODS)
def test_identical_columns_are_treated_alike(method, random):
    losses = random.normal([0, 0.2, 2], size=(100, 3))
    once = list(confidence_set(LossTable(losses), method=method).pvalues.values())
    order = [1, 0, 2, 0, 1, 2]
    repeated = confidence_set(LossTable(losses[:, order]), method=method)
    assert list(repeated.pvalues.values()) == [once[j] for j in order]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("losses", "members"),
    [
        (np.ones((40, 3)), "abc"),
        (np.ones((40, 3)) * [0.3, 0.1, 0.2], "b"),
        (np.arange(40.0)[:, None] / 7 + [0.1, 0, 1], "b"),
        (np.arange(40.0)[:, None], "a"),
        (np.array([[np.inf, 1, 1]] * 40), "bc"),
        (np.full((40, 2), np.inf), "ab"),
        (np.array([[2.0, 1]]), "ab"),
    ],
)
def test_never_empty(losses, members, method):
    result = confidence_set(LossTable(losses, "abc"[: losses.shape[1]]), method=method)
    assert result.members == tuple(members)


def test_scores_and_losses_agree(random):
    losses = random.normal([0, 0.2, 1], size=(100, 3))
    assert confidence_set(LossTable.from_scores(-losses)) == confidence_set(LossTable(losses))


def test_copies_within_a_cluster_or_a_time_add_nothing(random):
    losses, labels = random.normal([0, 0.2, 0.3], size=(300, 3)), np.arange(300)
    shuffle = random.permutation(900)
    for name in ("clusters", "time"):
        once = confidence_set(LossTable(losses, **{name: labels}))
        table = LossTable(losses.repeat(3, axis=0)[shuffle], **{name: labels.repeat(3)[shuffle]})
        assert confidence_set(table).pvalues == pytest.approx(once.pvalues)


def test_select_takes_its_contenders_in_time_from_the_set(random):
    table = LossTable(random.normal([0, 0.01, 0.6, 1], size=(400, 4)), time=np.arange(400))
    assert select(table).contenders == confidence_set(table).members == table.names[:2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "R"}, "'range' or 'max'"),
        ({"resamples": 3}, "20 or more"),
        ({"resamples": [[0, 9]]}, "row positions"),
        ({"block_length": 2}, "time order"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        confidence_set(LossTable(np.eye(3)), **options)
