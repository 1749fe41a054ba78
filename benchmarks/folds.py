"""Five-fold cross-validation against adelie's, at the tolerances of an equal objective.

finalist's time includes `select` and the final fit; adelie's `cv_grpnet` does neither.
"""

from dataclasses import replace
from functools import partial

import adelie
import numpy as np

from benchmarks.problems import make_problem
from benchmarks.solvers import (
    ADELIE,
    FINALIST,
    SEED,
    adelie_arguments,
    describe,
    loosest,
    penalty_of,
)
from benchmarks.timing import interleaved, print_table
from finalist.models.sparse import SparseRegressor

CASES = [(500, 20_000, 10, "AR"), (500, 20_000, 1, "AR"), (50_000, 500, 5, "AR")]


def race(case):
    problem = make_problem(*case, seed=SEED)
    depth = 1e-4 if case[0] > case[1] else 1e-2  # as the estimator's own list has it
    problem = replace(problem, alphas=problem.alphas[0] * np.geomspace(1, depth, 100))
    least = problem.objectives(*FINALIST.solve(problem, 1e-8)())
    tolerance, max_gap = (loosest(solver, problem, least) for solver in (ADELIE, FINALIST))
    theirs = partial(
        adelie.cv_grpnet, **adelie_arguments(problem, tolerance), min_ratio=depth, seed=0
    )
    ours = SparseRegressor(penalty_of(problem), standardize=False, max_gap=max_gap)
    peer, own = interleaved([theirs, partial(ours.fit, problem.X, problem.y)], repeats=3)
    return describe(*case, "gaussian"), f"{peer:.3g}", f"{own:.3g}", f"{peer / own:.1f}"


def main():
    print_table(("cross-validation", "adelie, s", "finalist, s", "ratio"), map(race, CASES))
