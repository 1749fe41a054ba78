"""Score a path's points on rows that it was not fitted to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from finalist.arrays import Array, Floats, Integers
from finalist.errors import InputError
from finalist.models.sparse.families import chances_of, family_named, labels_of
from finalist.models.sparse.fitter import Fitter
from finalist.risk.losses import Loss
from finalist.risk.target import Prediction, Target

if TYPE_CHECKING:
    from finalist.solver.problem import Solution

_CHUNK_CELLS = 2**20


def path_losses(
    fitter: Fitter, solution: "Solution", rows: Integers, loss: Loss, names: Sequence[str]
) -> Floats:
    """Rows × points. With several targets, a row's loss is the mean of theirs."""
    sample, mean = fitter.sample, family_named(fitter.objective.family).mean
    y, classes = sample.y[rows], sample.classes
    _check_loss(loss, classes is not None, sample.outputs is not None)
    target = Target(
        y.ravel() if classes is None or loss.reads == "numbers" else classes[y.astype(int)]
    )
    losses = np.empty((len(names), len(rows)))
    for point, predictor in enumerate(predictors_of(fitter, solution, rows)):
        if classes is None:
            prediction = Prediction(mean(predictor.ravel()))
        else:
            prediction = _of_classes(
                loss, predictor if sample.outputs else predictor[:, 0], classes
            )
        each = target.losses(loss, prediction, names[point])
        losses[point] = each if y.ndim == 1 else each.reshape(y.shape).mean(axis=1)
    return losses.T


def predictors_of(fitter: Fitter, solution: "Solution", rows: Integers) -> Floats:
    """Points × rows × outputs."""
    points, features, outputs = solution.coefs.shape
    coefs = solution.coefs.swapaxes(1, 2).reshape(points * outputs, features)
    products = np.empty((points * outputs, len(rows)))
    step = len(rows) if fitter.sample.X.sparse else max(_CHUNK_CELLS // (features + 1), 1)
    for start in range(0, len(rows), step):
        span = slice(start, start + step)
        products[:, span] = coefs @ fitter.values(rows[span], solution.features)
    predictors = products.reshape(points, outputs, -1)
    predictors += solution.intercepts[:, :, None]
    if fitter.sample.offset is not None:
        predictors += fitter.sample.row_offsets[rows].T
    return predictors.swapaxes(1, 2)


def _check_loss(loss: Loss, classes: bool, several: bool) -> None:
    remedy = "Choose another `loss=` or `family=`."
    if not classes and loss.reads not in ("numbers", "anything"):
        problem = f"The {loss.measure.name} is for classes, but this fit is a regression."
        raise InputError(problem, remedy)
    if classes and several and loss.reads in ("numbers", "margins"):
        raise InputError(f"The {loss.measure.name} cannot score a multinomial fit.", remedy)


def _of_classes(loss: Loss, predictor: Floats, classes: Array) -> Prediction:
    match loss.reads:
        case "labels":
            return Prediction(labels_of(predictor, classes))
        case "margins":
            return Prediction(predictor, classes)
        case "probabilities":
            return Prediction(chances_of(predictor), classes)
        case _:
            chances = chances_of(predictor)
            return Prediction(chances if predictor.ndim > 1 else chances[:, 1], classes)
