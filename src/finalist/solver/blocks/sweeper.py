"""Run the path's kernel in short turns, so that Python sees Ctrl-C and a stall is noticed."""

import math

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.course import Course
from finalist.solver.blocks.point import Desk, Leg, follow
from finalist.solver.blocks.rays import Rays

_WORK_PER_TURN = 3e8  # cells read
_STALLED_PASSES = 3000  # without halving the gap
_SMALLEST_BLOCK_FOR_RAYS = 3


class Sweeper:
    """A `Follower` for any problem."""

    def __init__(self, course: Course) -> None:
        task, pool, self._trail, pulls, model, predictor, _ = course
        self._task, self._pool, self._stiffness = task, pool, pool.view.stiffness[-1]
        large = pool.capacity - pool.free_width >= _SMALLEST_BLOCK_FOR_RAYS * pool.free
        wanted = task.penalty.spherical and len(predictor) == 1 and large
        self._rays = Rays.beside(pool.view, wanted)
        lists = np.empty((2, pool.free + 1), np.int64)
        self._desk = Desk(model, predictor, np.empty(pool.capacity), pulls, *lists)

    def follow(
        self, points: range, shortlist: Integers, tail: Integers, residuals: Floats, again: bool
    ) -> int:
        pool, rays, desk = self._pool, self._rays, self._desk
        desk = desk._replace(model=desk.model._replace(coefs=desk.start[: pool.width]))
        columns = rays.pool.columns.values  # type: ignore[attr-defined]
        state = (
            self._task,
            pool.view,
            rays,
            columns if columns.ndim == 2 else None,
            desk,
            self._trail,
        )
        blocks = np.append(shortlist, pool.free)
        passes = int(min(max(_WORK_PER_TURN / pool.cells, 10), _STALLED_PASSES / 3))
        index, resumed, to_beat, stalled = points.start, again, math.inf, 0
        while index < points.stop:
            leg = Leg(index, points.stop, resumed, passes, blocks, tail)
            last, ran_out = follow(*state, leg, residuals[index - points.start :])
            if np.isnan(self._trail.gaps[last]):
                self._retreat(last)
            gap = self._trail.gaps[last]
            progressing = last > index or not resumed or gap < to_beat
            to_beat, stalled = (gap / 2, 0) if progressing else (to_beat, stalled + passes)
            resumed = bool(gap > self._task.max_gap and stalled < _STALLED_PASSES)
            index = last if resumed else last + 1
            if ran_out and not resumed:
                break
        return index - points.start

    def _retreat(self, index: int) -> None:
        """After an overflow, start again from the point before."""
        self._trail.coefs[index], self._trail.gaps[index] = self._trail.coefs[index - 1], math.inf
        self._desk.pulls.fill(math.inf)
        for stiffness in self._pool.view.stiffness, self._rays.pool.stiffness:
            stiffness.fill(self._stiffness)
        rows = self._desk.model.rows
        for vector in rows.direction, rows.mixed:
            vector.fill(0)
