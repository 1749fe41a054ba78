"""Follow a path of α downwards, and certify each point.

Points are solved on a shortlist of blocks, each starting from the last. A batch of them is then
checked against every block in one matrix product, which costs far less than one product for
each. A point that fails is solved again, on a mended shortlist, with the next batch.
"""

import math

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.penalty import BlockPenalty, Blocks, dual_norms
from finalist.solver.blocks.point import Point, PointSolver
from finalist.solver.blocks.pool import Pool
from finalist.solver.blocks.shortlist import Shortlist, Trend, shortlist
from finalist.solver.problem import Problem, Solution

_BATCH = 16
_BATCH_CELLS = 2**22  # of residuals or of pulls
_TREND_POINTS = 6


class Walk:
    """The state of one walk down `alphas`, the first of which gives the null model."""

    def __init__(
        self,
        problem: Problem,
        penalty: BlockPenalty,
        blocks: Blocks,
        alphas: Floats,
        max_gap: float,
        dtype: type,
    ) -> None:
        design, null = problem.design, problem.null
        self.problem, self.penalty, self.blocks = problem, penalty, blocks
        self.alphas, self.sizes = alphas.tolist(), np.diff(blocks.starts)
        self.pool = Pool(problem, penalty, blocks, dtype)
        self.solver = PointSolver(problem, penalty, self.pool, max_gap, dtype)
        self.correlate = design.quick_correlate() if dtype is np.float32 else design.correlate
        self.rounding = float(np.finfo(dtype).eps)
        self.batch = min(max(_BATCH_CELLS // max(null.pull.size, null.predictor.size), 1), _BATCH)
        self.before = self.last = Point(
            self.alphas[0], np.zeros(0), null.predictor, null.slopes.residual
        )
        self.reached = 1
        self.coefs: list[Floats] = [self.last.coefs] * len(alphas)
        self.levels = np.repeat(problem.levels(null.predictor)[None], len(alphas), axis=0)
        self.gaps = np.zeros(len(alphas))
        self.trend = Trend(self.alphas[0], null.pull, np.zeros_like(null.pull))
        self.pulls = dual_norms(penalty, blocks, null.pull[None])[0]
        self.required = np.zeros(len(self.sizes), bool)

    def solve(self) -> Solution:
        failed: dict[int, tuple[Point, Floats]] = {}
        urgency: Floats = np.zeros(len(self.sizes))
        while failed or self.reached < len(self.alphas):
            stop = min(self.reached + max(self.batch - len(failed), 0), len(self.alphas))
            starts = [self.last, *(point for point, _ in failed.values())]
            chosen, tail = self._shortlist(starts, self.alphas[stop - 1], urgency)
            blocks, batch = np.append(chosen, self.pool.free), {}
            for index, (point, pulls) in failed.items():
                self.solver.solve(point, blocks, self._as_surveyed(point, pulls))
                batch[index] = point
            pulls = self._as_surveyed(self.last, self.pulls)
            for index in range(self.reached, stop):
                point = self.solver.started(self.alphas[index], self.last, self.before, blocks)
                self.solver.solve(point, blocks, pulls)
                self.before, self.last, batch[index] = self.last, point, point
                self.reached += 1
                if len(tail) and pulls[tail].max() > 0.995 * point.alpha:
                    break  # blocks that just missed the shortlist will be entering too
            self.pulls = pulls[:-1]
            failed, urgency = (
                self._check(batch, chosen) if len(chosen) < len(urgency) else ({}, urgency)
            )
            for index in batch.keys() - failed.keys():
                self._record(index, batch[index])
        return self._solution()

    def _shortlist(self, starts: list[Point], alpha: float, urgency: Floats) -> Shortlist:
        """It must hold every block that is nonzero at the points that it starts from."""
        used = np.any([self.required, *(self.pool.blocks_using(p.coefs) for p in starts)], axis=0)
        promise = self.trend.promise(self.penalty, self.blocks, alpha)
        chosen = shortlist(self.sizes, promise, used, urgency)
        if len(chosen.blocks) == len(used):  # the trend goes stale once nothing needs a check
            self.required[:] = True
        self.pool.admit(chosen.blocks)
        return chosen

    def _as_surveyed(self, point: Point, pulls: Floats) -> Floats:
        return np.append(np.where(self.pool.blocks_using(point.coefs), np.inf, pulls), np.inf)

    def _check(
        self, batch: dict[int, Point], chosen: Integers
    ) -> tuple[dict[int, tuple[Point, Floats]], Floats]:
        """The points that a block off the shortlist spoils, their pulls, and its peak over α."""
        points = list(batch.values())
        pulls = self.correlate(np.concatenate([point.residual for point in points]))
        pulls = pulls.reshape(len(points), -1, pulls.shape[1])
        norms = dual_norms(self.penalty, self.blocks, pulls)
        outside = np.ones(len(self.sizes))
        outside[chosen] = 0
        failed, urgency = {}, np.zeros(len(self.sizes))
        for (index, point), row in zip(batch.items(), norms, strict=True):
            largest = float((row * outside).max())
            if largest > max(point.survey.largest_pull, point.alpha):
                overall = point.survey._replace(largest_pull=largest)
                point.gap = overall.gap(self.problem.datafit, point.predictor, point.alpha)
                if point.gap > self.solver.aim:
                    failed[index] = point, row
                    np.maximum(urgency, row * outside / point.alpha, out=urgency)
        if points[-1] is self.last:
            earlier = max(len(points) - _TREND_POINTS, 0)
            span = self.last.alpha - points[earlier].alpha
            latest = pulls[-1].astype(np.float64)
            self.trend = Trend(self.last.alpha, latest, (latest - pulls[earlier]) / (span or 1.0))
            self.pulls = norms[-1]
        # A point solved again and again must keep what it was given, or it could cycle.
        self.required[:] = False
        if next(iter(batch)) in failed and (
            self.reached == len(self.alphas) or len(failed) >= self.batch
        ):
            self.required[chosen] = True
        return failed, urgency

    def _record(self, index: int, point: Point) -> None:
        """The gap rests on products Xᵀr in the pool's precision, so it allows for their error."""
        residual, weights = point.residual, self.problem.design.weights
        length = math.sqrt(np.vdot(residual, residual / weights))
        self.gaps[index] = max(point.gap, 0.0) + self.rounding * length * point.survey.bulk / 4
        self.coefs[index], self.levels[index] = point.coefs, self.problem.levels(point.predictor)

    def _solution(self) -> Solution:
        gaps = self.gaps / (self.problem.null.objective or 1.0)
        solution = self.problem.solution(*self.pool.by_feature(self.coefs), self.levels, gaps)
        return solution._replace(certified=self.penalty.convex)

    def kept(self) -> Flags:
        """Points × blocks: whether each is nonzero."""
        return np.array([self.pool.blocks_using(coefs) for coefs in self.coefs])
