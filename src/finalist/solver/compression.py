"""Least squares on tall data depends on the rows only through their Gram matrix."""

from dataclasses import replace

import numpy as np

from finalist.solver.datafits import Gaussian
from finalist.solver.design import Design
from finalist.solver.problem import Problem

_ROWS_PER_FEATURE = 3
_FEATURES_PER_POINT = 20  # with more, the matrix costs more than a short path would save
_FEWEST_CELLS = 50_000
_TIGHTEST_GAP = 1e-9  # forming the matrix loses digits


def compressed(problem: Problem, points: int, max_gap: float) -> Problem:
    """The same objective on no more rows than features + 1, where that pays; else `problem`.

    The new rows are R with RᵀR = [X r]ᵀ W [X r], for the null model's residual r. The columns
    are centred where there is an intercept, so that stays the null model's.
    """
    design, datafit = problem.design, problem.datafit
    rows, features = len(design.rows), len(design.factors)
    tall = rows > _ROWS_PER_FEATURE * features and rows * features > _FEWEST_CELLS
    pays = tall and features <= _FEATURES_PER_POINT * points and points > 1
    if not isinstance(datafit, Gaussian) or not pays or max_gap < _TIGHTEST_GAP:
        return problem
    from scipy.linalg.lapack import dpstrf

    gram = design.gram(datafit.y - problem.null.predictor)
    lengths = np.sqrt(gram.diagonal())
    units = np.where(lengths > 0, lengths, 1.0)  # so that a small column is not taken for none
    factor, pivots, rank, _ = dpstrf(gram / units / units[:, None])
    root = (
        np.asfortranarray(np.triu(factor[:rank])[:, np.argsort(pivots)]) * lengths * np.sqrt(rank)
    )
    small = Design.of(
        np.require(root[:, :-1], requirements=design.order),
        np.ones(rank),
        centred=False,
        scaled=False,
    )
    fit = Gaussian(root[:, -1].copy(), small.weights)
    return replace(problem, design=small, datafit=fit, offset=np.zeros(rank))
