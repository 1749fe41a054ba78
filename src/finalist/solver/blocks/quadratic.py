"""The data fit's quadratic model, lowered one block at a time.

A list of blocks always ends with the free one.
"""

from typing import NamedTuple

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import Rows
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.compiled import leaf
from finalist.solver.vectors import clear, is_zero

_OVERSHOOT = 1.5  # a step still descends while the curvature is under twice what was assumed
_LEAST_STIFFNESS = 1e-12


class Quadratic(NamedTuple):
    """The model over `rows`, plus the penalty."""

    alpha: float
    coefs: Floats
    rows: Rows
    row_scratch: Floats
    """Two arrays of outputs × rows."""
    scratch: Floats
    """Six vectors, each at least as long as `coefs`."""


class Progress(NamedTuple):
    """What a sweep met, or the most that it may meet and be the last."""

    breach: float
    """The largest breach of a block's optimality condition, as a share of α."""
    gain: float
    """About how far the model fell."""


@leaf
def sweep(penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers) -> Progress:
    """Minimise over each block in turn."""
    free = blocks[-1]
    breach = 0.0
    gain = 0.0
    for block in blocks:
        start, stiffness = pool.starts[block], pool.stiffness[block]
        coefs = model.coefs[start : pool.stops[block]]
        slots = pool.slots[start : start + pool.sizes[block]]
        step = model.scratch[0, : len(coefs)]
        diagonal = model.scratch[1, : len(coefs)]
        _correlate(pool, slots, model.rows.slopes.residual, step)
        for index in range(len(coefs)):
            diagonal[index] = stiffness * pool.squares[start + index]
            step[index] += diagonal[index] * coefs[index]
        if block != free:
            penalty.prox(block, model.alpha, coefs, diagonal, step)
        assumed = 0.0
        for index in range(len(coefs)):
            step[index] = (step[index] if block != free else step[index] / stiffness) - coefs[index]
            assumed += diagonal[index] * step[index] * step[index]
            diagonal[index] *= abs(step[index])
        if assumed == 0:
            continue
        gain += assumed / 2
        if block != free:
            breach = max(breach, penalty.dual_norm(block, diagonal))
        ratio = 0.0
        for attempt in range(2):  # the second takes back what overshot
            bend = pool.columns.move(slots, step, model.rows)
            ratio = ratio if attempt else bend / assumed
            for index in range(len(coefs)):
                coefs[index] += step[index]
                step[index] *= 1 / ratio - 1
            if not ratio > _OVERSHOOT:
                break
        if ratio > 0:
            pool.stiffness[block] = max(stiffness * max(ratio, 0.25), _LEAST_STIFFNESS)
    return Progress(breach / model.alpha, gain)


@leaf
def _correlate(pool: Pooled, slots: Integers, vectors: Floats, out: Floats) -> None:
    """Write Xᵀv for one block, output by output."""
    for output in range(len(vectors)):
        pool.columns.correlate(slots, vectors[output], out[output * len(slots) :])


@leaf
def correlate_all(pool: Pooled, blocks: Integers, vectors: Floats, out: Floats) -> None:
    """Write Xᵀv to `out`, for the given blocks."""
    for block in blocks:
        start = pool.starts[block]
        _correlate(pool, pool.slots[start : start + pool.sizes[block]], vectors, out[start:])


@leaf
def combine(pool: Pooled, blocks: Integers, coefs: Floats, out: Floats) -> None:
    """Write X β to `out`, for the given blocks."""
    for output in range(len(out)):
        clear(out[output])
    for block in blocks:
        start, size = pool.starts[block], pool.sizes[block]
        if not is_zero(coefs[start : pool.stops[block]]):
            slots = pool.slots[start : start + size]
            for output in range(len(out)):
                pool.columns.accumulate(slots, coefs[start + output * size :], out[output])


@leaf
def total_value(
    penalty: BlockPenalty, pool: Pooled, blocks: Integers, alpha: float, coefs: Floats
) -> float:
    """The penalty, for the given blocks."""
    value = 0.0
    for block in blocks[:-1]:
        value += penalty.value(block, alpha, coefs[pool.starts[block] : pool.stops[block]])
    return value
