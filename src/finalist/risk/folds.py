"""The one fold loop."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers

Fold: TypeAlias = tuple[Integers, Integers]
"""The positions of the training rows and of the rows held out."""
Scorer: TypeAlias = Callable[[Integers, Integers], Floats]
"""From a fold to the losses of one or more candidates, as rows held out × candidates."""
Job: TypeAlias = Callable[[], Floats]


def _in_turn(jobs: Iterable[Job]) -> list[Floats]:
    return [job() for job in jobs]


def out_of_fold_losses(
    scorers: Sequence[Scorer],
    folds: Sequence[Fold],
    run: Callable[[Iterable[Job]], list[Floats]] = _in_turn,
) -> tuple[Integers, Floats]:
    """The rows held out, and every scorer's losses on them, side by side."""
    blocks = iter(run(partial(scorer, *fold) for fold in folds for scorer in scorers))
    losses = np.block([[next(blocks) for _ in scorers] for _ in folds])
    return np.concatenate([held_out for _, held_out in folds]), losses
