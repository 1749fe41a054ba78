"""Each solver as a function of a problem and a tolerance, with the tolerances to try.

Each returns a function that gives the coefficients and intercepts, so that reshaping is not timed.
"""

import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from finalist.models.sparse import L1, GroupL2, fit_path


class Solver(NamedTuple):
    name: str
    solve: Callable
    tolerances: np.ndarray


def penalty_of(problem):
    starts = problem.starts.tolist()
    if len(starts) > problem.X.shape[1]:
        return L1()
    return GroupL2([list(range(*span)) for span in pairwise(starts)])


def target_of(problem):
    return problem.y.argmax(axis=1) if problem.family == "multinomial" else problem.y


def _finalist(problem, max_gap):
    path = fit_path(
        problem.X,
        target_of(problem),
        penalty_of(problem),
        family=problem.family,
        alphas=problem.alphas,
        standardize=False,
        **({"max_gap": max_gap} if max_gap else {}),
    )
    return lambda: (path.coefs, path.intercepts)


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


FINALIST = Solver("finalist", _finalist, np.geomspace(1e-2, 1e-7, 16))
ADELIE = Solver("adelie", _adelie, np.geomspace(1e-6, 1e-16, 31))
ADELIE_COVARIANCE = Solver("adelie (covariance)", _adelie_covariance, ADELIE.tolerances)
CELER = Solver("celer", _celer, np.geomspace(1e-2, 1e-8, 19))
SCIKIT_LEARN = Solver("scikit-learn", _scikit_learn, np.geomspace(1e-2, 1e-8, 19))
