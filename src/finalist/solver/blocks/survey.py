"""How far a point is from optimal, over some blocks."""

import math
from typing import NamedTuple

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Quadratic, correlate_all
from finalist.solver.compiled import kernel
from finalist.solver.datafits import Datafit, fenchel_gap
from finalist.solver.vectors import add_multiple, dot, is_zero


class Survey(NamedTuple):
    """Sums over the blocks. The pull here is the negative gradient of the data fit plus q."""

    value: float
    """The penalty."""
    norm: float
    """Ω(β)."""
    largest_pull: float
    explained: float
    """β · pull."""
    smooth: float
    """|β · ∇q|."""
    bulk: float
    """Σ |β| ‖x‖, which rounding errors grow with."""

    def gap(self, datafit: Datafit, predictor: Floats, alpha: float) -> float:
        """The duality gap against the residual, shrunk until no block's pull exceeds α.

        A ridge term counts as more rows of the data fit. With a concave q this is no bound, but
        is zero just where the point is stationary.
        """
        shrink = alpha / max(self.largest_pull, alpha)
        slack = fenchel_gap(datafit, predictor, shrink) + (1 - shrink) ** 2 * self.smooth / 2
        return slack + alpha * self.norm - shrink * self.explained


@kernel
def survey(
    penalty: BlockPenalty, pool: Pooled, model: Quadratic, blocks: Integers, pulls: Floats
) -> tuple[float, float, float, float, float, float]:
    """A Survey's fields. `pulls` gets each block's dual norm, or infinity if it is in use."""
    products = model.scratch[0]
    correlate_all(pool, blocks, model.rows.slopes.residual, products)
    value = norm = largest = explained = smooth = bulk = 0.0
    for block in blocks[:-1]:
        start, stop = pool.starts[block], pool.stops[block]
        coefs, pull = model.coefs[start:stop], products[start:stop]
        used = not is_zero(coefs)
        if used:
            rate = penalty.smooth_rate(block, model.alpha, coefs)
            add_multiple(-rate, coefs, pull)
            value += penalty.value(block, model.alpha, coefs)
            norm += penalty.norm(block, coefs)
            explained += dot(coefs, pull)
            smooth += abs(rate) * dot(coefs, coefs)
            for index in range(len(coefs)):
                bulk += abs(coefs[index]) * math.sqrt(pool.squares[start + index])
        strength = penalty.dual_norm(block, pull)
        largest = max(largest, strength)
        pulls[block] = math.inf if used else strength
    return value, norm, largest, explained, smooth, bulk
