"""Least squares, where the objective is a quadratic and the shortlist's Gram matrix holds it."""

import numpy as np

from finalist.arrays import Floats
from finalist.solver.problem import Problem
from finalist.solver.subsets.elimination import minimise
from finalist.solver.subsets.fits import Fit, Support, side_by_side
from finalist.solver.subsets.moves import Move, best_moves
from finalist.solver.subsets.shortlist import Shortlist
from finalist.solver.subsets.stock import bands_of

_MARGIN = 1e-12


class LeastSquares:
    """null objective + ½ βᵀHβ − pullsᵀβ, with the ridge inside H."""

    def __init__(self, problem: Problem, shortlist: Shortlist) -> None:
        self.problem, self.shortlist = problem, shortlist
        self.margin = _MARGIN * problem.null.objective
        self._hessian: Floats = np.empty((0, 0))
        self._bands: Floats = np.empty((1, 0))
        self._pulls: Floats = np.empty((len(problem.offset), 0))

    def fit(self, support: Support, near: Fit | None) -> Fit:
        self._catch_up()
        columns = self.shortlist.columns_of(support)
        coefs = np.empty((len(self._pulls), len(columns)))
        gain = minimise(self._hessian, self._pulls, columns, coefs)
        return Fit(support, columns, coefs, self.problem.null.objective - gain)

    def residuals(self, fits: list[Fit]) -> Floats:
        columns, coefs = side_by_side(fits)
        changes = self.shortlist.stock.pick(columns).combine(np.concatenate(coefs))
        changes *= self.problem.design.weights
        return self.problem.null.slopes.residual - changes.reshape(*coefs.shape[:2], -1)

    def best_moves(self, fit: Fit) -> tuple[Move, ...]:
        self._catch_up()
        rows, support = self._hessian.take(fit.columns, axis=0), np.array(fit.support)
        return best_moves(rows, self._bands, self._pulls, self.shortlist.starts, support)

    def system(self) -> Floats:
        """[H | pullsᵀ], for the whole shortlist."""
        self._catch_up()
        return np.hstack([self._hessian, self._pulls.T])

    def _catch_up(self) -> None:
        """Extend the quadratic to the shortlist's newcomers."""
        shortlist, old = self.shortlist, len(self._hessian)
        if old == (width := shortlist.starts[-1]):
            return
        new = np.arange(old, width)
        hessian = np.empty((width, width))
        hessian[:old, :old] = self._hessian
        hessian[old:] = shortlist.stock.pick(new).products(self.problem.design.weights, with_all=True)
        hessian[:old, old:] = hessian[old:, :old].T
        hessian[new, new] += shortlist.ridges(new)
        self._hessian, self._bands = hessian, bands_of(hessian, shortlist.widest)
        self._pulls = shortlist.stock.correlate(self.problem.null.slopes.residual)
