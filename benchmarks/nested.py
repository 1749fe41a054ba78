"""Paths of trees and of overlapping groups against SPAMS, at equal objective.

Each side runs at the loosest of its tolerances that brings every point of its path within 1e-6
of the null objective of a far tighter solution. SPAMS has no paths, so each of its points starts
from the last. For trees, both sides minimise the same objective. For groups that overlap, SPAMS
has only ℓ∞ norms where finalist has ℓ2: the data and groups are the same, but each side is judged
on its own objective, over α from its own largest down to 1% of that.
"""

import os
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import spams
from scipy import sparse

from benchmarks.problems import Problem, make_problem
from benchmarks.solvers import SEED, Solver, loosest
from benchmarks.timing import interleaved, print_table
from finalist.models.sparse import OverlapGroupL2, TreeL2, fit_path

MAX_GAPS = np.geomspace(1e-2, 1e-6, 13)
SPAMS_TOLERANCES = np.geomspace(1e-3, 1e-7, 13)
SPAMS_REFERENCE_TOLERANCE = 1e-5  # for its own objective; any error here is in its favour
TREE_SIZE, BRANCHES = 100, 4
WINDOW, STRIDE = 10, 5
CASES = [
    ("tree, ω = √size", 500, 2100, "AR", "gaussian"),
    ("tree, ω = 1", 500, 2100, "AR", "gaussian"),
    ("tree, ω = 1", 500, 10_000, "AR", "gaussian"),
    ("tree, ω = 1", 500, 2100, "AR", "binomial"),
    ("tree, ω = 1", 100, 300, "AR", "gaussian"),
    ("overlap", 300, 1000, "AR", "gaussian"),
    ("overlap", 100, 300, "AR", "gaussian"),
]


@dataclass(frozen=True)
class Groups:
    """Runs of columns, with weights. A tree's nodes are numbered depth first, so its are runs."""

    runs: list[range]
    weights: np.ndarray
    parents: list[int] | None

    @classmethod
    def of(cls, kind, columns):
        if kind == "overlap":
            runs = [range(j, j + WINDOW) for j in range(0, columns - WINDOW + 1, STRIDE)]
            return cls(runs, np.full(len(runs), WINDOW**0.5), None)
        runs, parents = [], []

        def grow(parent, nodes):
            runs.append(range(nodes[0], nodes[-1] + 1))
            parents.append(parent)
            for branch in filter(len, np.array_split(nodes[1:], BRANCHES)):
                grow(int(nodes[0]), branch)

        for nodes in np.arange(columns).reshape(-1, TREE_SIZE):
            grow(-1, nodes)
        return cls(runs, np.array([len(run) ** (0.5 * ("√" in kind)) for run in runs]), parents)

    @property
    def penalty(self):
        if self.parents is None:
            return OverlapGroupL2(self.runs, self.weights)
        return TreeL2(self.parents, self.weights)

    def norms(self, coefs, order):
        return self.weights @ [np.linalg.norm(coefs[:, run], order, axis=1) for run in self.runs]

    @cached_property
    def for_spams(self):
        count = len(self.runs)
        if self.parents is None:
            cells = [(column, group) for group, run in enumerate(self.runs) for column in run]
            members = sparse.csc_matrix((np.ones(len(cells), bool), np.transpose(cells)))
            nesting = sparse.csc_matrix((count, count), dtype=bool)
            return {"eta_g": self.weights, "groups": nesting, "groups_var": members}
        links = np.arange(count) + 1, np.add(self.parents, 1)  # under one empty root
        return {
            "eta_g": np.append(0.0, self.weights),
            "groups": sparse.csc_matrix((np.ones(count, bool), links), (count + 1, count + 1)),
            "own_variables": np.append(0, np.arange(count)).astype(np.int32),
            "N_own_variables": np.append(0, np.ones(count)).astype(np.int32),
        }


@contextmanager
def silenced():
    """SPAMS's graph solver prints from C++ on every call."""
    saved = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(saved, 1)
            os.close(saved)


