"""One value of α, on the blocks of a shortlist: proximal Newton steps until the gap is small."""

import math
from dataclasses import dataclass

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import Rows
from finalist.solver.blocks.descent import descend
from finalist.solver.blocks.newton import advance
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pool, Pooled
from finalist.solver.blocks.quadratic import Progress, Quadratic, combine, total_value
from finalist.solver.blocks.rays import Rays
from finalist.solver.blocks.survey import Survey, survey
from finalist.solver.compiled import kernel
from finalist.solver.datafits import empty_slopes
from finalist.solver.problem import Problem
from finalist.solver.vectors import add_multiple

_NEAR = 0.97  # of α: blocks pulled harder than this may be about to enter
# The gap is a poor guide to the objective where few blocks are in use, and sweeps there are cheap.
_LAST_GAIN = 3e-4  # of the gap allowed: a sweep that gains more is not the last
_MOST_HALVINGS = 60
_WORK_PER_CALL = 3e8  # cells read before Python gets a chance to see Ctrl-C
_STALLED_PASSES = 3000  # without halving the gap
_SMALLEST_BLOCK_FOR_RAYS = 3


@dataclass(eq=False)
class Point:
    """A solution in the making. `predictor` includes the offset and the free part."""

    alpha: float
    coefs: Floats
    predictor: Floats
    residual: Floats
    survey: Survey = Survey(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)  # noqa: RUF009 (a tuple)
    gap: float = 0.0


