"""Newton steps on the nonzero blocks, for when correlated blocks make descent crawl."""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner, leaf
from finalist.solver.penalty import BlockPenalty
from finalist.solver.pool import Pooled
from finalist.solver.quadratic import Quadratic, combine, move, total_norm
from finalist.solver.vectors import add_multiple, assign, dot, dot_rows, total

_DAMPING = 1e-10  # more nonzero features than rows would leave the Hessian singular
_HALVINGS = 12


class Effort(NamedTuple):
    """Conjugate gradients stop at this reduction of the gradient, or after so many passes."""

    reduction: float
    most_passes: int


@inner
def newton_step(
    penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers, effort: Effort
) -> tuple[int, float]:
    """Lower the model over `blocks`, which are nonzero; return the passes made, and the fall."""
    step, passes = _conjugate_gradients(penalty, pool, model, blocks, effort)
    coefs = model.coefs
    norm = total_norm(penalty, pool, blocks, coefs)
    first_crossing = _first_crossing(pool, blocks, coefs, step)
    trial = np.zeros(len(coefs))
    direction = model.row_scratch
    length = 1.0
    for halving in range(_HALVINGS):
        advance(pool, blocks, coefs, step, length, trial)
        rise = model.alpha * (total_norm(penalty, pool, blocks, trial) - norm)
        add_multiple(-1.0, coefs, trial)
        _predictor_change(pool, model, blocks, trial, direction)
        for row in range(len(direction)):
            slope = 0.5 * model.curvature[row] * direction[row] - model.residual[row]
            rise += slope * direction[row]
        if rise < 0:
            move(model, direction, 1.0)
            add_multiple(1.0, trial, coefs)
            break
        trial.fill(0.0)
        # Up to the first crossing the model is smooth, so that length is a safe last resort.
        past_crossing = length > first_crossing
        if past_crossing and (length < 2 * first_crossing or halving >= _HALVINGS // 2):
            length = first_crossing
        else:
            length /= 2
    return passes + 1 + halving // 2, max(-rise, 0.0)


@inner
def _conjugate_gradients(
    penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers, effort: Effort
) -> tuple[Floats, int]:
    """Solve (XᵀHX + α ∇²Ω) step = Xᵀr − α ∇Ω roughly."""
    width = len(model.coefs)
    step = np.zeros(width)
    remainder = np.zeros(width)
    search = np.zeros(width)
    product = np.zeros(width)
    scaled = np.zeros(width)
    diagonal = np.zeros(width)
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        dot_rows(pool.columns[span], model.residual, remainder[span])
        for column in range(span.start, span.stop):
            diagonal[column] = pool.stiffness[block] * pool.squares[column]
        penalty.add_gradient(block, -model.alpha, model.coefs[span], remainder[span])
    first = previous = np.inf
    for passes in range(effort.most_passes):
        assign(remainder, scaled)
        for block in blocks:
            span = slice(pool.starts[block], pool.stops[block])
            penalty.precondition(
                block, model.alpha, model.coefs[span], diagonal[span], scaled[span]
            )
        size = dot(remainder, scaled)
        first = size if passes == 0 else first
        if not size > effort.reduction**2 * first:
            break
        for column in range(width):
            search[column] = scaled[column] + size / previous * search[column]
        previous = size
        _hessian_product(penalty, pool, model, blocks, search, product)
        for column in range(width):
            product[column] += _DAMPING * diagonal[column] * search[column]
        bend = dot(search, product)
        if not bend > 0:
            break
        add_multiple(size / bend, search, step)
        add_multiple(-size / bend, product, remainder)
    return step, passes + 1


@leaf
def _hessian_product(
    penalty: BlockPenalty,
    pool: Pooled,
    model: Quadratic,
    blocks: Integers,
    vector: Floats,
    out: Floats,
) -> None:
    image = model.row_scratch
    _predictor_change(pool, model, blocks, vector, image)
    for row in range(len(image)):
        image[row] *= model.curvature[row]
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        dot_rows(pool.columns[span], image, out[span])
        penalty.add_hessian_product(block, model.alpha, model.coefs[span], vector[span], out[span])


@leaf
def _predictor_change(
    pool: Pooled, model: Quadratic, blocks: Integers, step: Floats, out: Floats
) -> None:
    """X · step, with the intercept following so as to stay optimal."""
    combine(pool, blocks, step, out)
    if model.free_intercept:
        mean = dot(model.curvature, out) / total(model.curvature)
        for row in range(len(out)):
            out[row] -= mean


@leaf
def _first_crossing(pool: Pooled, blocks: Integers, coefs: Floats, step: Floats) -> float:
    """A length just past the least at which some block turns against its present direction."""
    fastest = 0.0
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        fastest = max(fastest, -dot(coefs[span], step[span]) / dot(coefs[span], coefs[span]))
    return (1 + 1e-9) / fastest


@leaf
def advance(
    pool: Pooled, blocks: Integers, coefs: Floats, step: Floats, length: float, out: Floats
) -> None:
    """Write β + length · step to `out`, stopping at zero the blocks that would pass it."""
    assign(coefs, out)
    add_multiple(length, step, out)
    for block in blocks:
        span = slice(pool.starts[block], pool.stops[block])
        if dot(coefs[span], out[span]) <= 0:
            out[span].fill(0.0)