@dataclass(frozen=True)
class Task:
    problem: Problem
    groups: Groups
    alphas: np.ndarray | None

    def objectives(self, coefs, order):
        """As shares of the null model's. There is no intercept: the columns are centred."""
        X, y = self.problem.X, self.problem.y
        predictors = np.vstack([np.zeros(len(y)), coefs @ X.T])
        if self.problem.family == "gaussian":
            losses = ((y - predictors) ** 2 / 2).mean(axis=1)
        else:
            losses = (np.logaddexp(0, predictors) - y * predictors).mean(axis=1)
        return (losses[1:] + self.alphas * self.groups.norms(coefs, order)) / losses[0]

    def path(self, max_gap):
        X, y, penalty = self.problem.X, self.problem.y, self.groups.penalty
        options = {"family": self.problem.family, "fit_intercept": False, "standardize": False}
        return fit_path(X, y, penalty, alphas=self.alphas, max_gap=max_gap, **options)


def ours(task, max_gap):
    path = task.path(max_gap)
    return lambda: (path.coefs, 2)


@silenced()
def theirs(task, tolerance):
    problem, groups = task.problem, task.groups
    tree, gaussian = groups.parents is not None, problem.family == "gaussian"
    scale = len(problem.y) if gaussian else 1  # its squared loss is a sum, its logistic a mean
    solve = partial(
        spams.fistaTree if tree else spams.fistaGraph,
        np.asfortranarray((problem.y if gaussian else 2 * problem.y - 1)[:, None]),
        problem.X,
        regul="tree-l2" if tree else "graph",
        loss="square" if gaussian else "logistic",
        tol=tolerance,
        L0=float(scale) if gaussian else 0.05,
        it0=5,
        max_it=5000,
        max_iter_backtracking=30,
        numThreads=1,
    )
    points = [np.zeros((problem.X.shape[1], 1), order="F")]
    for alpha in task.alphas:
        points.append(solve(points[-1], groups.for_spams, lambda1=alpha * scale))
    return lambda: (np.hstack(points[1:]).T, 2 if tree else np.inf)


@silenced()
def largest_for_spams(problem, groups):
    """By bisection on its proximal operator, for the ℓ∞ groups."""
    pull = np.asfortranarray((problem.y @ problem.X)[:, None]) / len(problem.y)
    low, high = 0.0, np.abs(pull).sum()
    for _ in range(30):
        alpha = (low + high) / 2
        rest = spams.proximalGraph(pull, groups.for_spams, lambda1=alpha, regul="graph")
        low, high = (alpha, high) if rest.any() else (low, alpha)
    return high


def race(kind, rows, columns, correlation, family):
    problem = make_problem(rows, columns, WINDOW, correlation, family, SEED)
    groups = Groups.of(kind, columns)
    # SPAMS stops on the relative change of β, which it cannot judge at the null model.
    own = peer = Task(problem, groups, Task(problem, groups, None).path(1e-2).alphas[1:])
    least = own.objectives(*ours(own, 1e-7)())
    max_gap = loosest(Solver("finalist", ours, MAX_GAPS), own, least)
    if kind == "overlap":
        alphas = largest_for_spams(problem, groups) * np.geomspace(1, 0.01, 100)[1:]
        peer = replace(own, alphas=alphas)
        least = peer.objectives(*theirs(peer, SPAMS_REFERENCE_TOLERANCE)())
    tolerance = loosest(Solver("SPAMS", theirs, SPAMS_TOLERANCES), peer, least)
    runs = [partial(theirs, peer, tolerance), partial(ours, own, max_gap)]
    peer_seconds, own_seconds = interleaved(runs, 3)
    return (
        f"{rows:,} × {columns:,}, {family}",
        "overlap: ℓ2 against ℓ∞" if kind == "overlap" else kind,
        correlation,
        f"{peer_seconds:.3g} ({tolerance:.0e})",
        f"{own_seconds:.3g} ({max_gap:.0e})",
        f"{peer_seconds / own_seconds:.1f}",
    )


def main():
    header = "problem", "penalty", "columns", "SPAMS, s (tol)", "finalist, s (max_gap)", "ratio"
    print_table(header, (race(*case) for case in CASES))
