"""A stretch of the path, on the blocks of a shortlist: proximal Newton steps for each α in turn."""

import math
from typing import NamedTuple

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.course import Task, Trail
from finalist.solver.blocks.descent import descend
from finalist.solver.blocks.newton import advance
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Progress, Quadratic, combine, total_value
from finalist.solver.blocks.rays import Rays, stretch, trace
from finalist.solver.blocks.survey import duality_gap, imbalance, running_out
from finalist.solver.compiled import bare_kernel, inlined, leaf
from finalist.solver.vectors import assign, is_zero

_NEAR = 0.97  # of α: blocks pulled harder than this may be about to enter
# The gap is a poor guide to the objective where few blocks are in use, and sweeps there are cheap.
_LAST_GAIN = 1.5e-4  # of the gap allowed: a sweep that gains more is not the last
_MOST_HALVINGS = 60
_MOST_FREE_STEPS = 30


class Desk(NamedTuple):
    """The kernel's working memory."""

    model: Quadratic
    predictor: Floats
    start: Floats
    """The coefficients before the latest step."""
    pulls: Floats
    """Each block's latest dual norm."""
    working: Integers
    nonzero: Integers


class Leg(NamedTuple):
    """The points from `first` up to `stop`, and when to give control back before then."""

    first: int
    stop: int
    resumed: bool
    """Whether the first point has been started already."""
    most_passes: int
    shortlist: Integers
    tail: Integers


@bare_kernel
def follow(
    task: Task,
    pool: Pooled,
    rays: Rays,
    ray_columns: Floats | None,
    desk: Desk,
    trail: Trail,
    leg: Leg,
    residuals: Floats,
) -> tuple[int, bool]:
    """Return the last point worked on, and whether the shortlist is running out.

    If `residuals` has room, it gets those of each point.
    """
    passes = 0
    for index in range(leg.first, leg.stop):
        _, old, rows, row_scratch, scratch = desk.model
        coefs = trail.coefs[index, : len(old)]
        model = Quadratic(trail.alphas[index], coefs, rows, row_scratch, scratch)
        fresh = index > leg.first or not leg.resumed
        if fresh:
            _extrapolate(task, pool, model, leg.shortlist, trail, index)
        gap, largest, spent = _solve(task, pool, rays, ray_columns, desk, model, leg, fresh)
        trail.gaps[index], trail.largest_pulls[index] = gap, largest
        if len(residuals):
            for output in range(residuals.shape[1]):
                assign(rows.slopes.residual[output], residuals[index - leg.first, output])
        passes += spent
        if running_out(desk.pulls, leg.tail, model.alpha):
            return index, True
        if not gap <= task.max_gap or passes >= leg.most_passes:
            break
    return index, False


@leaf
def _extrapolate(
    task: Task, pool: Pooled, model: Quadratic, blocks: Integers, trail: Trail, index: int
) -> None:
    """Carry on the path's last step, along which it is nearly straight."""
    earlier, width = max(index - 2, 0), len(model.coefs)
    last, before = trail.coefs[index - 1, :width], trail.coefs[earlier, :width]
    step, alphas = model.scratch[0, :width], trail.alphas
    for column in range(width):
        step[column] = last[column] - before[column] if last[column] != 0 else 0.0
    reach = min((alphas[index - 1] - model.alpha) / (alphas[earlier] - alphas[index - 1]), 1.0)
    if max(trail.gaps[earlier], trail.gaps[index - 1]) > task.max_gap:
        reach = 0.0  # a point that missed is off the path
    advance(task.penalty, pool, blocks, last, step, task.carry * reach, model.coefs)


