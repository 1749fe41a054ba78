"""Follow a path of α downwards, and certify each point.

Points are solved on a shortlist of blocks, each starting from the last. A batch of them is then
checked against every block in one matrix product, which costs far less than one product for
each. A point that fails is solved again, on a mended shortlist, with the next batch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from finalist.arrays import Floats, Integers
from finalist.solver.compression import compressed
from finalist.solver.datafits import loss_of
from finalist.solver.point import Point, Task, duality_gap, extrapolate, solve_point
from finalist.solver.pool import Pool
from finalist.solver.problem import Problem
from finalist.solver.shortlist import Shortlist, Trend, shortlist

_BATCH = 14
_WIDEST_STEP = 0.75  # between neighbours on the path; wider ones get stepping stones
_TREND_POINTS = 6
_WORK_PER_CALL = 5e8  # cells read before Python gets a chance to see Ctrl-C
_STALLED_PASSES = 3000  # without halving the gap
_TIGHTEST_SINGLE_GAP = 1e-5


class Solution(NamedTuple):
    """Coefficients of the design's columns, as points × the `features` ever used."""

    features: Integers
    coefs: Floats
    intercepts: Floats
    gaps: Floats
    """As shares of the null model's objective."""


def solve_path(problem: Problem, alphas: Floats, max_gap: float) -> Solution:
    """Solve at each of `alphas`, which are positive and may come in any order."""
    null = problem.null
    inside = alphas < null.alpha
    stops = _with_stepping_stones(null.alpha, alphas[inside])
    solved = compressed(problem, len(stops), max_gap)
    solution = None
    if _single_precision_will_do(solved, max_gap):
        solution = _Walk(solved, stops, max_gap, np.float32).solve()
    if solution is None or not (solution.gaps <= max_gap).all():
        solution = _Walk(solved, stops, max_gap, np.float64).solve()
    if solved is not problem:
        solution.intercepts.fill(problem.null.predictor[0] - problem.offset[0])
    asked = np.where(inside, np.searchsorted(-stops, -alphas), 0)
    return Solution(solution.features, *(values[asked] for values in solution[1:]))


def _with_stepping_stones(largest: float, alphas: Floats) -> Floats:
    stops = [largest]
    for alpha in np.unique(alphas)[::-1].tolist():
        while alpha < _WIDEST_STEP * stops[-1]:
            stops.append(_WIDEST_STEP * stops[-1])
        stops.append(alpha)
    return np.unique(stops)[::-1]


def _single_precision_will_do(problem: Problem, max_gap: float) -> bool:
    """It halves the memory that each sweep reads. The gaps reported are always in double."""
    design = problem.design
    sizes = np.append(design.spreads * design.factors, np.sqrt(problem.null.objective))
    return max_gap >= _TIGHTEST_SINGLE_GAP and bool((np.abs(np.log10(sizes[sizes > 0])) < 6).all())


