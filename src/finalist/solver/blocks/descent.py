"""Lower the quadratic model by sweeps, and by Newton steps for as long as those pay better."""

from finalist.arrays import Integers
from finalist.solver.blocks.newton import Effort, find_step, take_step
from finalist.solver.blocks.penalty import BlockPenalty
from finalist.solver.blocks.pool import Pooled
from finalist.solver.blocks.quadratic import Progress, Quadratic, sweep
from finalist.solver.compiled import inlined, leaf
from finalist.solver.vectors import is_zero

# Sweeps before the first Newton step. Sparse columns seldom meet, so sweeps do well on them.
_PATIENCE, _SPARSE_PATIENCE = 3, 8


@inlined
def descend(
    penalty: BlockPenalty,
    pool: Pooled,
    model: Quadratic,
    blocks: Integers,
    enough: Progress,
    most_passes: int,
    nonzero: Integers,
) -> int:
    """Return the number of passes made over the blocks. `nonzero` is room for a list of them."""
    passes = 0
    next_newton = _PATIENCE if pool.dense else _SPARSE_PATIENCE
    while passes < most_passes:
        if pool.dense:  # sparse columns are too short to hide the cache misses of a random order
            _shuffle(blocks[:-1], most_passes - passes)
        progress = sweep(penalty, pool, model, blocks)
        passes += 1
        if progress.breach <= enough.breach and progress.gain <= enough.gain:
            break
        if next_newton <= passes < most_passes:
            count = 0
            for block in blocks:
                coefs = model.coefs[pool.starts[block] : pool.stops[block]]
                nonzero[count] = block
                count += block == blocks[-1] or not is_zero(coefs)
            reduction = min(max(0.5 * enough.breach / progress.breach, 0.03), 0.3)
            effort = Effort(reduction, min(8 + 2 * passes, most_passes - passes))
            spent = find_step(penalty, pool, model, nonzero[:count], effort)
            searches, gain = take_step(penalty, pool, model, nonzero[:count])
            spent += searches
            passes += spent
            next_newton = passes + (2 if gain > 0.3 * spent * progress.gain else spent)
    return passes


@leaf
def _shuffle(values: Integers, seed: int) -> None:
    """Sweeping equally correlated blocks in a fixed order is slow.

    Fisher–Yates with Lehmer's generator, so that a fit leaves Numba's own one alone.
    """
    state = 1 + seed * 69621 % 2147483646
    for last in range(len(values) - 1, 0, -1):
        state = state * 48271 % 2147483647
        other = state * (last + 1) >> 31
        values[last], values[other] = values[other], values[last]
