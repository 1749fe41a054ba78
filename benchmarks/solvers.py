"""Each solver as a function of a problem and a tolerance, with the tolerances to try.

Each returns a function that gives the coefficients and intercepts, so that reshaping is not timed.
"""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from finalist.models.sparse import L1, GroupL2, LatentGroupL2, fit_path

SEED = 31  # not one that anything was tuned on
ALLOWED_EXCESS = 1e-6
WIDE = [
    *((500, 20_000, size, kind, "gaussian") for size in (10, 1) for kind in ("AR", "equi")),
    *((2000, 5000, 10, kind, "binomial") for kind in ("AR", "equi")),
]


class Solver(NamedTuple):
    name: str
    solve: Callable
    tolerances: np.ndarray


def describe(rows, columns, size, kind, family):
    return f"{rows:,} × {columns:,}, {kind}, {family}, " + (
        f"groups of {size}" if size > 1 else "lasso"
    )


def loosest(solver, problem, least):
    """The first tolerance that keeps every objective within ALLOWED_EXCESS of `least`."""
    excesses = (
        (problem.objectives(*solver.solve(problem, t)()) - least).max() for t in solver.tolerances
    )
    return next(
        t for t, excess in zip(solver.tolerances, excesses, strict=True) if excess <= ALLOWED_EXCESS
    )


def penalty_of(problem):
    if problem.latent:
        return LatentGroupL2(problem.latent[1])
    starts = problem.starts.tolist()
    if len(starts) > problem.X.shape[1]:
        return L1()
    return GroupL2([list(range(*span)) for span in pairwise(starts)])


def target_of(problem):
    return problem.y.argmax(axis=1) if problem.family == "multinomial" else problem.y


def _finalist(problem, max_gap):
    options = {"family": problem.family, "alphas": problem.alphas, "standardize": False}
    options |= {"max_gap": max_gap} if max_gap else {}
    path = fit_path(problem.original, target_of(problem), penalty_of(problem), **options)
    return lambda: (_latent_parts(problem, path.coefs), path.intercepts)


def _latent_parts(problem, coefs):
    """Split each β among the copied columns at the least penalty, by reweighting."""
    if not problem.latent:
        return coefs
    copies, sizes = np.concatenate(problem.latent[1]), np.diff(problem.starts)
    parts = np.zeros((len(coefs), len(copies)))
    for whole, part in zip(coefs, parts, strict=True):
        inside = np.logical_and.reduceat(whole[copies] != 0, problem.starts[:-1])
        entries, starts = np.repeat(inside, sizes), np.cumsum([0, *sizes[inside]])[:-1]
        members, lengths = copies[entries], np.ones(inside.sum())
        for _ in range(3000 * inside.any()):
            shares = np.repeat(lengths / problem.weights[inside], sizes[inside]) + 1e-100
            values = whole[members] * shares / np.bincount(members, shares)[members]
            last, lengths = lengths, np.sqrt(np.add.reduceat(values**2, starts))
            part[entries] = values
            if abs((last - lengths) @ problem.weights[inside]) < 1e-11 * lengths.sum():
                break
    return parts


def adelie_arguments(problem, tolerance):
    import adelie

    family = getattr(adelie.glm, problem.family.replace("multi-task", "multigaussian"))
    tight = {"tol": tolerance, "irls_tol": tolerance, "max_iters": 10**8} if tolerance else {}
    return {
        "X": adelie.matrix.sparse(problem.X) if sparse.issparse(problem.X) else problem.X,
        "glm": family(problem.y),
        "groups": problem.starts[:-1],
        "penalty": problem.weights,
        "early_exit": False,
        "progress_bar": False,
        **tight,
    }


def _adelie(problem, tolerance):
    import adelie

    alphas = problem.alphas / problem.y[0].size  # its loss is a mean over the outputs
    state = adelie.grpnet(**adelie_arguments(problem, tolerance), lmda_path=alphas)
    shape = len(problem.alphas), problem.X.shape[1], *problem.y.shape[1:]
    return lambda: (state.betas.toarray().reshape(shape), state.intercepts)


