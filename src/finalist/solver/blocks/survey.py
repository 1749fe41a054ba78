"""How far a point is from optimal, over some blocks."""

import math

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Quadratic, correlate_all
from finalist.solver.compiled import bare_kernel, leaf
from finalist.solver.datafits import Datafit
from finalist.solver.vectors import dot, is_zero


@leaf
def duality_gap(
    datafit: Datafit,
    predictor: Floats,
    penalty: BlockPenalty,
    pool: Pooled,
    model: Quadratic,
    blocks: Integers,
    pulls: Floats,
) -> tuple[float, float]:
    """The gap against the residual, shrunk until no block's pull exceeds α; and the largest pull.

    A pull here is the negative gradient of the data fit plus q, and `pulls` gets each block's dual
    norm. A ridge term counts as more rows of the data fit. With a concave q the gap is no bound,
    but is zero just where the point is stationary.
    """
    alpha, products = model.alpha, model.scratch[0]
    correlate_all(pool, blocks, model.rows.slopes.residual, products)
    norm = explained = smooth = 0.0
    largest = alpha
    for block in blocks[:-1]:
        start, stop = pool.starts[block], pool.stops[block]
        coefs, pull = model.coefs[start:stop], products[start:stop]
        if not is_zero(coefs):
            rate = penalty.smooth_rate(block, alpha, coefs)
            for index in range(len(coefs)):
                pull[index] -= rate * coefs[index]
            norm += penalty.norm(block, coefs)
            explained += dot(coefs, pull)
            smooth += abs(rate) * dot(coefs, coefs)
        pulls[block] = penalty.dual_norm(block, pull)
        largest = max(largest, pulls[block])
    shrink = alpha / largest
    gap = alpha * norm - shrink * explained + (1 - shrink) * (1 - shrink) * smooth / 2
    if shrink < 1:
        gap += datafit.fenchel_gap(predictor, shrink)
    return gap, largest


@leaf
def imbalance(pool: Pooled, model: Quadratic, free: Integers) -> tuple[float, float]:
    """The length of the gradient in the free space, and the residual's absolute sum."""
    residual, gradient = model.rows.slopes.residual, model.scratch[0, : pool.stops[-1]]
    correlate_all(pool, free, residual, gradient)
    mass = 0.0
    for output in range(len(residual)):
        for row in range(residual.shape[1]):
            mass += abs(residual[output, row])
    return math.sqrt(dot(gradient, gradient)), mass


@bare_kernel
def running_out(pulls: Floats, tail: Integers, alpha: float) -> bool:
    """Whether a block that only just made the shortlist nears entry, as others off it then will."""
    largest = 0.0
    for block in tail:
        largest = max(largest, pulls[block])
    return largest > 0.995 * alpha
