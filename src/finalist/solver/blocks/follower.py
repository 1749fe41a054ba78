"""Run the path's kernel in short turns, so that Python sees Ctrl-C and a stall is noticed."""

import math

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import Rows
from finalist.solver.blocks.penalty import BlockPenalty, Blocks
from finalist.solver.blocks.point import Desk, Leg, Task, Trail, follow
from finalist.solver.blocks.pool import Pool
from finalist.solver.blocks.quadratic import Quadratic
from finalist.solver.blocks.rays import Rays
from finalist.solver.datafits import AnyDatafit, empty_slopes
from finalist.solver.problem import Problem

_WORK_PER_TURN = 3e8  # cells read
_STALLED_PASSES = 3000  # without halving the gap
_SMALLEST_BLOCK_FOR_RAYS = 3


class Follower:
    """Coefficients are changes from the null model, which is the trail's first point."""

    def __init__(
        self,
        problem: Problem,
        penalty: BlockPenalty,
        blocks: Blocks,
        alphas: Floats,
        max_gap: float,
        dtype: type,
    ) -> None:
        null, (outputs, rows) = problem.null, problem.offset.shape
        pool = self.pool = Pool(problem, blocks, dtype)
        self._stiffness = pool.view.stiffness[-1]
        self.trail = Trail(
            alphas.copy(), np.zeros((len(alphas), pool.capacity)), *np.zeros((2, len(alphas)))
        )
        self._task = Task(
            AnyDatafit.of(problem.datafit),
            null.predictor,
            penalty,
            0.95 * max_gap * null.objective,  # leaves room for rounding
            max(1e-3 * max_gap, 2 * float(np.finfo(dtype).eps), 1e-14),
            float(penalty.convex),
        )
        large = len(blocks.features) >= _SMALLEST_BLOCK_FOR_RAYS * pool.free
        self._rays = Rays.beside(pool.view, penalty.spherical and outputs == 1 and large)
        vectors: Floats = np.zeros((3, outputs, rows), dtype)
        slopes = empty_slopes(problem.datafit, dtype)
        row_model = Rows(slopes, vectors[0], *np.zeros((2, rows), dtype))
        self.pulls = np.zeros(pool.free + 1)
        self._desk = Desk(
            Quadratic(0.0, np.empty(0), row_model, vectors[1:], np.empty((6, pool.capacity))),
            np.empty((outputs, rows)),
            np.empty(pool.capacity),
            self.pulls,
            *np.empty((2, pool.free + 1), np.int64),
        )

    def follow(
        self, points: range, shortlist: Integers, tail: Integers, residuals: Floats, again: bool
    ) -> int:
        """Solve these points, or if the shortlist runs out, the first few; return how many.

        `again` is for one point that has been solved before.
        """
        pool, rays, desk = self.pool, self._rays, self._desk
        desk = desk._replace(model=desk.model._replace(coefs=desk.start[: pool.width]))
        columns = rays.pool.columns.values  # type: ignore[attr-defined]
        state = (
            self._task,
            pool.view,
            rays,
            columns if columns.ndim == 2 else None,
            desk,
            self.trail,
        )
        blocks = np.append(shortlist, pool.free)
        passes = int(min(max(_WORK_PER_TURN / pool.cells, 10), _STALLED_PASSES / 3))
        index, resumed, to_beat, stalled = points.start, again, math.inf, 0
        while index < points.stop:
            leg = Leg(index, points.stop, resumed, passes, blocks, tail)
            last, running_out = follow(*state, leg, residuals[index - points.start :])
            if np.isnan(self.trail.gaps[last]):
                self._retreat(last)
            gap = self.trail.gaps[last]
            progressing = last > index or not resumed or gap < to_beat
            to_beat, stalled = (gap / 2, 0) if progressing else (to_beat, stalled + passes)
            resumed = bool(gap > self._task.max_gap and stalled < _STALLED_PASSES)
            index = last if resumed else last + 1
            if running_out and not resumed:
                break
        return index - points.start

    def _retreat(self, index: int) -> None:
        """After an overflow, start again from the point before."""
        self.trail.coefs[index], self.trail.gaps[index] = self.trail.coefs[index - 1], math.inf
        self.pulls.fill(math.inf)
        for stiffness in self.pool.view.stiffness, self._rays.pool.stiffness:
            stiffness.fill(self._stiffness)
        rows = self._desk.model.rows
        for vector in rows.direction, rows.mixed:
            vector.fill(0)
