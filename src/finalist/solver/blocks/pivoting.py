"""The least-squares lasso, solved exactly by an active set.

With the signs of the nonzero coefficients fixed, the minimum solves a linear system. Neighbours on
a path differ in a few features, so one Cholesky factor serves them all. Sweeps slow down as the
features in use near the number of rows, and as the gap allowed shrinks; this does neither.
"""

import math
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.cholesky import append_column, delete_column, solve_last_column
from finalist.solver.blocks.columns import Rows
from finalist.solver.blocks.course import Course, Task
from finalist.solver.blocks.group_norm import GroupNorm
from finalist.solver.blocks.penalty import BlockPenalty, Blocks
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Quadratic, combine
from finalist.solver.blocks.survey import duality_gap, imbalance, running_out
from finalist.solver.compiled import bare_kernel, leaf
from finalist.solver.datafits import Gaussian
from finalist.solver.problem import Problem
from finalist.solver.vectors import dot

_MOST_ROWS = 1500  # beyond this, updating the factor costs more than sweeps
_MOST_ROUNDS = 60
_SPARE = 32  # members beyond the number of rows, until the next step drops some
_DAMPING = 8  # roundings; a dependent column then gets a long step, which makes another leave


class ActiveSet(NamedTuple):
    """The members are the free space's coefficients, and then those that may be nonzero."""

    size: Integers
    """Holds one number."""
    members: Integers
    slots: Integers
    root: Floats
    """Of the members' weighted products."""
    vector: Floats
    """Room for a value for each."""
    slopes: Floats
    """For each of the pool's coefficients: ω times its sign if it is a member, or else zero."""


class Pivoter:
    """A `Follower` for the problems that it `suits`."""

    @staticmethod
    def suits(problem: Problem, penalty: BlockPenalty, blocks: Blocks) -> bool:
        outputs, rows = problem.offset.shape
        plain = isinstance(penalty, GroupNorm) and penalty.convex and not penalty.ridge
        lasso = plain and outputs == 1 and len(blocks.features) == len(blocks.starts) - 1
        least_squares = isinstance(problem.datafit, Gaussian)
        return lasso and least_squares and rows <= _MOST_ROWS and not problem.design.sparse

    def __init__(self, course: Course) -> None:
        self._course, pool = course, course.pool
        most = min(course.predictor.size + _SPARE, pool.capacity)
        self._set = ActiveSet(
            np.zeros(1, np.int64),
            np.zeros(most, np.int64),
            np.zeros(most, np.int64),
            np.zeros((most, most + 1), course.dtype),
            np.empty(most, course.dtype),
            np.zeros(pool.capacity),
        )

    def follow(
        self, points: range, shortlist: Integers, tail: Integers, residuals: Floats, again: bool
    ) -> int:
        task, pool, trail, pulls, model, predictor, _ = self._course
        blocks = np.append(shortlist, pool.free)
        for done, index in enumerate(points, 1):
            coefs = trail.coefs[index, : pool.width]
            if not again:
                coefs[:] = trail.coefs[index - 1, : pool.width]
            model = model._replace(alpha=trail.alphas[index], coefs=coefs)
            trail.gaps[index], trail.largest_pulls[index] = _solve(
                task, pool.view, self._set, model, predictor, blocks, pulls
            )
            residuals[done - 1 : done] = model.rows.slopes.residual
            if len(tail) and running_out(pulls, tail, model.alpha):
                break
        return done if points else 0


@bare_kernel
def _solve(
    task: Task,
    pool: Pooled,
    active: ActiveSet,
    model: Quadratic,
    predictor: Floats,
    shortlist: Integers,
    pulls: Floats,
) -> tuple[float, float]:
    """Improve the model's coefficients; return the gap and the largest pull."""
    datafit = Gaussian(task.datafit.y, task.datafit.weights)
    coefs, rows, free = model.coefs, model.rows, pool.stops[-1]
    for place in range(active.size[0] - 1, free - 1, -1):
        if coefs[active.members[place]] == 0:
            _leave(active, place)
    for position in range(active.size[0], free):
        _join(active, pool, rows, datafit.weights, position)
    for turn in range(_MOST_ROUNDS):
        combine(pool, shortlist, coefs, rows.change)
        for row in range(predictor.shape[1]):
            predictor[0, row] = task.offset[0, row] + rows.change[0, row]
        datafit.evaluate(predictor, rows.slopes)
        gap, largest = math.inf, model.alpha
        if turn:
            slope, mass = imbalance(pool, model, shortlist[-1:])
            gap, largest = duality_gap(
                datafit, predictor, task.penalty, pool, model, shortlist, pulls
            )
            gap = gap if slope <= task.precision * mass else math.inf
            if gap <= task.max_gap or turn == _MOST_ROUNDS - 1:
                break
        for block in shortlist[:-1]:
            position = pool.starts[block]
            sign = coefs[position]
            if sign == 0 and turn and pulls[block] > model.alpha:
                sign = model.scratch[0, position]  # where the survey left the gradient
            outside = active.slopes[position] == 0
            if sign != 0 and (not outside or active.size[0] < len(active.members)):
                if outside:
                    _join(active, pool, rows, datafit.weights, position)
                weight = task.penalty.weights[block]  # type: ignore[attr-defined]
                active.slopes[position] = math.copysign(weight, sign)
        _step(active, pool, model)
    return gap, largest


@leaf
def _step(active: ActiveSet, pool: Pooled, model: Quadratic) -> None:
    """Go to the minimum over the members. One that reaches zero on the way leaves."""
    members, coefs, step = active.members, model.coefs, active.vector[: active.size[0]]
    pool.columns.correlate(active.slots[: len(step)], model.rows.slopes.residual[0], step)
    for place in range(len(step)):
        step[place] -= model.alpha * active.slopes[members[place]]
    append_column(active.root, step)
    while True:
        step = step[: active.size[0]]
        solve_last_column(active.root, step)
        length, leaver = 1.0, -1
        for place in range(len(step)):
            coef, slope = coefs[members[place]], active.slopes[members[place]]
            if (coef + length * step[place]) * slope < 0:
                length, leaver = max(-coef / step[place], 0.0), place
        for place in range(len(step)):
            coefs[members[place]] += length * step[place]
            active.root[place, len(step)] *= 1 - length
        if leaver < 0:
            return
        coefs[members[leaver]] = 0
        _leave(active, leaver)


@leaf
def _join(active: ActiveSet, pool: Pooled, rows: Rows, weights: Floats, position: int) -> None:
    place, weighted = active.size[0], rows.direction
    active.members[place], active.slots[place] = position, pool.slots[position]
    column = pool.columns.values[pool.slots[position]]  # type: ignore[attr-defined]
    for row in range(len(weighted)):
        weighted[row] = weights[row] * column[row]
    products = active.vector[:place]
    pool.columns.correlate(active.slots[:place], weighted, products)
    append_column(active.root, products)
    square = pool.squares[position]
    floor = _DAMPING * np.finfo(products.dtype).eps * square
    active.root[place, place] = math.sqrt(max(square - dot(products, products), 0.0) + floor)
    active.size[0] += 1


@leaf
def _leave(active: ActiveSet, place: int) -> None:
    active.slopes[active.members[place]] = 0
    delete_column(active.root, active.size[0], place)
    active.size[0] -= 1
    for later in range(place, active.size[0]):
        active.members[later] = active.members[later + 1]
        active.slots[later] = active.slots[later + 1]
