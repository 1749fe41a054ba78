"""A path's peak memory beyond X and the result, and how soon Ctrl-C is seen. Linux only."""

import re
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.problems import make_problem, windowed
from benchmarks.solvers import SEED, describe, penalty_of, target_of
from benchmarks.timing import print_table
from finalist.models.sparse import L0, TreeL2, fit_path, fit_subsets

CASES = [
    ((500, 20_000, 10, "AR", "gaussian"), ""),
    ((100_000, 200, 5, "AR", "gaussian"), ""),
    ((100_000, 200, 5, "AR", "binomial"), ""),
    ((4000, 4000, 5, "AR", "multinomial"), ""),
    ((50_000, 20_000, 1, "sparse", "gaussian"), ""),
    ((2000, 5000, 10, "AR", "gaussian"), "latent"),
    ((2000, 5000, 1, "AR", "gaussian"), "tree"),
    ((2000, 5000, 1, "AR", "gaussian"), "subsets"),
]


def _fit(problem, kind):
    X, y, options = problem.original, target_of(problem), {"family": problem.family}
    if kind == "subsets":
        return fit_subsets(X, y, L0(), **options)
    tree = TreeL2(np.arange(-1, X.shape[1] - 1) // 4, [1] * X.shape[1]) if kind == "tree" else None
    return fit_path(X, y, tree or penalty_of(problem), **options)


def _resident(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(case, kind):
    def problem_of(*shape):
        problem = make_problem(*shape, *case[2:], SEED)
        return windowed(problem, 20, 5) if kind == "latent" else problem

    _fit(problem_of(case[0] // 5, case[1] // 2), kind)  # loads the kernels
    problem, ticks = problem_of(*case[:2]), []
    X = problem.original
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident("VmRSS")
    signal.signal(signal.SIGALRM, lambda *_: ticks.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.005)
    path = _fit(problem, kind)
    signal.setitimer(signal.ITIMER_REAL, 0)
    extra = _resident("VmHWM") - before - path.coefs.nbytes
    name = describe(*case) + (kind and f", {kind}")
    return name, f"{size / 1e6:.0f}", f"{extra / size:.2f}", f"{np.diff(ticks).max():.2f}"


def main():
    header = "problem", "X, MB", "beyond X and the result, in X", "longest deaf spell, s"
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(header, pool.map(measure, *zip(*CASES, strict=True)))
