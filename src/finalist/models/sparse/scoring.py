"""Score a path's points on rows that it was not fitted to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.models.sparse.families import family_named
from finalist.models.sparse.fitter import Fitter
from finalist.models.sparse.linear import labels_of
from finalist.risk.losses import Loss
from finalist.risk.target import Prediction, Target

if TYPE_CHECKING:
    from finalist.solver.path import Solution


def path_losses(
    fitter: Fitter, solution: "Solution", rows: Integers, loss: Loss, names: Sequence[str]
) -> Floats:
    """Rows × points."""
    sample = fitter.sample
    predictors = solution.coefs @ fitter.matrix[np.ix_(rows, solution.features)].T
    predictors += solution.intercepts[:, None] + sample.row_offsets[rows]
    y, classes = sample.y[rows], sample.classes
    target = Target(y if classes is None or loss.reads == "numbers" else classes[y.astype(int)])
    columns = [
        target.losses(loss, _as_read_by(loss, predictor, fitter), name)
        for predictor, name in zip(predictors, names, strict=True)
    ]
    return np.array(columns, dtype=float).T


def _as_read_by(loss: Loss, predictor: Floats, fitter: Fitter) -> Prediction:
    mean: Any = family_named(fitter.objective.family).mean
    classes = fitter.sample.classes
    if classes is None:
        if loss.reads not in ("numbers", "anything"):
            raise InputError(
                f"The {loss.measure.name} is for classes, but this fit is a regression.",
                "Choose another `loss=` or `family=`.",
            )
        return Prediction(mean(predictor))
    match loss.reads:
        case "labels":
            return Prediction(labels_of(predictor, classes))
        case "margins":
            return Prediction(predictor, classes)
        case "probabilities":
            return Prediction(np.column_stack([mean(-predictor), mean(predictor)]), classes)
        case _:
            return Prediction(mean(predictor), classes)
