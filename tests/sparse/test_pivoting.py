"""The active set for the least-squares lasso, and the Cholesky factor that it keeps."""

import numpy as np
import pytest

from benchmarks.problems import make_problem
from finalist.models.sparse import L1, GroupL2, fit_path
from finalist.solver.blocks import cholesky, pivoting, sweeper
from tests.sparse.reference import Reference, group_norm


@pytest.fixture
def no_sweeps(monkeypatch):
    monkeypatch.setattr(sweeper, "follow", lambda *_: pytest.fail("it fell back on sweeps"))


@pytest.mark.parametrize("column", [0, 3, 6])
def test_a_factor_that_loses_a_column_solves_the_smaller_system(column, random, monkeypatch):
    for name in ("add_multiple", "dot"):  # kernels alone can call the compiled ones
        monkeypatch.setattr(cholesky, name, getattr(cholesky, name).py_func)
    X, vector = random.normal(size=(12, 7)), random.normal(size=7)
    root, solution = np.pad(np.linalg.cholesky(X.T @ X).T, (0, 1)), np.empty(6)
    cholesky.append_column.py_func(root, vector.copy())
    cholesky.delete_column.py_func(root, 7, column)
    cholesky.solve_last_column.py_func(root, solution)
    rest = np.delete(X, column, axis=1)
    assert rest.T @ rest @ solution == pytest.approx(np.delete(vector, column))


@pytest.mark.parametrize("max_gap", [1e-4, 1e-10])
@pytest.mark.parametrize("seed", range(3))
def test_dependent_columns_weights_and_more_features_than_rows(seed, max_gap, no_sweeps):
    random = np.random.default_rng(seed)
    X = random.normal(size=(15, 40)) + random.normal(size=(15, 1))
    X[:, 1], X[:, 2], X[:, 3] = X[:, 4], X[:, 4] - X[:, 5], (X[:, 6] + X[:, 7]) / 2
    y, rows = X[:, 4:8].sum(axis=1) + random.normal(size=15), random.exponential(size=15)
    groups, weights = np.arange(40)[:, None], np.append(0, random.uniform(0.5, 2, 39))
    path = fit_path(
        X,
        y,
        GroupL2(groups, weights),
        alphas=np.geomspace(1, 1e-4, 9),
        sample_weight=rows,
        max_gap=max_gap,
    )
    reference = Reference(X, y, group_norm(groups, weights), sample_weight=rows)
    for point, alpha in enumerate(path.alphas):
        excess = reference.reached(path, point) - reference.least(alpha)
        assert excess <= max_gap * y.var() + 1e-7


def test_a_wide_path_is_exact(no_sweeps):
    problem = make_problem(80, 3000, 1, "equi")
    path = fit_path(problem.X, problem.y, L1(), alphas=problem.alphas, max_gap=1e-12)
    assert problem.gaps(path.coefs, path.intercepts).max() < 1e-11


def test_sweeps_take_over_where_it_gives_up(monkeypatch):
    monkeypatch.setattr(pivoting, "_solve", lambda *given: (1.0, given[3].alpha))
    problem = make_problem(40, 200, 1, "AR")
    path = fit_path(problem.X, problem.y, L1(), alphas=problem.alphas)
    assert problem.gaps(path.coefs, path.intercepts).max() <= 1e-4
