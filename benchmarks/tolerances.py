"""The wide paths at each side's defaults, and to a duality gap of 1e-6."""

from functools import partial

from benchmarks.problems import make_problem
from benchmarks.solvers import ADELIE, CELER, FINALIST, SEED, WIDE, describe
from benchmarks.timing import interleaved, print_table

GAP = 1e-6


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


def main():
    header = "at the defaults", "adelie, s (excess)", "finalist, s (excess)", "ratio"
    print_table(header, map(at_defaults, WIDE))
    header = "to a gap of 10⁻⁶", "adelie, s (tol)", "celer, s", "finalist, s", "ratio"
    print_table(header, map(to_a_gap, WIDE[:4:2]))
