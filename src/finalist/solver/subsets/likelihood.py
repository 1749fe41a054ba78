"""Any other family: Newton's method fits a support, and the quadratic there prices its moves."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from finalist.arrays import Floats
from finalist.solver.datafits import empty_slopes, evaluate
from finalist.solver.problem import Problem
from finalist.solver.subsets.elimination import minimise
from finalist.solver.subsets.fits import Fit, Support
from finalist.solver.subsets.moves import Move, best_moves
from finalist.solver.subsets.shortlist import Shortlist
from finalist.solver.subsets.stock import Pick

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
        pick = self.shortlist.stock.pick(columns)
        coefs, predictor, objective = self._start(pick, near)
        for _ in range(_MOST_STEPS):
            step, gain = self._newton_step(pick, coefs)
            change = pick.combine(step)
            reach = float(np.abs(change).max())
            # The quadratic misjudges the gain by about this share of it.
            if gain * min(reach, 1.0) <= self.margin / 10:
                unbounded = reach > _ENDLESS_REACH
                return Fit(support, columns, coefs + step, objective - gain, 0.0, unbounded)
            for _ in range(_MOST_HALVINGS):
                trial = predictor + change, coefs + step
                if (lowered := self._objective(*trial)) < objective:
                    break
                step, change = step / 2, change / 2
            else:
                break
            (predictor, coefs), objective = trial, lowered
        return Fit(support, columns, coefs, objective, gain)

    def residuals(self, fits: list[Fit]) -> Floats:
        residuals = np.empty((len(fits), *self.problem.offset.shape))
        for fit, residual in zip(fits, residuals, strict=True):
            self._move_to(self.shortlist.stock.pick(fit.columns), fit.coefs)
            residual[:] = self._slopes.residual
        return residuals

    def best_moves(self, fit: Fit) -> tuple[Move, ...]:
        shortlist, count = self.shortlist, len(self._contrasts)
        pick = shortlist.stock.pick(fit.columns)
        self._move_to(pick, fit.coefs)
        rows, bands = self._hessian(pick, with_all=True), self._bands()
        pulls = self._unknowns(shortlist.stock.correlate(self._slopes.residual))
        pulls += self._unknowns(fit.coefs) @ rows
        if shortlist.ridge:
            own = (fit.columns[:, None] * count + np.arange(count)).ravel()
            rows[np.arange(len(own)), own] += shortlist.ridges(fit.columns).repeat(count)
            bands[0] += shortlist.ridge
        return best_moves(rows, bands, pulls, shortlist.starts * count, np.array(fit.support))

    def _start(self, pick: Pick, near: Fit | None) -> tuple[Floats, Floats, float]:
        """Coefficients, predictor and objective: as `near` has them, unless zero is better."""
        known = np.zeros((len(self.problem.offset), self.shortlist.starts[-1]))
        if near and not near.unbounded:
            known[:, near.columns] = near.coefs
        coefs = known.take(pick.columns, axis=1)
        predictor, objective = self._move_to(pick, coefs)
        if near and not objective <= self.problem.null.objective:
            return self._start(pick, None)
        return coefs, predictor, objective

    def _move_to(self, pick: Pick, coefs: Floats) -> tuple[Floats, float]:
        predictor = self.problem.null.predictor + pick.combine(coefs)
        return predictor, self._objective(predictor, coefs)

    def _objective(self, predictor: Floats, coefs: Floats) -> float:
        """It leaves the slopes there, for the methods below."""
        objective = evaluate(self.problem.datafit, predictor, self._slopes)
        if ridge := self.shortlist.ridge:
            objective += ridge / 2 * float(np.square(coefs[:, self.shortlist.starts[1] :]).sum())
        return objective

    def _newton_step(self, pick: Pick, coefs: Floats) -> tuple[Floats, float]:
        """The step, and how far it lowers the quadratic."""
        count = len(self._contrasts)
        pulls, hessian = pick.correlate(self._slopes.residual), self._hessian(pick)
        if self.shortlist.ridge:
            ridges = self.shortlist.ridges(pick.columns)
            pulls -= ridges * coefs
            hessian += np.diag(ridges.repeat(count))
        step = np.empty((1, len(hessian)))
        gain = minimise(hessian, self._unknowns(pulls), np.arange(len(hessian)), step)
        return self._contrasts.T @ step.reshape(-1, count).T, gain

    def _unknowns(self, values: Floats) -> Floats:
        """From outputs × columns to one row, in the order of the quadratic's unknowns."""
        return (values.T @ self._contrasts.T).reshape(1, -1)

    def _hessian(self, pick: Pick, *, with_all: bool = False) -> Floats:
        count, stock = len(self._contrasts), self.shortlist.stock
        width = len(stock) if with_all else len(pick.columns)
        hessian = np.empty((len(pick.columns) * count, width * count))
        for first, second, curvature in self._curvatures():
            products = (
                stock.products(pick.columns, curvature) if with_all else pick.products(curvature)
            )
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
