"""The data fit's quadratic model, lowered one block at a time."""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner, leaf
from finalist.solver.penalty import BlockPenalty
from finalist.solver.pool import Pooled
from finalist.solver.vectors import add_multiple, add_rows, dot_rows, is_zero, total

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
    row_scratch: Floats
    block_scratch: Floats
    """Two vectors, each as long as any block."""


class Progress(NamedTuple):
    """What a sweep met, or the most that it may meet and be the last."""

    breach: float
    """The largest breach of a block's optimality condition, as a share of α."""
    gain: float
    """About how far the model fell."""


@leaf
def sweep(penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers) -> Progress:
    """Minimise over each block in turn."""
    columns, squares, starts, stops, stiffness = pool
    breach = 0.0
    gain = 0.0
    for block in blocks:
        start = starts[block]
        coefs = model.coefs[start : stops[block]]
        step = model.block_scratch[0, : len(coefs)]
        diagonal = model.block_scratch[1, : len(coefs)]
        dot_rows(columns[start:], model.residual, step)
        for index in range(len(coefs)):
            diagonal[index] = stiffness[block] * squares[start + index]
            step[index] += diagonal[index] * coefs[index]
        penalty.prox(block, model.alpha, diagonal, step)
        add_multiple(-1.0, coefs, step)
        if is_zero(step):
            continue
        assumed = 0.0
        for index in range(len(coefs)):
            diagonal[index] *= step[index]
            assumed += diagonal[index] * step[index]
        breach = max(breach, penalty.dual_norm(block, diagonal))
        gain += assumed / 2
        direction, length = columns[start], step[0]
        if len(coefs) > 1:
            direction, length = model.row_scratch, 1.0
            direction.fill(0)
            add_rows(step, columns[start:], direction)
        ratio = move(model, direction, length) / assumed
        if ratio > _OVERSHOOT:
            move(model, direction, length / ratio - length)
        add_multiple(1 / ratio if ratio > _OVERSHOOT else 1.0, step, coefs)
        if ratio > 0:
            stiffness[block] = max(stiffness[block] * max(ratio, 0.25), _LEAST_STIFFNESS)
    if model.free_intercept:
        model.row_scratch.fill(1)
        move(model, model.row_scratch, total(model.residual) / total(model.curvature))
    return Progress(breach / model.alpha, gain)


@leaf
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


@leaf
def combine(pool: Pooled, blocks: Integers, coefs: Floats, out: Floats) -> None:
    """Write X β to `out`, for the given blocks."""
    out.fill(0)
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        if not is_zero(coefs[span]):
            add_rows(coefs[span], pool.columns[span], out)


@leaf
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
