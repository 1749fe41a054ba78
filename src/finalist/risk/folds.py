"""The one fold loop."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.jobs import results_of

Fold: TypeAlias = tuple[Integers, Integers]
"""The positions of the training rows and of the rows held out."""
Scorer: TypeAlias = Callable[[Integers, Integers], Floats]
"""From a fold to the losses of one or more candidates, as rows held out × candidates."""
Job: TypeAlias = Callable[[], Floats]

_AS_CONFIGURED = partial(results_of, caption="Cross-validating")


def out_of_fold_losses(
    scorers: Sequence[Scorer],
    folds: Sequence[Fold],
    run: Callable[[Sequence[Job]], Iterable[Floats]] = _AS_CONFIGURED,
) -> tuple[Integers, Floats]:
    """The rows held out, and every scorer's losses on them, side by side."""
    jobs = [partial(scorer, *fold) for fold in folds for scorer in scorers]
    blocks = list(run(jobs))
    losses = np.block([blocks[at : at + len(scorers)] for at in range(0, len(jobs), len(scorers))])
    return np.concatenate([held_out for _, held_out in folds]), losses
