"""Which blocks are worth solving over for the next stretch of the path."""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.penalty import BlockPenalty, Blocks, dual_norms

_LIKELY = 0.9  # of α: a forecast pull above this earns a place
_GROWTH = 1.5  # new features admitted for each one in use, beyond the allowance
_ALLOWANCE = 1500
_TAIL = 0.15


class Trend(NamedTuple):
    """Each feature's pull at the last α checked, and its derivative along the path."""

    alpha: float
    pull: Floats
    slope: Floats

    def promise(self, penalty: BlockPenalty, blocks: Blocks, alpha: float) -> Floats:
        """Each block's pull over α: now, or as forecast for `alpha` if that is more."""
        forecast = self.pull + (alpha - self.alpha) * self.slope
        now, then = dual_norms(penalty, blocks, np.stack([self.pull, forecast]))
        return np.asarray(np.maximum(now / self.alpha, then / alpha))


class Shortlist(NamedTuple):
    blocks: Integers
    tail: Integers
    """The least promising of them, where others were left off."""


def shortlist(sizes: Integers, promise: Floats, used: Flags, urgency: Floats) -> Shortlist:
    """The blocks in use, and those most likely to join them.

    `urgency` is each block's largest pull over α at points that failed their check. A wrong
    guess costs time only, since every point is checked against all blocks.
    """
    if sizes.sum() <= _ALLOWANCE / 2:
        return Shortlist(np.arange(len(sizes)), np.empty(0, np.int64))
    promise = np.maximum(promise, urgency)
    promise[urgency > 1] += promise.max()
    hopeful = np.flatnonzero((promise > _LIKELY) & ~used)
    hopeful = hopeful[np.argsort(-promise[hopeful])]
    room = _ALLOWANCE + _GROWTH * sizes[used].sum()
    hopeful = hopeful[: np.searchsorted(np.cumsum(sizes[hopeful]), room) + 1]
    blocks = np.concatenate([np.flatnonzero(used), hopeful])
    tail = int(_TAIL * len(hopeful)) if len(blocks) < len(used) else 0
    return Shortlist(blocks, hopeful[len(hopeful) - tail :])
