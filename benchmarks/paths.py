"""Sparse paths against the fastest peer, at equal objective.

Each side runs at the loosest of its tolerances that brings every point of the path within 1e-6
of the null objective of a far tighter solution.
"""

from functools import partial
from statistics import geometric_mean

import numpy as np

from benchmarks.problems import make_problem, real_problem, windowed
from benchmarks.solvers import (
    ADELIE,
    ADELIE_COVARIANCE,
    CELER,
    FINALIST,
    SCIKIT_LEARN,
    SEED,
    WIDE,
    describe,
    loosest,
)
from benchmarks.timing import interleaved, print_table

OTHERS = [
    ((1000, 8000, 4, "AR", "gaussian"), []),
    ((50_000, 500, 5, "AR", "gaussian"), []),
    ((500, 2000, 1, "AR", "multinomial"), []),
    ((500, 1000, 5, "AR", "multinomial"), []),
    ((1000, 5000, 10, "AR", "poisson"), []),
    ((500, 5000, 1, "AR", "multi-task"), []),
    ((5000, 20_000, 1, "sparse", "gaussian"), []),
    ((5000, 20_000, 10, "sparse", "binomial"), []),
    ((100, 300, 5, "AR", "gaussian"), [CELER]),
    ((100, 300, 1, "AR", "gaussian"), [CELER, SCIKIT_LEARN]),
    ((100, 300, 5, "AR", "binomial"), []),
]


def race(name, problem, peers):
    """Against the fastest of `peers`."""
    least = problem.objectives(*FINALIST.solve(problem, 1e-8)())
    solvers = [FINALIST, *peers]
    tolerances = [loosest(solver, problem, least) for solver in solvers]
    runs = [partial(s.solve, problem, t) for s, t in zip(solvers, tolerances, strict=True)]
    seconds = interleaved(runs, repeats=3 if problem.X.size > 10**6 else 7)
    best = 1 + int(np.argmin(seconds[1:]))
    return (
        name,
        solvers[best].name,
        f"{seconds[best]:.3g} ({tolerances[best]:.0e})",
        f"{seconds[0]:.3g} ({tolerances[0]:.0e})",
        f"{seconds[best] / seconds[0]:.1f}",
    )


def rows():
    ratios = []
    for case in WIDE:
        yield (row := race(describe(*case), make_problem(*case, SEED), [ADELIE]))
        ratios.append(float(row[-1]))
    yield "*geometric mean of those six*", "", "", "", f"{geometric_mean(ratios):.1f}"
    for case, more in OTHERS:
        problem = make_problem(*case, SEED)
        yield race(describe(*case), problem, [ADELIE, *more])
        if case[0] > 10 * case[1]:
            yield race("the same", problem, [ADELIE_COVARIANCE])
    latent = windowed(make_problem(300, 3000, 10, "AR", seed=SEED), 20, 5)
    yield race("300 × 3,000, latent windows of 20, one at every 5th column", latent, [ADELIE])
    yield race("p53, binomial, 308 latent pathways", real_problem("p53", "binomial"), [ADELIE])
    yield race("bardet, gaussian", real_problem("bardet", "gaussian"), [ADELIE, CELER])
    yield race("splice, binomial", real_problem("splice", "binomial"), [ADELIE])


def main():
    print_table(("problem", "peer", "its s (tol)", "finalist, s (max_gap)", "ratio"), rows())