@inlined
def _solve(
    task: Task,
    pool: Pooled,
    rays: Rays,
    ray_columns: Floats | None,
    desk: Desk,
    model: Quadratic,
    leg: Leg,
    fresh: bool,
) -> tuple[float, float, int]:
    """Improve the model's coefficients; return the gap, the largest pull and the passes made."""
    datafit, offset, penalty, max_gap, precision, _ = task
    predictor, shortlist, change = desk.predictor, leg.shortlist, model.rows.change
    combine(pool, shortlist, model.coefs, change)
    for output in range(len(offset)):
        assign(offset[output], predictor[output])
    ceiling, strictness = math.inf, 1.0
    passes = free_steps = 0
    while True:
        loss, value = _line_search(task, pool, desk, model, shortlist, ceiling)
        if not loss + value < math.inf:
            return math.nan, model.alpha, passes
        ceiling = (loss + value) * (1 + 1e-14) + 1e-2 * max_gap
        slope, mass = imbalance(pool, model, shortlist[-1:])
        unsettled = not fresh and slope > precision * mass and free_steps < _MOST_FREE_STEPS
        count = 0
        if unsettled:
            enough = Progress(1.0, 1e-6 * slope * slope / pool.stiffness[-1])
            free_steps += 1
        else:
            if not fresh:
                gap, largest = duality_gap(
                    datafit, predictor, penalty, pool, model, shortlist, desk.pulls
                )
                if not gap > max_gap or passes >= leg.most_passes:
                    return gap, largest, passes
                strictness = max(0.7 * strictness, 0.01)
            # A breach of ε in the optimality conditions makes a gap of about ε α Ω + ε² loss.
            breach = strictness * max_gap / max(value, math.sqrt(max_gap * abs(loss)), max_gap)
            enough = Progress(breach, _LAST_GAIN * max_gap)
            count = _working_set(pool, model, shortlist, desk.pulls, desk.working)
            fresh, free_steps = False, 0
        desk.working[count] = shortlist[-1]
        assign(model.coefs, desk.start[: len(model.coefs)])
        most_passes = 30 if unsettled else max(leg.most_passes - passes, 1)
        spent = _lower(
            task, pool, rays, ray_columns, desk, model, count, enough, strictness, most_passes
        )
        passes += 0 if unsettled else spent + 1


@inlined
def _lower(
    task: Task,
    pool: Pooled,
    rays: Rays,
    ray_columns: Floats | None,
    desk: Desk,
    model: Quadratic,
    count: int,
    enough: Progress,
    strictness: float,
    most_passes: int,
) -> int:
    """Descend on the working set: roughly, if the rays then do the rest."""
    working, by_rays = desk.working[: count + 1], rays.wanted and count > 0
    across = max(strictness * math.sqrt(enough.breach), enough.breach)
    on, blocks, lowered = pool, working, model
    aim = Progress(across, 10 * strictness * enough.gain) if by_rays else enough
    passes = traced = count - count  # a literal zero would compile the calls below twice
    for level in range(1 + by_rays):  # one call, which Numba compiles once
        if level:
            traced = trace(pool, model.coefs, working, rays, ray_columns, task.datafit.weights)
            lengths = rays.lengths[: pool.sizes[-1] + traced]
            on, blocks = rays.pool, rays.blocks[: traced + 1]
            lowered = Quadratic(model.alpha, lengths, model.rows, model.row_scratch, model.scratch)
            aim = Progress(enough.breach / 2, enough.gain)
        spent = descend(task.penalty, on, lowered, blocks, aim, most_passes, desk.nonzero)
        passes += 1 + spent // 4 if level else spent
    if by_rays:
        stretch(pool, model.coefs, rays, traced)
    return passes


@leaf
def _line_search(
    task: Task, pool: Pooled, desk: Desk, model: Quadratic, blocks: Integers, ceiling: float
) -> tuple[float, float]:
    """Take the model's step, halved while the objective is over the ceiling, and start a new model.

    Return the loss and the penalty.
    """
    predictor, change = desk.predictor, model.rows.change
    length = 1.0
    for halving in range(_MOST_HALVINGS):
        _add_rows(-length if halving else length, change, predictor)
        loss = task.datafit.evaluate(predictor, model.rows.slopes)
        value = total_value(task.penalty, pool, blocks, model.alpha, model.coefs)
        if loss + value <= ceiling or ceiling == math.inf or halving == _MOST_HALVINGS - 1:
            break
        length /= 2
        for column in range(len(model.coefs)):
            model.coefs[column] = (model.coefs[column] + desk.start[column]) / 2
    change.fill(0)
    return loss, value


@leaf
def _add_rows(factor: float, values: Floats, out: Floats) -> None:
    for output in range(len(out)):
        for row in range(out.shape[1]):
            out[output, row] += factor * values[output, row]


@leaf
def _working_set(
    pool: Pooled, model: Quadratic, shortlist: Integers, pulls: Floats, out: Integers
) -> int:
    count = 0
    for block in shortlist[:-1]:
        out[count] = block
        coefs = model.coefs[pool.starts[block] : pool.stops[block]]
        count += pulls[block] > _NEAR * model.alpha or not is_zero(coefs)
    return count
