import numpy as np
import pytest

from finalist import InputError
from finalist.risk.duplicates import duplicate_clusters
from finalist.risk.splits import Splits

ROWS = np.arange(100)
SORTED_CLASSES = (ROWS >= 90).astype(float)


def test_folds_are_shuffled_stratified_and_seeded():
    splits = Splits(ROWS, SORTED_CLASSES, True, None)
    folds, again, other = (splits.folds(5, np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert sorted(np.concatenate([held for _, held in folds])) == list(ROWS)
    for training, held in folds:
        assert np.array_equal(training, np.setdiff1d(ROWS, held))
        assert (len(held), SORTED_CLASSES[held].sum()) == (20, 2)
        assert np.ptp(held) > 50
    assert np.array_equal(folds[0][1], again[0][1])
    assert not np.array_equal(folds[0][1], other[0][1])


def test_clusters_stay_on_one_side(random):
    clusters = random.integers(30, size=100)
    rest, held_out = Splits(ROWS, SORTED_CLASSES, True, clusters).hold_out(0.3, 5, random)
    for left, right in [(rest.rows, held_out), *rest.folds(4, random)]:
        assert not set(clusters[left]) & set(clusters[right])


def test_copies_are_found(random):
    X = random.normal(size=(50, 12))[[*range(50), 3, 3, 7]]
    labels = duplicate_clusters(lambda: [*X.T, np.where(X[:, 0] > 0, "up", "down")])
    assert labels.tolist() == [*range(50), 3, 3, 7]
    X[50:, -1] = [1, 2, 3]
    assert duplicate_clusters(lambda: X.T) is None


def test_coarse_rows_that_repeat_by_chance_are_no_copies(random):
    assert duplicate_clusters(random.integers(2, size=(4, 500)).copy) is None


@pytest.mark.parametrize("share", [0, 1, 20, 0.001, -0.2, float("nan")])
def test_bad_shares(share, random):
    with pytest.raises(InputError, match="Cannot hold out"):
        Splits(ROWS, SORTED_CLASSES, False, None).hold_out(share, 5, random)