class _Walk:
    """The state of one walk down `alphas`, the first of which gives the null model."""

    def __init__(self, problem: Problem, alphas: Floats, max_gap: float, dtype: DTypeLike) -> None:
        design, null = problem.design, problem.null
        self.problem, self.alphas = problem, alphas.tolist()
        self.pool = Pool(design, problem.blocks, problem.penalty.spherical, dtype)
        aim = 0.95 * max_gap * null.objective  # leaves room for rounding
        self.task = Task(
            problem.datafit, problem.offset, design.centred, problem.penalty, self.pool.view, aim
        )
        self.points = [Point(self.alphas[0], np.zeros(0), null.predictor, np.zeros(0))]
        self.norms, self.gaps = np.zeros((2, len(alphas)))
        self.trend = Trend(self.alphas[0], null.pull, np.zeros_like(null.pull))
        self.pulls = problem.dual_norms(null.pull[None])[0]
        self.required = np.zeros(len(self.pulls), bool)

    def solve(self) -> Solution:
        failed: dict[int, Floats] = {}
        urgency: Floats = np.zeros(len(self.pulls))
        while failed or len(self.points) < len(self.alphas):
            first, stop = len(self.points), min(len(self.points) + _BATCH, len(self.alphas))
            blocks, tail = self._shortlist([*failed, first - 1], stop - 1, urgency)
            for index, pulls in failed.items():
                self.pulls = pulls
                self._solve(index, blocks)
            for index in range(first, stop):
                self.points.append(self._warm_start(index, blocks))
                self._solve(index, blocks)
                if (self.pulls[tail] > 0.995 * self.alphas[index]).any():
                    break  # blocks that just missed the shortlist will be entering too
            failed, urgency = self._check([*failed, *range(first, len(self.points))], blocks)
        return self._solution()

    def _shortlist(self, starts: list[int], last: int, urgency: Floats) -> Shortlist:
        """It must hold every block that is nonzero at the points that it starts from."""
        used = self.pool.blocks_using([self.points[index].coefs for index in starts])
        chosen = shortlist(
            self.problem, self.trend, self.alphas[last], used | self.required, urgency
        )
        self.pool.admit(chosen.blocks)
        return chosen

    def _warm_start(self, index: int, blocks: Integers) -> Point:
        last, alpha = self.points[index - 1], self.alphas[index]
        coefs = self.pool.padded(last.coefs)
        if index > 1:
            before = self.points[index - 2]
            reach = min((last.alpha - alpha) / (before.alpha - last.alpha), 1.0)
            extrapolate(self.pool.view, blocks, self.pool.padded(before.coefs), coefs, reach)
        return Point(alpha, coefs, last.predictor.copy(), np.empty(len(last.predictor)))

    def _solve(self, index: int, blocks: Integers) -> None:
        point = self.points[index]
        if len(point.coefs) < self.pool.width:
            point = self.points[index] = point._replace(coefs=self.pool.padded(point.coefs))
        cells = max(self.pool.width, 1) * len(point.predictor)
        passes = int(min(max(_WORK_PER_CALL / cells, 30), _STALLED_PASSES / 3))
        to_beat, stalled = np.inf, 0
        while stalled < _STALLED_PASSES:
            norm, gap = solve_point(self.task, point, blocks, self.pulls, passes)
            if not gap > self.task.max_gap:
                break
            to_beat, stalled = (gap / 2, 0) if gap < to_beat else (to_beat, stalled + passes)
        self.norms[index] = norm

    def _check(self, batch: list[int], blocks: Integers) -> tuple[dict[int, Floats], Floats]:
        """The pulls at each point that a block off the shortlist spoils, and their peak over α."""
        points = [self.points[index] for index in batch]
        pulls = self.problem.design.correlate(np.array([point.residual for point in points]))
        norms = self.problem.dual_norms(pulls)
        failed, urgency = {}, np.zeros(len(self.pulls))
        for index, point, row in zip(batch, points, norms, strict=True):
            largest = row.max()
            self.gaps[index] = duality_gap(self.task, point, self.norms[index], largest)
            overlooked = largest > row[blocks].max(initial=point.alpha)
            if overlooked and self.gaps[index] > self.task.max_gap:
                failed[index] = row
                np.maximum(urgency, row / point.alpha, out=urgency)
        if batch[-1] == len(self.points) - 1:
            earlier = max(len(batch) - _TREND_POINTS, 0)
            span = points[-1].alpha - points[earlier].alpha
            slope = (pulls[-1] - pulls[earlier]) / (span or 1.0)
            self.trend, self.pulls = Trend(points[-1].alpha, pulls[-1], slope), norms[-1].copy()
        # A point solved again and again must keep what it was given, or it could cycle.
        self.required[:] = False
        if batch[0] in failed and len(self.points) == len(self.alphas):
            self.required[blocks] = True
        return failed, urgency

    def _solution(self) -> Solution:
        """Restate each gap for the coefficients as returned, on the design's own columns."""
        problem, weights = self.problem, self.problem.design.weights
        features, coefs = self.pool.by_feature(
            np.array([self.pool.padded(p.coefs) for p in self.points])
        )
        tracked = np.array([point.predictor for point in self.points])
        intercepts = (tracked - problem.offset) @ weights * problem.design.centred
        exact = problem.design.multiply(features, coefs) + intercepts[:, None] + problem.offset
        rises = [
            loss_of(problem.datafit, new) - loss_of(problem.datafit, old)
            for new, old in zip(exact, tracked, strict=True)
        ]
        gaps = np.maximum(self.gaps + rises, 0.0) / (problem.null.objective or 1.0)
        return Solution(features, coefs, intercepts, gaps)
