"""One value of α, on the blocks of a shortlist: proximal Newton steps until the gap is small."""

import math
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner, kernel, leaf
from finalist.solver.datafits import Datafit
from finalist.solver.descent import descend
from finalist.solver.intercept import settle_intercept
from finalist.solver.newton import advance
from finalist.solver.penalty import BlockPenalty
from finalist.solver.pool import Pooled
from finalist.solver.quadratic import Progress, Quadratic, combine, nonzero_blocks, total_norm
from finalist.solver.vectors import add_multiple, assign, dot_rows, total

_NEAR = 0.97  # of α: blocks pulled harder than this may be about to enter
# The gap is a poor guide to the objective where few blocks are in use, and sweeps there are cheap.
_LAST_GAIN = 3e-4  # of the gap allowed: a sweep that gains more is not the last
_MOST_HALVINGS = 60


class Task(NamedTuple):
    """What stays the same along a path."""

    datafit: Datafit
    offset: Floats
    free_intercept: bool
    penalty: BlockPenalty
    pool: Pooled
    max_gap: float
    """In the objective's own units."""


class Point(NamedTuple):
    """A solution in the making. `predictor` includes the offset and the intercept."""

    alpha: float
    coefs: Floats
    predictor: Floats
    residual: Floats


@kernel
def solve_point(
    task: Task, point: Point, shortlist: Integers, pulls: Floats, most_passes: int
) -> tuple[float, float]:
    """Improve `point` in place; return Ω(β) and the duality gap over the shortlist.

    `pulls` holds each block's latest dual norm, and is kept up to date.
    """
    datafit, _, free_intercept, penalty, pool, max_gap = task
    alpha, coefs, predictor, residual = point
    curvature = np.empty(len(predictor))
    vectors = np.empty((4, len(predictor)), pool.columns.dtype)
    scratch = np.empty((2, len(coefs)))
    model = Quadratic(
        alpha, coefs, vectors[0], vectors[1], vectors[2], free_intercept, vectors[3], scratch
    )
    _reset_predictor(task, point, shortlist, model.row_scratch)
    settle_intercept(datafit, free_intercept, predictor, residual, curvature)
    norm = total_norm(penalty, pool, shortlist, coefs)
    loss = datafit.loss(predictor)
    strictness = 1.0
    passes = 0
    while True:
        assign(curvature, model.curvature)
        assign(residual, model.residual)
        model.change.fill(0)
        # A breach of ε in the optimality conditions makes a gap of about ε α Ω + ε² loss.
        breach = strictness * min(max_gap / (alpha * norm), math.sqrt(max_gap / loss))
        enough = Progress(breach, _LAST_GAIN * max_gap)
        start = coefs.copy()
        working = _working_set(pool, point, shortlist, pulls)
        passes += descend(penalty, pool, model, working, enough, most_passes - passes)
        loss, norm = _line_search(task, point, model, working, start, loss + alpha * norm)
        settle_intercept(datafit, free_intercept, predictor, residual, curvature)
        largest = _update_pulls(task, point, shortlist, pulls, model)
        gap = duality_gap(task, point, norm, largest)
        if not gap > max_gap or passes >= most_passes:
            return norm, gap
        loss = datafit.loss(predictor)
        strictness *= 0.7


@kernel
def duality_gap(task: Task, point: Point, norm: float, largest_pull: float) -> float:
    """Against the residual, shrunk until no block's pull exceeds α.

    The residual sums to zero where there is an intercept, so that drops out.
    """
    shrink = min(point.alpha / largest_pull, 1.0)
    explained = 0.0
    for row in range(len(point.residual)):
        explained += point.residual[row] * (point.predictor[row] - task.offset[row])
    slack = task.datafit.fenchel_gap(point.predictor, shrink)
    return slack + point.alpha * norm - shrink * explained


@kernel
def extrapolate(
    pool: Pooled, blocks: Integers, before: Floats, coefs: Floats, reach: float
) -> None:
    """Carry `coefs` on by `reach` times its last step, along which the path is nearly straight."""
    latest = coefs.copy()
    step = np.empty(len(coefs))
    for column in range(len(coefs)):
        step[column] = coefs[column] - before[column] if coefs[column] != 0 else 0.0
    advance(pool, blocks, latest, step, reach, coefs)


@inner
def _reset_predictor(task: Task, point: Point, blocks: Integers, scratch: Floats) -> None:
    """Compute the predictor from the coefficients, starting the intercept from its old mean."""
    combine(task.pool, blocks, point.coefs, scratch)
    shift = total(point.predictor) - total(scratch) - total(task.offset)
    shift *= task.free_intercept / len(scratch)
    for row in range(len(scratch)):
        point.predictor[row] = task.offset[row] + scratch[row] + shift


@inner
def _working_set(pool: Pooled, point: Point, shortlist: Integers, pulls: Floats) -> Integers:
    for block in nonzero_blocks(pool, shortlist, point.coefs):
        pulls[block] = np.inf
    working = np.empty(len(shortlist), np.int64)
    count = 0
    for block in shortlist:
        if pulls[block] > _NEAR * point.alpha:
            working[count] = block
            count += 1
    return working[:count]


@inner
def _line_search(
    task: Task, point: Point, model: Quadratic, blocks: Integers, start: Floats, objective: float
) -> tuple[float, float]:
    """Take the model's step, halved while the true objective rises; return the loss and Ω."""
    length = 1.0
    add_multiple(length, model.change, point.predictor)
    for _ in range(_MOST_HALVINGS):
        loss = task.datafit.loss(point.predictor)
        norm = total_norm(task.penalty, task.pool, blocks, point.coefs)
        if loss + point.alpha * norm <= objective + 1e-3 * task.max_gap + 1e-14 * objective:
            break
        length /= 2
        add_multiple(-length, model.change, point.predictor)
        for column in range(len(start)):
            point.coefs[column] = (point.coefs[column] + start[column]) / 2
    return loss, norm


@leaf
def _update_pulls(
    task: Task, point: Point, blocks: Integers, pulls: Floats, model: Quadratic
) -> float:
    """Return the largest."""
    pool = task.pool
    assign(point.residual, model.row_scratch)
    products = model.block_scratch[0]
    largest = 0.0
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        dot_rows(pool.columns[span], model.row_scratch, products[span])
        pulls[block] = task.penalty.dual_norm(block, products[span])
        largest = max(largest, pulls[block])
    return largest
