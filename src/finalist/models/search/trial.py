"""Fit one of a user's estimators on some rows, and score it on others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from finalist.arrays import Floats, Integers, take_rows
from finalist.errors import PredictorError
from finalist.risk.evaluate import predict
from finalist.risk.losses import Loss
from finalist.risk.target import Target


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    estimator: Any
    X: Any
    target: Target
    weights: Floats | None
    loss: Loss

    def __call__(self, training: Integers, held_out: Integers) -> Floats:
        return self.losses(self.fitted(training), training, held_out)

    def fitted(self, rows: Integers) -> Any:
        options = {} if self.weights is None else {"sample_weight": self.weights[rows]}
        try:
            return clone(self.estimator).fit(
                self._X(rows, rows), self.target.values[rows], **options
            )
        except Exception as error:
            raise PredictorError.of(self.name, error) from error

    def losses(self, model: Any, training: Integers, rows: Integers) -> Floats:
        """One column."""
        prediction = predict(model, self.name, self._X(rows, training), self.loss)
        return self.target.losses_on(rows, self.loss, prediction, self.name)[:, None]

    def _X(self, rows: Integers, training: Integers) -> Any:
        """A precomputed kernel's columns are training rows too."""
        if get_tags(self.estimator).input_tags.pairwise:
            return (self.X if hasattr(self.X, "tocsr") else np.asarray(self.X))[
                np.ix_(rows, training)
            ]
        return take_rows(self.X, rows)
