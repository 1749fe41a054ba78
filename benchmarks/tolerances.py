"""Paths at each side's defaults, to a duality gap of 1e-6, and beside the slower peers."""

from dataclasses import replace
from functools import partial
from time import perf_counter

from benchmarks.problems import make_problem
from benchmarks.solvers import ADELIE, CELER, FINALIST, SCIKIT_LEARN, SEED, SKGLM, WIDE, describe
from benchmarks.timing import interleaved, print_table

GAP = 1e-6
LOOSE = 1e-3
SLOWER = [
    (WIDE[0], [CELER, SKGLM]),
    (WIDE[2], [CELER, SKGLM, SCIKIT_LEARN]),
    ((1000, 5000, 10, "AR", "poisson"), [SKGLM]),
    ((500, 5000, 1, "AR", "multi-task"), [SKGLM, SCIKIT_LEARN]),
    ((5000, 20_000, 1, "sparse", "gaussian"), [CELER, SKGLM, SCIKIT_LEARN]),
]


def at_defaults(case):
    problem = make_problem(*case, SEED)
    least = problem.objectives(*FINALIST.solve(problem, 1e-8)())
    runs = [partial(solver.solve, problem, None) for solver in (ADELIE, FINALIST)]
    excesses = [(problem.objectives(*run()()) - least).max() for run in runs]
    seconds = interleaved(runs, repeats=3)
    cells = [f"{time:.3g} ({excess:.1e})" for time, excess in zip(seconds, excesses, strict=True)]
    return describe(*case), *cells, f"{seconds[0] / seconds[1]:.1f}"


def to_a_gap(case):
    """adelie reports no gap, so its gaps are worked out here. celer stops on one."""
    problem = make_problem(*case, SEED)
    tight = ADELIE.tolerances[ADELIE.tolerances < 1e-12]
    gaps = ((t, problem.gaps(*ADELIE.solve(problem, t)()).max()) for t in tight)
    tolerance = next((t for t, gap in gaps if gap <= GAP), tight[-1])
    runs = [(ADELIE, tolerance), (CELER, GAP / 2), (FINALIST, GAP)]  # celer's is of ‖y‖², not half
    adelie, celer, own = interleaved([partial(s.solve, problem, t) for s, t in runs], repeats=1)
    cells = f"{adelie:.3g} ({tolerance:.0e})", f"{celer:.3g}", f"{own:.3g}"
    return describe(*case), *cells, f"{min(adelie, celer) / own:.1f}"


def at_a_loose_tolerance(case, peers):
    """A peer that is both slower and less accurate here need not be searched for an equal one."""
    problem = make_problem(*case, SEED)
    least = problem.objectives(*FINALIST.solve(problem, 1e-8)())
    cells = dict.fromkeys(["celer", "skglm", "scikit-learn", "finalist"], "")
    for solver in *peers, FINALIST:
        solver.solve(replace(problem, alphas=problem.alphas[:5]), LOOSE)  # to compile
        start = perf_counter()
        result = solver.solve(problem, LOOSE)
        seconds = perf_counter() - start
        cells[solver.name] = f"{seconds:.3g} ({(problem.objectives(*result()) - least).max():.0e})"
    return describe(*case), *cells.values()


def main():
    header = "at the defaults", "adelie, s (excess)", "finalist, s (excess)", "ratio"
    print_table(header, map(at_defaults, WIDE))
    header = "to a gap of 10⁻⁶", "adelie, s (tol)", "celer, s", "finalist, s", "ratio"
    print_table(header, map(to_a_gap, WIDE[:4:2]))
    header = "at a tolerance of 10⁻³, s (excess)", "celer", "skglm", "scikit-learn", "finalist"
    print_table(header, (at_a_loose_tolerance(*case) for case in SLOWER))
