"""Any other family: Newton's method fits a support, and the quadratic there prices its moves."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.datafits import empty_slopes, evaluate
from finalist.solver.problem import Problem
from finalist.solver.subsets.elimination import minimise
from finalist.solver.subsets.fits import Fit, Support
from finalist.solver.subsets.moves import price_moves
from finalist.solver.subsets.shortlist import Shortlist

_MARGIN = 1e-9
_MOST_STEPS = 100
_MOST_HALVINGS = 60
_ENDLESS_REACH = 0.1  # a step that gains nothing, yet moves some row this far, leads to infinity


class Likelihood:
    """Adding one number to every class's predictor changes nothing, so coefficients move along
    `contrasts`, which sum to zero. A quadratic has one unknown for each column and contrast.
    """

    def __init__(self, problem: Problem, shortlist: Shortlist) -> None:
        self.problem, self.shortlist = problem, shortlist
        self.margin = _MARGIN * problem.null.objective
        self._slopes = empty_slopes(problem.datafit)
        self._contrasts = _contrasts(len(problem.offset))

    def fit(self, support: Support, near: Fit | None) -> Fit:
        columns = self.shortlist.columns_of(support)
        ridges = self.shortlist.ridges(columns)
        coefs, predictor, objective = self._start(columns, ridges, near)
        for _ in range(_MOST_STEPS):
            step, gain = self._newton_step(columns, ridges, coefs)
            change = self.shortlist.stock.combine(step, columns)
            reach = float(np.abs(change).max())
            # The quadratic misjudges the gain by about this share of it.
            if gain * min(reach, 1.0) <= self.margin / 10:
                unbounded = reach > _ENDLESS_REACH and not self.shortlist.ridge
                return Fit(support, columns, coefs + step, objective - gain, 0.0, unbounded)
            for _ in range(_MOST_HALVINGS):
                trial = predictor + change, coefs + step
                if (lowered := self._objective(*trial, ridges)) < objective:
                    break
                step, change = step / 2, change / 2
            else:
                break
            (predictor, coefs), objective = trial, lowered
        return Fit(support, columns, coefs, objective, gain)

    def residuals(self, fits: list[Fit]) -> Floats:
        residuals = np.empty((len(fits), *self.problem.offset.shape))
        for fit, residual in zip(fits, residuals, strict=True):
            evaluate(self.problem.datafit, self._predictor(fit.coefs, fit.columns), self._slopes)
            residual[:] = self._slopes.residual
        return residuals

    def price_moves(self, fit: Fit) -> Floats:
        shortlist, count = self.shortlist, len(self._contrasts)
        pulls = shortlist.stock.correlate(self._contrasts @ self.residuals([fit])[0]).T.ravel()
        rows = self._hessian(fit.columns, with_all=True)
        pulls += (self._contrasts @ fit.coefs).T.ravel() @ rows
        bands = self._bands()
        if shortlist.ridge:
            own = (fit.columns[:, None] * count + np.arange(count)).ravel()
            rows[np.arange(len(own)), own] += shortlist.ridges(fit.columns).repeat(count)
            bands[0] += shortlist.ridge
        return price_moves(rows, bands, pulls[None], shortlist.starts * count, fit.support)

    def _start(
        self, columns: Integers, ridges: Floats, near: Fit | None
    ) -> tuple[Floats, Floats, float]:
        """Coefficients, predictor and objective: as `near` has them, unless zero is better."""
        null, coefs = self.problem.null, np.zeros((len(self.problem.offset), len(columns)))
        if near and not near.unbounded:
            known = np.zeros((len(coefs), self.shortlist.starts[-1]))
            known[:, near.columns] = near.coefs
            warm = known.take(columns, axis=1)
            predictor = self._predictor(warm, columns)
            if (objective := self._objective(predictor, warm, ridges)) < null.objective:
                return warm, predictor, objective
        return coefs, null.predictor, self._objective(null.predictor, coefs, ridges)

    def _predictor(self, coefs: Floats, columns: Integers) -> Floats:
        return self.problem.null.predictor + self.shortlist.stock.combine(coefs, columns)

    def _objective(self, predictor: Floats, coefs: Floats, ridges: Floats) -> float:
        """It leaves the slopes there, for the methods below."""
        loss = evaluate(self.problem.datafit, predictor, self._slopes)
        return loss + float(np.vdot(coefs * ridges, coefs)) / 2

    def _newton_step(self, columns: Integers, ridges: Floats, coefs: Floats) -> tuple[Floats, float]:
        count = len(self._contrasts)
        pulls = self.shortlist.stock.correlate(self._slopes.residual, columns) - ridges * coefs
        pulls = (pulls.T @ self._contrasts.T).reshape(1, -1)
        hessian = self._hessian(columns, with_all=False)
        hessian.ravel()[:: len(hessian) + 1] += ridges.repeat(count)
        step = np.empty_like(pulls)
        gain = minimise(hessian, pulls, np.arange(len(hessian)), step)
        return self._contrasts.T @ step.reshape(-1, count).T, gain

    def _hessian(self, columns: Integers, *, with_all: bool) -> Floats:
        count = len(self._contrasts)
        width = self.shortlist.starts[-1] if with_all else len(columns)
        hessian = np.empty((len(columns) * count, width * count))
        for first, second, curvature in self._curvatures():
            products = self.shortlist.stock.products(curvature, columns, with_all=with_all)
            hessian[first::count, second::count] = hessian[second::count, first::count] = products
        return hessian

    def _bands(self) -> Floats:
        shortlist, count = self.shortlist, len(self._contrasts)
        bands = np.zeros((shortlist.widest * count, shortlist.starts[-1] * count))
        for first, second, curvature in self._curvatures():
            own = shortlist.stock.bands(curvature, shortlist.starts, shortlist.widest)
            apart = second - first
            bands[apart::count, first::count] = own
            if apart:
                bands[count - apart : -apart : count, second::count] = own[1:]
        return bands

    def _curvatures(self) -> Iterator[tuple[int, int, Floats]]:
        """Each row's second derivative along each pair of contrasts."""
        _, curvature, coupling = self._slopes
        if not len(coupling):
            yield 0, 0, curvature[0]
            return
        # The slopes' own curvature is padded, which would hide a drift to infinity.
        curvature, along = coupling * coupling.sum(axis=0), self._contrasts @ coupling
        for first, second in combinations_with_replacement(range(len(along)), 2):
            both = self._contrasts[first] * self._contrasts[second]
            yield first, second, both @ curvature - along[first] * along[second]


def _contrasts(outputs: int) -> Floats:
    """Orthonormal rows that sum to zero; for a single output, that output itself."""
    if outputs == 1:
        return np.ones((1, 1))
    return np.linalg.svd(np.ones((1, outputs)))[2][1:]
