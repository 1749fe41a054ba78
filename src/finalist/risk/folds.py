"""The one fold loop."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers

Fold: TypeAlias = tuple[Integers, Integers]
"""The positions of the training rows and of the rows held out."""


def out_of_fold_losses(
    fold_losses: Callable[[Integers, Integers], Floats], folds: Sequence[Fold]
) -> tuple[Integers, Floats]:
    """The rows held out, and their losses from `fold_losses(training rows, rows held out)`."""
    losses = [fold_losses(*fold) for fold in folds]
    return np.concatenate([held_out for _, held_out in folds]), np.concatenate(losses)
