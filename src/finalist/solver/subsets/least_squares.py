"""Least squares, where the objective is a quadratic: a few rows of its Hessian give a fit."""

from collections.abc import Sequence

import numpy as np

from finalist.arrays import Floats
from finalist.solver.problem import Problem
from finalist.solver.subsets.elimination import minimise
from finalist.solver.subsets.fits import Fit, Support, side_by_side
from finalist.solver.subsets.moves import Move, best_moves
from finalist.solver.subsets.shortlist import Shortlist

_MARGIN = 1e-12
_LITTLE_WORK = 2**21  # multiplications; all of H then costs less than a few rows one by one


class LeastSquares:
    """null objective + ½ βᵀHβ − pullsᵀβ, with the ridge inside H."""

    def __init__(self, problem: Problem, shortlist: Shortlist) -> None:
        self.problem, self.shortlist = problem, shortlist
        self.margin = _MARGIN * problem.null.objective
        self._rows: dict[int, Floats] = {}
        """H's rows for each group that a support has held."""
        self._bands: Floats = np.empty((1, 0))
        self._pulls: Floats = np.empty((len(problem.offset), 0))

    def fit(self, support: Support, near: Fit | None) -> Fit:
        rows, columns = self._rows_of(support), self.shortlist.columns_of(support)
        coefs = np.empty((len(self._pulls), len(columns)))
        gain = minimise(rows, self._pulls, columns, coefs)
        return Fit(support, columns, coefs, self.problem.null.objective - gain)

    def residuals(self, fits: list[Fit]) -> Floats:
        columns, coefs = side_by_side(fits)
        changes = self.shortlist.stock.pick(columns).combine(np.concatenate(coefs))
        changes *= self.problem.design.weights
        return self.problem.null.slopes.residual - changes.reshape(*coefs.shape[:2], -1)

    def best_moves(self, fit: Fit) -> tuple[Move, ...]:
        rows, support = self._rows_of(fit.support), np.array(fit.support)
        return best_moves(rows, self._bands, self._pulls, self.shortlist.starts, support)

    def system(self) -> Floats:
        """[H | pullsᵀ], for the whole shortlist."""
        return np.hstack([self._rows_of(range(len(self.shortlist.starts) - 1)), self._pulls.T])

    def _rows_of(self, support: Sequence[int]) -> Floats:
        """This also brings the bands and pulls up to date with the shortlist."""
        if self._pulls.shape[1] < self.shortlist.starts[-1]:
            self._catch_up()
        if missing := [group for group in support if group not in self._rows]:
            self._work_out(missing)
        return np.concatenate([self._rows[group] for group in support])

    def _catch_up(self) -> None:
        shortlist, stock = self.shortlist, self.shortlist.stock
        self._bands = stock.bands(self.problem.design.weights, shortlist.starts, shortlist.widest)
        self._bands[0] += shortlist.ridge
        self._pulls = stock.correlate(self.problem.null.slopes.residual)
        if len(stock) ** 2 * stock.rows <= _LITTLE_WORK:
            self._work_out(range(len(shortlist.starts) - 1))
        elif self._rows:
            self._work_out(list(self._rows))

    def _work_out(self, groups: Sequence[int]) -> None:
        shortlist = self.shortlist
        columns = shortlist.columns_of(groups)
        rows = shortlist.stock.products(columns, self.problem.design.weights)
        if shortlist.ridge:
            rows[np.arange(len(rows)), columns] += shortlist.ridges(columns)
        first = 0
        for group in groups:
            stop = first + shortlist.starts[group + 1] - shortlist.starts[group]
            self._rows[group], first = rows[first:stop], stop
