"""Which of a sample's rows train, and which are held out."""

from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.models.sparse.sample import Sample
from finalist.risk.duplicates import copies_in, duplicate_clusters, kept_together
from finalist.risk.sampling import Sampling
from finalist.risk.splits import Splits

if TYPE_CHECKING:
    from finalist.models.sparse.tuning import Tuning


class Partition(NamedTuple):
    whole: Splits
    training: Splits
    held_out: Integers | None
    random: np.random.Generator
    """For every draw after this one."""

    @classmethod
    def of(cls, sample: Sample, used: Integers, tuning: "Tuning") -> Self:
        """Rows that agree in the target and the `used` columns are copies."""
        X, rows = sample.X, len(sample.y)
        sampling = Sampling.checked(
            rows, sample.weights, clusters=sample.clusters, time=sample.time
        )
        targets, copies = sample.y.reshape(rows, -1).T, None
        split = tuning.alpha is None or tuning.holdout is not None or tuning.subsamples
        if kept_together(tuning.duplicates) and split and sample.time is None:
            if X.sparse:
                every = len(used) == len(X.names)
                copies = copies_in(X.values if every else X.values[:, used], targets[0])
            else:
                copies = duplicate_clusters(lambda: chain(targets, X.each(used)))
        whole = Splits.of(sampling, targets[0], sample.classes is not None, copies)
        random = np.random.default_rng(tuning.random_state)
        if tuning.holdout is None:
            return cls(whole, whole, None, random)
        return cls(whole, *whole.hold_out(tuning.holdout, tuning.cv, random), random)

    def training_weights(self, sample: Sample) -> Floats:
        """For each of the sample's rows; zero if it is held out."""
        return np.bincount(self.training.rows, minlength=len(sample.y)) * sample.row_weights
