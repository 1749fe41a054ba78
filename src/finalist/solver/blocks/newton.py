"""Newton steps on the nonzero blocks, for when correlated blocks make descent crawl."""

import math
from typing import NamedTuple

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Quadratic, combine, correlate_all, total_value
from finalist.solver.compiled import leaf
from finalist.solver.datafits import hessian_product
from finalist.solver.vectors import add_multiple, clear, dot

_DAMPING = 1e-10  # more nonzero features than rows would leave the Hessian singular
_HALVINGS = 12


class Effort(NamedTuple):
    """Conjugate gradients stop at this reduction of the gradient, or after so many passes."""

    reduction: float
    most_passes: int


@leaf
def find_step(
    penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers, effort: Effort
) -> int:
    """Solve (XᵀHX + the penalty's Hessian) step = Xᵀr − its gradient, by conjugate gradients.

    The step is left in the first scratch vector. Return the passes made.
    """
    alpha, coefs, rows, row_scratch, scratch = model
    width = len(coefs)
    step, remainder, search = scratch[0, :width], scratch[1, :width], scratch[2, :width]
    product, scaled, diagonal = scratch[3, :width], scratch[4, :width], scratch[5, :width]
    for index in range(len(scratch)):
        clear(scratch[index, :width])
    correlate_all(pool, blocks, rows.slopes.residual, remainder)
    free = blocks[-1]
    for block in blocks:
        start, stop = pool.starts[block], pool.stops[block]
        for index in range(start, stop):
            diagonal[index] = pool.stiffness[block] * pool.squares[index]
        if block != free:
            penalty.subtract_gradient(block, alpha, coefs[start:stop], remainder[start:stop])
    first = previous = math.inf
    for passes in range(effort.most_passes):
        for block in blocks:
            start, stop = pool.starts[block], pool.stops[block]
            for index in range(start, stop):
                scaled[index] = remainder[index] / (diagonal[index] if block == free else 1.0)
            if block != free:
                penalty.precondition(
                    block, alpha, coefs[start:stop], diagonal[start:stop], scaled[start:stop]
                )
        size = dot(remainder, scaled)
        first = size if passes == 0 else first
        if not size > effort.reduction * effort.reduction * first:
            break
        for index in range(len(search)):
            search[index] = scaled[index] + size / previous * search[index]
        previous = size
        combine(pool, blocks, search, row_scratch[0])
        hessian_product(rows.slopes, row_scratch[0], row_scratch[1], rows.mixed)
        correlate_all(pool, blocks, row_scratch[1], product)
        for block in blocks:
            start, stop = pool.starts[block], pool.stops[block]
            for index in range(start, stop):
                product[index] += _DAMPING * diagonal[index] * search[index]
            if block != free:
                penalty.add_hessian_product(
                    block, alpha, coefs[start:stop], search[start:stop], product[start:stop]
                )
        bend = dot(search, product)
        if not bend > 0:
            break
        add_multiple(size / bend, search, step)
        add_multiple(-size / bend, product, remainder)
    return passes + 1


@leaf
def take_step(
    penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers
) -> tuple[int, float]:
    """Go as far along the step as lowers the model; return the passes made, and the fall."""
    alpha, coefs, rows, row_scratch, scratch = model
    step, trial = scratch[0, : len(coefs)], scratch[1, : len(coefs)]
    direction, bent = row_scratch[0], row_scratch[1]
    residual = rows.slopes.residual
    value = total_value(penalty, pool, blocks, alpha, coefs)
    fastest = 0.0
    for block in blocks[:-1]:
        start, stop = pool.starts[block], pool.stops[block]
        fastest = max(fastest, penalty.crossing_rate(coefs[start:stop], step[start:stop]))
    first_crossing = (1 + 1e-9) / fastest
    length = 1.0
    for halving in range(_HALVINGS):
        advance(penalty, pool, blocks, coefs, step, length, trial)
        rise = total_value(penalty, pool, blocks, alpha, trial) - value
        add_multiple(-1.0, coefs, trial)
        combine(pool, blocks, trial, direction)
        hessian_product(rows.slopes, direction, bent, rows.mixed)
        for output in range(len(bent)):
            for row in range(bent.shape[1]):
                rise += (0.5 * bent[output, row] - residual[output, row]) * direction[output, row]
        if rise < 0:
            for output in range(len(bent)):
                add_multiple(1.0, direction[output], rows.change[output])
                add_multiple(-1.0, bent[output], residual[output])
            add_multiple(1.0, trial, coefs)
            break
        # Up to the first crossing the model is smooth, so that length is a safe last resort.
        past_crossing = length > first_crossing
        if past_crossing and (length < 2 * first_crossing or halving >= _HALVINGS // 2):
            length = first_crossing
        else:
            length /= 2
    return 1 + halving // 2, max(-rise, 0.0)


@leaf
def advance(
    penalty: BlockPenalty,
    pool: Pooled,
    blocks: Integers,
    coefs: Floats,
    step: Floats,
    length: float,
    out: Floats,
) -> None:
    """Write β + length · step to `out`, stopping at zero whatever would pass a kink."""
    for index in range(len(out)):
        out[index] = coefs[index] + length * step[index]
    for block in blocks[:-1]:
        start, stop = pool.starts[block], pool.stops[block]
        penalty.clip(coefs[start:stop], out[start:stop])
