"""Sparse paths against adelie, at equal objective.

Each side runs at the loosest of its tolerances that brings every point of the path within 1e-6
of the null objective of a far tighter solution.
"""

from functools import partial

import adelie
import numpy as np

from benchmarks.problems import make_problem
from benchmarks.timing import interleaved, print_table
from finalist.models.sparse import L1, GroupL2, fit_path

SEED = 11  # the solver was tuned on seeds 0 to 2
ALLOWED_EXCESS = 1e-6
MAX_GAPS = np.geomspace(1e-2, 1e-6, 13)
ADELIE_TOLERANCES = np.geomspace(1e-6, 1e-13, 22)
CASES = [
    *((500, 20_000, size, kind, "gaussian") for size in (10, 1) for kind in ("AR", "equi")),
    (1000, 8000, 4, "AR", "gaussian"),
    (2000, 5000, 10, "AR", "binomial"),
    (2000, 5000, 10, "equi", "binomial"),
    (100, 300, 5, "AR", "gaussian"),
    (50_000, 500, 5, "AR", "gaussian"),
]


def ours(problem, max_gap):
    groups = np.arange(problem.X.shape[1]).reshape(-1, problem.size)
    path = fit_path(
        problem.X,
        problem.y,
        L1() if problem.size == 1 else GroupL2(groups),
        family=problem.family,
        alphas=problem.alphas,
        max_gap=max_gap,
        standardize=False,
    )
    return lambda: problem.objectives(path.coefs, path.intercepts)


def theirs(problem, tolerance):
    state = adelie.grpnet(
        problem.X,
        getattr(adelie.glm, problem.family)(problem.y),
        groups=np.arange(0, problem.X.shape[1], problem.size),
        lmda_path=problem.alphas,
        tol=tolerance,
        irls_tol=tolerance,
        early_exit=False,
        max_iters=10**8,
        progress_bar=False,
    )
    return lambda: problem.objectives(state.betas.toarray(), state.intercepts)


def race(rows, columns, size, correlation, family):
    problem = make_problem(rows, columns, size, correlation, family, SEED)
    least = ours(problem, 1e-8)()

    def loosest(solver, tolerances):
        return next(t for t in tolerances if (solver(problem, t)() - least).max() <= ALLOWED_EXCESS)

    tolerance, max_gap = loosest(theirs, ADELIE_TOLERANCES), loosest(ours, MAX_GAPS)
    peer, own = interleaved([partial(theirs, problem, tolerance), partial(ours, problem, max_gap)])
    return (
        f"{rows:,} × {columns:,}, {family}",
        "lasso" if size == 1 else f"groups of {size}",
        correlation,
        f"{peer:.3g} ({tolerance:.0e})",
        f"{own:.3g} ({max_gap:.0e})",
        f"{peer / own:.1f}",
    )


def main():
    header = "problem", "penalty", "columns", "adelie, s (tol)", "finalist, s (max_gap)", "ratio"
    print_table(header, (race(*case) for case in CASES))