class PointSolver:
    """What stays the same along a path. Lists of blocks end with the free one."""

    def __init__(
        self, problem: Problem, penalty: BlockPenalty, pool: Pool, max_gap: float, dtype: type
    ) -> None:
        self._problem, self._penalty, self._pool = problem, penalty, pool
        self.aim = 0.95 * max_gap * problem.null.objective  # leaves room for rounding
        self._precision = max(1e-3 * max_gap, float(np.finfo(dtype).eps))
        shape = problem.offset.shape
        slopes = empty_slopes(problem.datafit, dtype)
        self._rows = Rows(slopes, np.zeros(shape, dtype), *np.zeros((2, shape[1]), dtype))
        self._row_scratch: Floats = np.empty((2, *shape), dtype)
        self._scratch = np.empty((6, 0))
        plain = penalty.spherical and shape[0] == 1 and not problem.design.sparse
        self._rays = None
        if plain and pool.mean_size >= _SMALLEST_BLOCK_FOR_RAYS:
            self._rays = Rays(pool.view, problem.design.weights, dtype)

    def started(self, alpha: float, last: Point, before: Point, blocks: Integers) -> Point:
        """Carry on the path's last step, along which it is nearly straight if it is convex."""
        problem, pool = self._problem, self._pool
        reach = 0.0
        if before is not last and self._penalty.convex:
            reach = min((last.alpha - alpha) / (before.alpha - last.alpha), 1.0)
        point = Point(alpha, np.empty(pool.width), last.predictor.copy(), last.residual)
        last.coefs, before.coefs = pool.padded(last.coefs), pool.padded(before.coefs)
        model, trend = self._model(point), (last.coefs, before.coefs, reach)
        space = (problem.free_space.basis, problem.design.weights, problem.offset)
        value = _extrapolate(self._penalty, pool.view, model, blocks, trend, space, point.predictor)
        point.survey = Survey(value, last.survey.norm, 0.0, 0.0, 0.0, 0.0)
        return point

    def solve(self, point: Point, blocks: Integers, pulls: Floats) -> None:
        """Improve `point` in place. `pulls` is as `survey` leaves it, and is kept so."""
        point.coefs = self._pool.padded(point.coefs)
        model = self._model(point)
        most_passes = int(min(max(_WORK_PER_CALL / self._pool.cells, 4), _STALLED_PASSES / 3))
        loss = self._settle(point)
        strictness, to_beat, stalled = 1.0, math.inf, 0
        while stalled < _STALLED_PASSES:
            # A breach of ε in the optimality conditions makes a gap of about ε α Ω + ε² loss.
            spread = max(point.alpha * point.survey.norm, math.sqrt(self.aim * abs(loss)), self.aim)
            breach = strictness * self.aim / spread
            start = point.coefs.copy(), point.predictor.copy()
            working = blocks[pulls[blocks] > _NEAR * point.alpha]
            passes = self._descend(model, working, breach, strictness, most_passes)
            point.predictor += self._rows.change
            self._rows.change.fill(0)
            loss = self._line_search(point, model, start, loss, blocks, pulls)
            point.gap = point.survey.gap(self._problem.datafit, point.predictor, point.alpha)
            if not point.gap > self.aim:
                break
            halved = point.gap < to_beat
            to_beat, stalled = (point.gap / 2, 0) if halved else (to_beat, stalled + passes + 5)
            strictness = max(0.7 * strictness, 0.01)
        point.residual = self._rows.slopes.residual.copy()

    def _descend(
        self, model: Quadratic, blocks: Integers, breach: float, strictness: float, most_passes: int
    ) -> int:
        penalty, pool, gain = self._penalty, self._pool.view, _LAST_GAIN * self.aim
        if self._rays is None:
            return descend(penalty, pool, model, blocks, Progress(breach, gain), most_passes)
        across = Progress(max(strictness * math.sqrt(breach), breach), 10 * gain * strictness)
        passes = descend(penalty, pool, model, blocks, across, most_passes)
        self._rays.descend(penalty, pool, model, blocks, Progress(breach / 2, gain), most_passes)
        return passes

    def _line_search(
        self,
        point: Point,
        model: Quadratic,
        start: tuple[Floats, Floats],
        loss: float,
        blocks: Integers,
        pulls: Floats,
    ) -> float:
        """Halve the model's step while the true objective has risen; return the loss."""
        ceiling = (loss + point.survey.value) * (1 + 1e-14) + 1e-2 * self.aim
        for _ in range(_MOST_HALVINGS):
            loss = self._settle(point)
            point.survey = Survey(*survey(self._penalty, self._pool.view, model, blocks, pulls))
            if loss + point.survey.value <= ceiling:
                break
            for values, old in zip((point.coefs, point.predictor), start, strict=True):
                values += old
                values /= 2
        return loss

    def _settle(self, point: Point) -> float:
        """Return the loss, and start the quadratic model afresh."""
        return self._problem.settle(point.predictor, self._rows.slopes, self._precision)

    def _model(self, point: Point) -> Quadratic:
        if self._scratch.shape[1] != len(point.coefs):
            self._scratch = np.empty((6, len(point.coefs)))
        return Quadratic(point.alpha, point.coefs, self._rows, self._row_scratch, self._scratch)


@kernel
def _extrapolate(
    penalty: BlockPenalty,
    pool: Pooled,
    model: Quadratic,
    blocks: Integers,
    trend: tuple[Floats, Floats, float],
    space: tuple[Floats, Floats, Floats],
    predictor: Floats,
) -> float:
    """Set the coefficients, and the predictor but for its free part; return the penalty."""
    (last, before, reach), (basis, weights, offset) = trend, space
    step, fitted = model.scratch[0], model.row_scratch[0]
    for index in range(len(step)):
        step[index] = last[index] - before[index] if last[index] != 0 else 0.0
    advance(penalty, pool, blocks, last, step, reach, model.coefs)
    combine(pool, blocks, model.coefs, fitted)
    levels = model.scratch[1]
    for output in range(len(predictor)):
        for vector in range(len(basis)):
            level = 0.0
            for row in range(len(weights)):
                rest = predictor[output, row] - offset[output, row] - fitted[output, row]
                level += weights[row] * basis[vector, row] * rest
            levels[vector] = level
        for row in range(len(weights)):
            predictor[output, row] = offset[output, row] + fitted[output, row]
        for vector in range(len(basis)):
            add_multiple(levels[vector], basis[vector], predictor[output])
    return total_value(penalty, pool, blocks, model.alpha, model.coefs)
