"""Run fitted models on rows to make their loss table."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from finalist.arrays import Array, is_distributed
from finalist.errors import InputError, PredictorError, among
from finalist.risk.distributed import DaskSource
from finalist.risk.losses import LOSSES, Loss, LossLike, as_loss
from finalist.risk.source import Reader, blocks_of_matrix
from finalist.risk.table import LossTable
from finalist.risk.target import Prediction, Target

_METHODS = {"probabilities": "predict_proba", "margins": "decision_function"}


def evaluate(
    models: Mapping[Any, Any] | Iterable[Any],
    X: Any,
    y: Any,
    *,
    loss: LossLike,
    threshold: float | None = None,
    positive: Any = None,
    **options: Any,
) -> LossTable:
    """The loss of each model on rows that none of them was trained or tuned on.

    `models` is a list, or a mapping from names, of fitted estimators or functions of `X`, in
    order of preference. An estimator is asked for what the loss reads: `predict_proba` for log
    and Brier, `decision_function` for hinge, else `predict`. One object passed twice runs once
    and counts once in the bounds. `threshold` applies to `predict_proba`; it and `positive` are
    as in `LossTable.from_predictions`. `options` go to `LossTable`.

    If X is a Dask collection, the models run once on each partition, and the losses stay there.
    """
    names, predictors = named_candidates(models)
    target, chosen = Target.checked(y, positive), as_loss(loss)
    run = partial(_losses, names, predictors, chosen, threshold)
    if is_distributed(X):
        source = DaskSource.of_partitions(X, names)
        if source.rows != len(target.values):
            raise InputError(f"X has {source.rows:,} rows, but y has {len(target.values):,}.")
        known = target.in_brief(chosen, threshold)
        losses: Any = source.converted(
            lambda span: partial(_reader, run, known.like(target.values[span]), span), names
        ).kept()
    else:
        losses = run(target, X)
    copy_of = first_positions(predictors)
    return LossTable(losses, names, measure=chosen.measure, copy_of=copy_of, **options)


def _losses(
    names: list[str], models: list[Any], loss: Loss, threshold: float | None, target: Target, X: Any
) -> Array:
    copy_of = first_positions(models)
    losses: dict[int, Array] = {}
    for index in dict.fromkeys(copy_of):
        asked = loss if threshold is None else LOSSES["brier"]
        prediction = predict(models[index], names[index], X, asked)
        if threshold is not None:
            prediction = target.thresholded(prediction, threshold, names[index])
        losses[index] = target.losses(loss, prediction, names[index])
    return np.array([losses[index] for index in copy_of]).T


def _reader(run: Callable[[Target, Any], Array], target: Target, span: slice, X: Any) -> Reader:
    with among(range(span.start, span.stop)):
        return partial(blocks_of_matrix, run(target, X))


def named_candidates(models: Mapping[Any, Any] | Iterable[Any]) -> tuple[list[str], list[Any]]:
    """Names and models. In a list a name is the function's or class's, numbered if it repeats."""
    if isinstance(models, Mapping):
        names, listed = [str(name) for name in models], list(models.values())
    elif isinstance(models, Iterable) and not hasattr(models, "predict"):
        listed = list(models)
        names = [getattr(model, "__name__", type(model).__name__) for model in listed]
        if len(set(names)) < len(names):
            names = [f"{name} {position}" for position, name in enumerate(names, 1)]
    else:
        raise InputError(f"Give a list or a mapping of candidates; got {type(models).__name__}.")
    if not listed:
        raise InputError("The list of candidates is empty.")
    return names, listed


def first_positions(models: list[Any]) -> list[int]:
    """For each model, where that very object first stands in the list."""
    first: dict[int, int] = {}
    return [first.setdefault(id(model), index) for index, model in enumerate(models)]


def predict(model: Any, name: str, X: Any, loss: Loss) -> Prediction:
    """What `loss` reads, from an estimator or a function."""
    method = _METHODS.get(loss.reads, "predict")
    function = getattr(model, method, None) if hasattr(model, "predict") else model
    if not callable(function):
        raise InputError(
            f"{name!r} has no method {method}, which the {loss.measure.name} needs.",
            "Pass an estimator that has it, or a function of X.",
        )
    try:
        values = np.asarray(function(X))
    except Exception as error:
        raise PredictorError.of(name, error) from error
    classes = getattr(model, "classes_", None) if loss.reads in _METHODS else None
    return Prediction(values, None if classes is None else np.array(list(classes)))
