"""Best subsets against abess, on the same list of sizes.

Recovery is the share of the true groups in the subset of the true size, averaged over seeds.
abess proves nothing, so the race is against the search alone; where the default would prove its
subsets the best, the time for that is shown too.
"""

import warnings
from functools import partial

import abess
import numpy as np

from benchmarks.problems import make_problem
from benchmarks.timing import interleaved, print_table
from finalist.errors import DataWarning
from finalist.models.sparse import L0, fit_subsets

SEEDS = range(100, 110)  # the search was tuned on seeds below 100
SIGNAL_SPREAD = {"gaussian": np.sqrt(3), "binomial": np.sqrt(12)}
CASES = [  # rows, columns, features in a group, correlation, family, true groups
    (100, 20, 1, "AR", "gaussian", 5),
    (200, 40, 1, "AR", "gaussian", 8),
    (100, 500, 1, "AR", "gaussian", 5),
    (200, 2000, 5, "AR", "gaussian", 6),
    (500, 5000, 1, "AR", "gaussian", 20),
    (500, 5000, 1, "equi", "gaussian", 20),
    (500, 20_000, 5, "AR", "gaussian", 8),
    (20_000, 500, 1, "AR", "gaussian", 20),
    (300, 20, 1, "AR", "binomial", 5),
    (200, 500, 1, "AR", "binomial", 5),
    (300, 1000, 4, "AR", "binomial", 4),
    (1000, 5000, 1, "AR", "binomial", 15),
    (1000, 5000, 5, "equi", "binomial", 5),
    (10_000, 200, 1, "AR", "binomial", 10),
]


def make_sample(rows, columns, size, correlation, family, true, seed):
    """Each true coefficient is from 0.5 to 1.5 in size, so that all can be found."""
    X = make_problem(rows, columns, size, correlation, seed=seed).X
    random = np.random.default_rng([seed, 1])
    chosen = random.choice(columns // size, true, replace=False)
    truth = np.zeros((columns // size, size))
    truth[chosen] = random.choice([-1, 1], (true, size)) * random.uniform(0.5, 1.5, (true, size))
    signal = X @ truth.ravel()
    signal *= SIGNAL_SPREAD[family] / signal.std()
    if family == "gaussian":
        return X, signal + random.standard_normal(rows), chosen
    return X, (random.logistic(size=rows) < signal).astype(float), chosen


def ours(X, y, size, family, largest, exact_up_to=0):
    groups = None if size == 1 else np.arange(X.shape[1]).reshape(-1, size)
    return fit_subsets(X, y, L0(groups, max_size=largest, exact_up_to=exact_up_to), family=family)


def theirs(X, y, size, family, largest):
    """By training loss, abess returns the last size of its list."""
    kind = abess.LinearRegression if family == "gaussian" else abess.LogisticRegression
    groups = None if size == 1 else np.arange(X.shape[1]) // size
    return kind(support_size=range(largest + 1), group=groups, ic_type="loss").fit(X, y)


def trial(case, seed):
    _, _, size, _, family, true = case
    X, y, chosen = make_sample(*case, seed)
    subsets = ours(X, y, size, family, 2 * true)
    peer_kept = theirs(X, y, size, family, true).coef_.reshape(-1, size).any(axis=1)
    solvers = theirs, ours, partial(ours, exact_up_to=None)
    seconds = interleaved([partial(each, X, y, size, family, 2 * true) for each in solvers], 3)
    proved = ours(X, y, size, family, 2 * true, None).exact.all()
    return *seconds, proved, peer_kept[chosen].mean(), subsets.kept[true, chosen].mean()


def race(case):
    rows, columns, size, correlation, family, true = case
    peer, own, proof, proved, peer_found, found = np.mean([trial(case, s) for s in SEEDS], axis=0)
    return (
        f"{rows:,} × {columns:,}, {family}",
        f"0 to {2 * true}" + ("" if size == 1 else f" groups of {size}"),
        correlation,
        f"{peer:.3g} ({peer_found:.0%})",
        f"{own:.3g} ({found:.0%})",
        f"{peer / own:.1f}",
        f"{proof:.3g}" if proved == 1 else "",
    )


def main():
    timed = "abess, s (recovery)", "finalist, s (recovery)", "ratio", "with proof, s"
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # large subsets separate
        print_table(("problem", "sizes", "columns", *timed), map(race, CASES))
