"""The losses: how one prediction is scored against one outcome."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from finalist.arrays import Array, Floats, Integers, as_finite, as_labels, is_number, refuse_first
from finalist.errors import InputError, suggestion
from finalist.risk.measure import Measure

Reads = Literal["labels", "numbers", "probabilities", "margins", "anything"]

_NON_NEGATIVE = (0.0, math.inf)


@dataclass(frozen=True)
class Loss:
    """A function of (outcomes, predictions) that gives one loss for each row.

    `reads` says what the function is handed:

    - "labels": two arrays of class labels, of one kind;
    - "numbers": two arrays of floats;
    - "probabilities": each row's class as a position, and an array of rows × classes;
    - "margins": −1 or +1 for each row, and a score that is positive for the later class;
    - "anything": the outcomes and predictions as they came.
    """

    function: Callable[[Any, Any], Any]
    measure: Measure
    reads: Reads = "anything"
    classes: tuple[Any, ...] | None = None
    """The labels that the loss knows, where it fixes them."""


LossLike: TypeAlias = str | Loss | Callable[[Any, Any], Any]


def pinball(quantile: float = 0.5) -> Loss:
    """The loss that the given quantile of the outcome minimises."""
    if not 0 < quantile < 1:
        raise InputError(f"The pinball loss needs a quantile between 0 and 1; got {quantile!r}.")
    measure = Measure(f"pinball loss at {quantile:g}", range=_NON_NEGATIVE)
    return Loss(partial(_pinball, quantile), measure, "numbers")


def cost_matrix(costs: Any, classes: Sequence[Any] | None = None) -> Loss:
    """`costs[i][j]` is the cost of predicting `classes[j]` when the truth is `classes[i]`.

    The classes default to 0, 1, ... The least and largest cost are the loss's range.
    """
    matrix = as_finite(costs, "costs")
    labels = np.arange(len(matrix)) if classes is None else as_labels(classes, "classes")
    if matrix.shape != (len(labels),) * 2 or len(set(labels.tolist())) != len(labels):
        raise InputError(
            f"A cost matrix needs one row and one column for each of {len(labels)} distinct "
            f"classes; its shape is {matrix.shape}."
        )
    if matrix.min() == matrix.max():
        raise InputError("Every entry of the cost matrix is the same.")
    measure = Measure("cost", range=(float(matrix.min()), float(matrix.max())))
    return Loss(partial(_cost, matrix, labels), measure, "labels", tuple(labels.tolist()))


def class_positions(labels: Array, classes: Array) -> Integers:
    """Where each of `labels` stands in `classes`, which must hold them all."""
    order = np.argsort(classes)
    return order[np.searchsorted(classes, labels, sorter=order)]


def _cost(matrix: Floats, classes: Array, truth: Array, predicted: Array) -> Floats:
    return matrix[class_positions(truth, classes), class_positions(predicted, classes)]


def _pinball(quantile: float, outcome: Floats, predicted: Floats) -> Floats:
    shortfall = outcome - predicted
    return np.maximum(quantile * shortfall, (quantile - 1) * shortfall)


def _squared(outcome: Floats, predicted: Floats) -> Floats:
    return (outcome - predicted) ** 2


def _absolute(outcome: Floats, predicted: Floats) -> Floats:
    return np.abs(outcome - predicted)


def _log(truth: Integers, probabilities: Floats) -> Floats:
    """Not clipped: ruling out what then happens costs +∞."""
    return 0.0 - np.log(probabilities[np.arange(len(truth)), truth])


def _brier(truth: Integers, probabilities: Floats) -> Floats:
    """Half the squared distance to the true class: (p − y)² for two, and in [0, 1] for any."""
    misses = probabilities - (truth[:, None] == np.arange(probabilities.shape[1]))
    return np.asarray(np.minimum((misses**2).sum(axis=1) / 2, 1.0))


def _hinge(sign: Floats, margin: Floats) -> Floats:
    return np.maximum(1 - sign * margin, 0.0)


def _poisson_deviance(count: Floats, rate: Floats) -> Floats:
    from scipy.special import kl_div

    refuse_first(count < 0, count, "y", "is negative, so it is not a count.")
    refuse_first(rate < 0, rate, None, "is negative, so it is not a Poisson mean.")
    return np.where(np.isinf(rate), np.inf, np.maximum(2 * kl_div(count, rate), 0.0))


LOSSES = {
    "zero-one": Loss(np.not_equal, Measure("zero-one loss", False, (0.0, 1.0), True), "labels"),
    "squared": Loss(_squared, Measure("squared error", range=_NON_NEGATIVE), "numbers"),
    "absolute": Loss(_absolute, Measure("absolute error", range=_NON_NEGATIVE), "numbers"),
    "log": Loss(_log, Measure("log loss", range=_NON_NEGATIVE), "probabilities"),
    "brier": Loss(_brier, Measure("Brier loss", range=(0.0, 1.0)), "probabilities"),
    "hinge": Loss(_hinge, Measure("hinge loss", range=_NON_NEGATIVE), "margins"),
    "pinball": pinball(),
    "poisson": Loss(_poisson_deviance, Measure("Poisson deviance", range=_NON_NEGATIVE), "numbers"),
}


def as_loss(loss: LossLike) -> Loss:
    """A loss from its name, or from a user's function of (outcomes, predictions)."""
    if isinstance(loss, Loss):
        return loss
    if callable(loss):
        return Loss(loss, Measure())
    name = str(loss).lower().replace("_", "-")
    if name.startswith("pinball:") and is_number(quantile := name.removeprefix("pinball:")):
        return pinball(float(quantile))
    if name not in LOSSES:
        raise InputError(f"There is no loss named {loss!r}.", suggestion(name, LOSSES))
    return LOSSES[name]
