"""Follow a path of α downwards, and check each point against every feature.

A descent stops at a speed that is expected to meet the tolerance. The check costs a product with
all of X and a dual norm, so the expectation is learnt from the points before.
"""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.datafits import fenchel_gap
from finalist.solver.problem import Problem, Solution
from finalist.solver.proximal.descent import Descent, Strength, prox_task
from finalist.solver.proximal.regulariser import Regulariser, Unconfined
from finalist.solver.proximal.working_set import WorkingSet

_AIM = 0.5  # as a share of the tolerance
_SETTLED = 1e-4  # the same, for the intercept; a looser one would pass for curvature
_DUAL_ERROR = 0.1  # the same, for what an overstated dual norm may add to the gap
_LEAST_SLACK, _MOST_SLACK = 1e-15, 1e-3
_ITERATIONS_PER_CHECK = 500
_PATIENCE = 16  # checks without halving the shortfall


class _Stop(NamedTuple):
    """A point, with coefficients and pull for all penalised features."""

    coefs: Floats
    pull: Floats
    predictor: Floats

    def beyond(self, before: "_Stop", reach: float) -> "_Stop":
        """A warm start, since paths are nearly straight in α."""
        return _Stop(*(own + reach * (own - old) for own, old in zip(self, before, strict=True)))


class Walk:
    """The state of one walk. If `certified`, the regulariser is a norm and points have gaps."""

    def __init__(
        self,
        problem: Problem,
        penalised: Integers,
        regulariser: Regulariser,
        tolerance: float,
        certified: bool,
    ) -> None:
        self.problem, self.penalised, self.regulariser = problem, penalised, regulariser
        self.tolerance, self.certified = tolerance, certified
        self.working = WorkingSet(problem, penalised, regulariser, _SETTLED * tolerance)
        pull = problem.null.pull.T[penalised]
        self.null = _Stop(np.zeros(pull.shape), pull, problem.null.predictor)
        self.null_speed = float(np.linalg.norm(pull)) or 1.0
        longest = problem.design.lengths[penalised].max(initial=0)
        # A step that suits the longest column alone; the descent adapts it.
        self.step = 1 / (float(longest**2 * problem.null.slopes.curvature.sum(axis=1).max()) or 1)
        self.aim = _AIM * tolerance * self.null_speed
        """The speed at which the next descent will stop."""
        self.patience = _PATIENCE

    def solve(self, alphas: Floats, ridge: float) -> Solution:
        """`alphas` descend. The first gives the null model."""
        before = last = self.null
        kept, levels, shortfalls = [], [], np.zeros(len(alphas))
        falls = -np.diff(alphas)
        for index, alpha in enumerate(alphas.tolist()):
            if index > 0:
                reach = min(falls[index - 1] / falls[index - 2], 1) if index > 1 else 0
                start, before = last.beyond(before, reach), last
                last, shortfalls[index] = self._solve(Strength(alpha, ridge), start)
            kept.append(last.coefs[self.working.features])
            levels.append(self.problem.levels(last.predictor))
        features = self.penalised[self.working.features]
        del self.working  # its columns may be as large as X
        coefs = np.zeros((len(alphas), *kept[-1].shape))
        for row, values in zip(coefs, kept, strict=True):
            row[: len(values)] = values
        solution = self.problem.solution(features, coefs, np.array(levels), shortfalls)
        return solution._replace(certified=self.certified)

    def _solve(self, strength: Strength, start: _Stop) -> tuple[_Stop, float]:
        """The point, and its shortfall. After a failed check, admit features or else aim lower."""
        self._admit(strength, start, self.aim)
        descent, aim = self._descent(start), self.aim
        to_beat, stalled = np.inf, 0
        while stalled < self.patience:
            try:
                descent = descent.run(self.working.terrain(), strength, aim, _ITERATIONS_PER_CHECK)
            except Unconfined:
                self.working.admit(np.ones(start.coefs.shape))
                descent = self._descent(start)
                continue
            self.step, start = descent.step, self._stop(descent)
            shortfall = self._shortfall(strength, start, stalled)
            # The shortfall is roughly in proportion to the speed.
            ideal = min(descent.speed, aim) * _AIM * self.tolerance / (shortfall or np.inf)
            if shortfall <= self.tolerance:
                self.aim = float(np.sqrt(self.aim * ideal)) or self.aim
                self.patience = _PATIENCE
                return start, shortfall
            if self._admit(strength, start, aim):
                descent = self._descent(start)
                continue
            aim = ideal if descent.speed <= aim else aim
            to_beat, stalled = (shortfall / 2, 0) if shortfall < to_beat else (to_beat, stalled + 1)
        self.patience = max(self.patience // 2, 1)  # the next point is likely to stall too
        return start, shortfall

    def _admit(self, strength: Strength, stop: _Stop, speed: float) -> bool:
        """Add the features that a proximal step would use. Whether any was new."""
        working = self.working
        return not working.is_complete and working.admit(self._stepped(strength, stop, speed))

    def _descent(self, start: _Stop) -> Descent:
        return Descent.at_rest(start.coefs[self.working.features], start.predictor, self.step)

    def _stop(self, descent: Descent) -> _Stop:
        coefs = np.zeros(self.null.coefs.shape)
        coefs[self.working.features], predictor, residual = self.working.exact(descent.point)
        pull = self.problem.design.correlate(residual).T[self.penalised]
        return _Stop(coefs, pull, predictor)

    def _stepped(self, strength: Strength, stop: _Stop, speed: float) -> Floats:
        """Where a proximal step on all features would lead."""
        return self.regulariser.prox(*prox_task(strength, stop.coefs, stop.pull, self.step, speed))

    def _shortfall(self, strength: Strength, stop: _Stop, stalled: int) -> float:
        """The duality gap, or else the speed, as a share of the null model's."""
        if not self.certified:
            move = self._stepped(strength, stop, 0.0) - stop.coefs
            return float(np.linalg.norm(move)) / self.step / self.null_speed
        null_objective = self.problem.null.objective
        allowance = _DUAL_ERROR * self.tolerance * null_objective / 4**stalled
        return self._gap(strength, stop, allowance) / null_objective

    def _gap(self, strength: Strength, stop: _Stop, allowance: float) -> float:
        """With the ridge as part of the loss, and the residual shrunk until it is feasible.

        The dual norm may be overstated by what adds about `allowance` to the gap.
        """
        alpha, ridge = strength
        penalty = alpha * self.regulariser.value(stop.coefs)
        pull = stop.pull - alpha * ridge * stop.coefs
        slack = max(allowance / (penalty + allowance / _MOST_SLACK), _LEAST_SLACK)
        gain = float(np.vdot(pull, stop.coefs))
        floor = alpha * max(gain / (penalty or np.inf), 1)  # the dual norm is pull·β/Ω(β) or more
        shrink = alpha / self.regulariser.dual_norm(pull, stop.coefs, floor, slack)
        gap = fenchel_gap(self.problem.datafit, stop.predictor, shrink)
        gap += (1 - shrink) ** 2 * alpha * ridge / 2 * float(np.vdot(stop.coefs, stop.coefs))
        return max(gap + penalty - shrink * gain, 0.0)
