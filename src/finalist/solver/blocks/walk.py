"""Follow a path of α downwards, and certify each point.

Points are solved on a shortlist of blocks, each starting from the last. A batch of them is then
checked against every block in one matrix product, which costs far less than one product for
each. A point that fails is solved again, on a mended shortlist, with the next batch.
"""

from collections.abc import Callable

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.course import Course, Follower
from finalist.solver.blocks.penalty import Blocks, dual_norms
from finalist.solver.blocks.shortlist import Shortlist, Trend, shortlist
from finalist.solver.problem import Problem, Solution

_BATCH = 16
_BATCH_CELLS = 2**22  # of residuals or of pulls
_TREND_POINTS = 6
_MOST_SHARE_BESIDE_A_COPY = 0.5


class Walk:
    """The state of one walk down a course."""

    def __init__(
        self, problem: Problem, blocks: Blocks, course: Course, follower: type[Follower]
    ) -> None:
        null, penalty, alphas = problem.null, course.task.penalty, course.trail.alphas
        self.problem, self.penalty, self.blocks, self.dtype = problem, penalty, blocks, course.dtype
        self.pool, self.trail, self.pulls = course.pool, course.trail, course.pulls
        self.follower = follower(course)
        self.batch = min(max(_BATCH_CELLS // max(null.pull.size, null.predictor.size), 1), _BATCH)
        self.trend = Trend(alphas[0], null.pull, np.zeros_like(null.pull))
        self.pulls[:-1] = dual_norms(penalty, blocks, null.pull[None])[0]
        self.required = np.zeros(self.pool.free, bool)
        self._quick: Callable[[Floats], Floats] | None = None

    def solve(self) -> Solution:
        follower, alphas = self.follower, self.trail.alphas
        reached = 1
        failed: list[int] = []
        urgency: Floats = np.zeros(self.pool.free)
        while failed or reached < len(alphas):
            stop = min(reached + self.batch - len(failed), len(alphas))
            chosen, tail = self._shortlist([*failed, reached - 1], alphas[stop - 1], urgency)
            complete = len(chosen) == self.pool.free  # then nothing is left to check
            stop = len(alphas) if complete else stop
            room = 0 if complete else len(failed) + stop - reached
            residuals: Floats = np.empty((room, *self.problem.offset.shape), self.dtype)
            pulls = self.pulls.copy()
            for place, index in enumerate(failed):
                follower.follow(range(index, index + 1), chosen, tail, residuals[place:], True)
            self.pulls[:] = pulls
            new = range(reached, stop)
            new = new[: follower.follow(new, chosen, tail, residuals[len(failed) :], False)]
            if complete:
                break
            batch, reached = [*failed, *new], new.stop
            failed, urgency = self._check(batch, residuals[: len(batch)], chosen, len(new))
        self._quick = None
        return self._solution()

    def kept(self) -> Flags:
        """Points × blocks: whether each is nonzero."""
        return np.array([self.pool.blocks_using(coefs[None]) for coefs in self.trail.coefs])

    def _shortlist(self, starts: list[int], alpha: float, urgency: Floats) -> Shortlist:
        """It must hold every block that is nonzero at the points that it starts from."""
        used = self.required | self.pool.blocks_using(self.trail.coefs[starts, : self.pool.width])
        promise = self.trend.promise(self.penalty, self.blocks, alpha)
        chosen = shortlist(np.diff(self.blocks.starts), promise, used, urgency)
        self.pool.admit(chosen.blocks)
        return chosen

    def _correlate(self, residuals: Floats) -> Floats:
        """The quick way's copy of X goes once the pool is large, to keep the two under one X."""
        design = self.problem.design
        if self.dtype is not np.float32 or self.pool.share > _MOST_SHARE_BESIDE_A_COPY:
            self._quick = None
            return design.correlate(residuals)
        self._quick = self._quick or design.quick_correlate()
        return self._quick(residuals)

    def _check(
        self, batch: list[int], residuals: Floats, chosen: Integers, new: int
    ) -> tuple[list[int], Floats]:
        """The points that a block off the shortlist spoils, and each one's peak pull over α."""
        alphas = self.trail.alphas[batch]
        residuals[np.isinf(self.trail.gaps[batch])] = 0  # those overflowed, and are reported
        pulls = self._correlate(residuals.reshape(-1, residuals.shape[2]))
        pulls = pulls.reshape(len(batch), -1, pulls.shape[1])
        norms = dual_norms(self.penalty, self.blocks, pulls)
        if new:
            earlier = -min(new, _TREND_POINTS)
            latest, span = pulls[-1].astype(np.float64), alphas[-1] - alphas[earlier]
            self.trend = Trend(alphas[-1], latest, (latest - pulls[earlier]) / (span or 1.0))
            self.pulls[:-1] = norms[-1]
        norms[:, chosen] = 0
        spoilt = norms.max(axis=1) > self.trail.largest_pulls[batch]
        # A point solved again and again must keep what it was given, or it could cycle.
        self.required[:] = False
        self.required[chosen] = spoilt[0] and not new
        urgency = (norms[spoilt] / alphas[spoilt, None]).max(axis=0, initial=0)
        return np.compress(spoilt, batch).tolist(), urgency

    def _solution(self) -> Solution:
        problem, pool, coefs = self.problem, self.pool, self.trail.coefs
        features, values = pool.by_feature(coefs)
        free = coefs[:, : pool.free_width].reshape(len(coefs), len(problem.offset), -1)
        gaps = (np.maximum(self.trail.gaps, 0) + self._rounding()) / (problem.null.objective or 1)
        free = free + problem.levels(problem.null.predictor)
        solution = problem.completed(features, values, free, gaps)
        return solution._replace(certified=self.penalty.convex)

    def _rounding(self) -> Floats:
        """Each gap rests on β·Xᵀr in the pool's precision, so it allows for that sum's error."""
        residual, weights = self.problem.null.slopes.residual, self.problem.design.weights
        width = self.pool.width
        terms = np.square(self.trail.coefs[:, :width]) @ self.pool.view.squares[:width]
        sizes: Floats = np.sqrt(terms * np.vdot(residual, residual / weights))
        return float(np.finfo(self.dtype).eps) * sizes
