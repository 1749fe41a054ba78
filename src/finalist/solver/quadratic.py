"""The data fit's quadratic model, lowered one block at a time."""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner
from finalist.solver.penalty import BlockPenalty
from finalist.solver.pool import Pooled
from finalist.solver.vectors import add_multiple, dot, is_zero, total

_OVERSHOOT = 1.5  # a step still descends while the curvature is under twice what was assumed
_LEAST_STIFFNESS = 1e-12


class Quadratic(NamedTuple):
    """−r·v + ½ vᵀHv + α Ω(β), where v is the change in the predictor and H is diagonal.

    The vectors over rows have the pool's precision.
    """

    alpha: float
    coefs: Floats
    curvature: Floats
    """H."""
    residual: Floats
    """r − Hv."""
    change: Floats
    """v."""
    free_intercept: bool


@inner
def sweep(penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers) -> float:
    """Minimise over each block in turn; return the largest breach of optimality met, over α."""
    columns, squares, starts, stops, stiffness = pool
    widest = 0
    for block in blocks:
        widest = max(widest, stops[block] - starts[block])
    steps = np.empty(widest)
    diagonals = np.empty(widest)
    direction = np.empty_like(model.change)
    breach = 0.0
    for block in blocks:
        start = starts[block]
        coefs = model.coefs[start : stops[block]]
        step = steps[: len(coefs)]
        diagonal = diagonals[: len(coefs)]
        for index in range(len(coefs)):
            diagonal[index] = stiffness[block] * squares[start + index]
            step[index] = dot(columns[start + index], model.residual)
            step[index] += diagonal[index] * coefs[index]
        penalty.prox(block, model.alpha, diagonal, step)
        add_multiple(-1.0, coefs, step)
        if is_zero(step):
            continue
        direction.fill(0)
        assumed = 0.0
        for index in range(len(coefs)):
            add_multiple(step[index], columns[start + index], direction)
            diagonal[index] *= step[index]
            assumed += diagonal[index] * step[index]
        breach = max(breach, penalty.dual_norm(block, diagonal))
        ratio = move(model, direction, 1.0) / assumed
        if ratio > _OVERSHOOT:
            move(model, direction, 1 / ratio - 1)
        add_multiple(1 / ratio if ratio > _OVERSHOOT else 1.0, step, coefs)
        if ratio > 0:
            stiffness[block] = max(stiffness[block] * max(ratio, 0.25), _LEAST_STIFFNESS)
    if model.free_intercept:
        direction.fill(1)
        move(model, direction, total(model.residual) / total(model.curvature))
    return breach / model.alpha


@inner
def move(model: Quadratic, direction: Floats, length: float) -> float:
    """Add length · direction to the predictor; return the model's curvature along that step."""
    change, residual, curvature = model.change, model.residual, model.curvature
    factor = direction.dtype.type(length)
    bend = direction.dtype.type(0)
    for row in range(len(direction)):
        step = factor * direction[row]
        change[row] += step
        residual[row] -= curvature[row] * step
        bend += curvature[row] * step * step
    return float(bend)


@inner
def combine(pool: Pooled, blocks: Integers, coefs: Floats, out: Floats) -> None:
    """Write X β to `out`, for the given blocks."""
    out.fill(0)
    for block in blocks:
        for column in range(pool.starts[block], pool.stops[block]):
            if coefs[column] != 0:
                add_multiple(coefs[column], pool.columns[column], out)


@inner
def total_norm(penalty: BlockPenalty, pool: Pooled, blocks: Integers, coefs: Floats) -> float:
    """Ω(β), for the given blocks."""
    norm = 0.0
    for block in blocks:
        norm += penalty.norm(block, coefs[pool.starts[block] : pool.stops[block]])
    return norm


@inner
def nonzero_blocks(pool: Pooled, blocks: Integers, coefs: Floats) -> Integers:
    kept = np.empty(len(blocks), np.int64)
    count = 0
    for block in blocks:
        if not is_zero(coefs[pool.starts[block] : pool.stops[block]]):
            kept[count] = block
            count += 1
    return kept[:count]