def _adelie_covariance(problem, tolerance):
    """For tall least squares on centred columns. Forming the products is part of its time."""
    import adelie

    X, y = problem.X, problem.y
    state = adelie.gaussian_cov(
        np.asfortranarray(X.T @ X / len(y)),
        X.T @ y / len(y),
        groups=problem.starts[:-1],
        lmda_path=problem.alphas,
        tol=tolerance,
        early_exit=False,
        max_iters=10**8,
        progress_bar=False,
    )
    return lambda: (state.betas.toarray(), np.full(len(problem.alphas), y.mean()))


def _celer(problem, tolerance):
    """For least squares in groups of one size."""
    import celer

    X, y, size = problem.X, problem.y, int(problem.starts[1])
    means = np.asarray(X.mean(axis=0)).ravel()
    options = {"alphas": problem.alphas * size**0.5, "tol": tolerance, "max_iter": 1000}
    if sparse.issparse(X):
        options |= {"X_offset": means, "X_scale": np.ones(len(means))}
    if size > 1:
        options["groups"] = size
    coefs = celer.celer_path(X, y - y.mean(), "grouplasso" if size > 1 else "lasso", **options)[1]
    return lambda: (coefs.T, y.mean() - means @ coefs)


def _scikit_learn(problem, tolerance):
    """For the lasso, on one target or several."""
    from sklearn.linear_model import lasso_path

    X, y = problem.X, problem.y
    means = np.asarray(X.mean(axis=0)).ravel()
    options = {"alphas": problem.alphas, "tol": tolerance, "max_iter": 10**6}
    if sparse.issparse(X):
        options |= {"X_offset": means, "X_scale": np.ones(len(means))}
    with warnings.catch_warnings(action="ignore"):
        coefs = lasso_path(X, y - y.mean(axis=0), **options)[1].T
    return lambda: (coefs, y.mean(axis=0) - np.tensordot(means, coefs, (0, 1)))


def _skglm(problem, tolerance):
    """Warm-started along the path. Its tolerance is on the gradient."""
    from skglm import datafits, penalties, solvers

    X, y, starts = problem.X, problem.y, problem.starts.astype(np.int32)
    members = {"grp_ptr": starts, "grp_indices": np.arange(X.shape[1], dtype=np.int32)}
    options = {"tol": tolerance, "fit_intercept": True}
    penalty = partial(penalties.WeightedGroupL2, weights=problem.weights, **members)
    if problem.family == "multi-task":
        kind, datafit, penalty = solvers.MultiTaskBCD, datafits.QuadraticMultiTask(), penalties.L2_1
    elif problem.family == "poisson":
        kind, datafit = solvers.GroupProxNewton, datafits.PoissonGroup(**members)
    elif len(starts) <= X.shape[1]:
        kind, datafit = solvers.GroupBCD, datafits.QuadraticGroup(**members)
    else:
        kind, datafit, penalty = solvers.AndersonCD, datafits.Quadratic(), penalties.L1
    path = [np.zeros((X.shape[1] + 1, *y.shape[1:]))]  # the intercept comes last
    for alpha in problem.alphas:
        start = path[-1].copy()
        fitted = X @ start[:-1] + start[-1]
        path.append(kind(**options).solve(X, y, datafit, penalty(alpha), start, fitted)[0])
    return lambda: (np.array(path)[1:, :-1], np.array(path)[1:, -1])


FINALIST = Solver("finalist", _finalist, np.geomspace(1e-2, 1e-7, 16))
ADELIE = Solver("adelie", _adelie, np.geomspace(1e-6, 1e-16, 31))
ADELIE_COVARIANCE = Solver("adelie (covariance)", _adelie_covariance, ADELIE.tolerances)
CELER = Solver("celer", _celer, np.geomspace(1e-2, 1e-8, 19))
SCIKIT_LEARN = Solver("scikit-learn", _scikit_learn, np.geomspace(1e-2, 1e-8, 19))
SKGLM = Solver("skglm", _skglm, np.geomspace(1e-2, 1e-8, 19))
