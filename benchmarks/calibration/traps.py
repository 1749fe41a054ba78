"""Reasonable-looking mistakes, each beside what finalist does on the same sample.

A statement that finalist declines to make counts as holding.
"""

from itertools import combinations

import numpy as np
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.calibration import samples
from benchmarks.calibration.guarantees import FIFTY_CLUSTERS
from finalist import LossTable, Search, bounds, race, select
from finalist.bounds.betting import Histograms


def covers(losses, risk, **options):
    bound = select(LossTable(losses, **options)).bound
    return bound is None or risk <= bound


def counting_only_the_top_few(random):
    losses = samples.failures(random, 200, np.full(500, 0.2))
    return covers(losses[:, losses.sum(axis=0).argsort()[:3]], 0.2), covers(losses, 0.2)


def range_from_the_sample(random):
    losses = np.where(random.random((200, 1)) < 0.005, 100, random.random((200, 1)))
    seen = losses.min(), losses.max()
    return covers(losses, 0.9975, range=seen), covers(losses, 0.9975, range=(0, 100))


def zero_training_error(random):
    """One nearest neighbour recalls random labels perfectly, at a true risk of one half."""
    X, y, model = random.random((150, 1)), random.integers(2, size=150), KNeighborsClassifier(1)
    recalled = model.fit(X, y).predict(X) != y
    search = Search(model, cv=2, holdout=0.3, random_state=random).fit(X, y)
    return covers(recalled[:, None], 0.5), search.holdout_.bound >= 0.5


def cluster_means_for_the_row_mean(random):
    losses, clusters, risk = samples.harder_when_large(random, 1)
    by_clusters = covers(losses, risk, clusters=clusters, average="clusters")
    return by_clusters, covers(losses, risk, clusters=clusters)


def pool_ignoring_the_selection(random):
    """20 candidates each err on 60 of 300 points; 100 are labelled. Bound the pick's errors."""
    seen = random.hypergeometric(60, 240, 100, size=20).min()
    return tuple(
        bounds.hypergeometric_upper(seen, 100, 300, level) >= 60 for level in (0.05, 0.05 / 20)
    )


def folds_as_independent(random):
    """Leave-one-out losses of one nearest neighbour, on random labels."""
    x, y = np.sort(random.random(300)), random.integers(2, size=300)
    gaps = np.diff(x, prepend=-np.inf, append=np.inf)
    losses = (y != y[np.arange(300) + np.where(gaps[1:] < gaps[:-1], 1, -1)])[:, None]
    return covers(losses, 0.5), covers(losses, 0.5, origin="cross-validated")


def looking_a_hundred_times(random):
    batches = (random.random((100, 20, 1)) < 0.3).astype(float)
    fixed = bounds.binomial_upper(batches.sum(axis=1).cumsum(), np.arange(20, 2001, 20), 0.05)
    histograms, refuted = Histograms.empty(1, 2000), False
    for batch in batches:
        histograms.add(batch)
        refuted |= histograms.surely_below(0.3, 0.05)[0]
    return fixed.min() >= 0.3, not refuted


def bounding_the_minimum(random):
    risks = np.array([0.15, 0.1])
    table = LossTable(samples.failures(random, 1000, risks))
    selection = select(table, tolerance=0.08)
    return risks[selection.index] <= select(table).bound, risks[selection.index] <= selection.bound


def limit_on_point_estimates(random):
    """Each of 20 candidates just breaks a limit of 0.2 on a group's risk, so none may pass."""
    errors = random.binomial(100, 0.22, 20)
    return errors.min() > 20, bounds.binomial_upper(errors, 100, 0.05 / 20).min() > 0.2


def effective_sample_size(random):
    losses, weights, risk = samples.harder_when_heavy(random, 300, 1, 0.004, 50.0)
    size, mean = weights.sum() ** 2 / (weights**2).sum(), np.average(losses[:, 0], weights=weights)
    as_if = stats.beta.ppf(0.95, mean * size + 1, size - mean * size)
    return risk <= as_if, covers(losses, risk, weights=weights, max_weight=50)


def clusters_ignored(random):
    losses = samples.clustered_normals(random, FIFTY_CLUSTERS, 10) < 0
    return covers(losses, 0.5), covers(losses, 0.5, clusters=FIFTY_CLUSTERS)


def autocorrelation_ignored(random):
    losses = samples.autoregressive_normals(random, 500, 10)
    return covers(losses, 0), covers(losses, 0, time=np.arange(500))


def betting_on_sorted_rows(random):
    """The mistake stops at the best moment, in the file's order."""
    losses = np.sort(random.random(300) < 0.3)
    wealth = np.cumprod(1 + 0.5 * (0.3 - losses) / 0.7)
    return wealth.max() < 20, race([losses.__getitem__], np.arange(300), budget=100).bound >= 0.3


SUBSETS = np.array([np.isin(range(22), subset) for subset in combinations(range(22), 3)]).T


def merging_equal_columns(random):
    """22 equally likely points and 3 rows; one candidate is right on each set of three points."""
    losses = ~SUBSETS[random.integers(22, size=3)]
    return covers(np.unique(losses, axis=1), 19 / 22), covers(losses, 19 / 22)


TRAPS = {
    "n counts only the top few": counting_only_the_top_few,
    "the range is taken from the sample": range_from_the_sample,
    "training rows are reused: zero error, true risk 0.5": zero_training_error,
    "cluster means are bounded, the row mean reported": cluster_means_for_the_row_mean,
    "a bound on a pool ignores the selection": pool_ignoring_the_selection,
    "out-of-fold losses are taken as independent": folds_as_independent,
    "the bound is looked at 100 times": looking_a_hundred_times,
    "with a tolerance, the minimum is bounded": bounding_the_minimum,
    "a limit is checked on point estimates": limit_on_point_estimates,
    "weights become an effective sample size": effective_sample_size,
    "clusters are ignored": clusters_ignored,
    "autocorrelation is ignored": autocorrelation_ignored,
    "betting follows the order of sorted rows": betting_on_sorted_rows,
    "equal columns are merged": merging_equal_columns,
}
