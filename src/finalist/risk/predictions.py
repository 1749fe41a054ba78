"""From a set of predictions to their losses, with the loss chosen only where that is safe."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from finalist.arrays import Array, as_labels, distinct_names, named_columns, refuse_first
from finalist.errors import InputError, listing, point_out
from finalist.risk.losses import LOSSES, Loss, LossLike, as_loss
from finalist.risk.measure import Measure
from finalist.risk.target import Prediction, Target

_MOST_SPARSE_CLASSES = 20
_CHOOSE = f"Choose `loss=` from {', '.join(LOSSES)}."


def default_names(count: int) -> list[str]:
    return [f"candidate {position}" for position in range(1, count + 1)]


def prediction_losses(
    y: Any, predictions: Any, loss: LossLike | None, threshold: float | None, positive: Any
) -> tuple[dict[str, Array], Measure]:
    """Each candidate's losses, and what they measure."""
    target = Target.checked(y, positive)
    _point_out_other_row_orders(y, predictions)
    candidates = _join_class_columns(_columns(predictions), target)
    if threshold is not None:
        candidates = {n: target.thresholded(p, threshold, n) for n, p in candidates.items()}
    chosen = _default_loss(target, candidates) if loss is None else as_loss(loss)
    if chosen.reads == "labels":
        _refuse_foreign_labels(target, candidates)
    return {n: target.losses(chosen, p, n) for n, p in candidates.items()}, chosen.measure


def _point_out_other_row_orders(y: Any, predictions: Any) -> None:
    columns = predictions.values() if isinstance(predictions, Mapping) else [predictions]
    indexes = [each.index for each in (y, *columns) if hasattr(each, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        point_out("The pandas indexes differ, but rows are matched by position. Check their order.")


def _columns(predictions: Any) -> dict[str, Array]:
    columns = named_columns(predictions)
    if columns is None:
        array = np.asarray(predictions)
        if array.ndim not in (2, 3):
            raise InputError(
                "predictions must be a mapping, a data frame, or an array of rows × candidates "
                f"(× classes); got shape {array.shape}."
            )
        columns = dict(zip(default_names(array.shape[1]), array.swapaxes(0, 1), strict=True))
    if not columns:
        raise InputError("There are no predictions.")
    return {name: as_labels(values, name) for name, values in columns.items()}


def _join_class_columns(columns: dict[str, Array], target: Target) -> dict[str, Prediction]:
    """Make one candidate of the columns "model:class". A name such as "llama:7b" stays whole."""
    classes_of: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, values in columns.items():
        model, _, suffix = name.rpartition(":")
        label = target.class_named(suffix.strip())
        if model and label is not None and values.ndim == 1 and values.dtype.kind in "biuf":
            classes_of[model][name] = label
    names, candidates = [], []
    for name, values in columns.items():
        model = name.rpartition(":")[0]
        classes = classes_of.get(model, {})
        if name not in classes or not _are_class_columns(classes, columns, target):
            names.append(name)
            candidates.append(Prediction(values))
        elif name == next(iter(classes)):
            names.append(model)
            candidates.append(_class_probabilities(classes, columns, target))
    return dict(zip(distinct_names(names), candidates, strict=True))


def _are_class_columns(classes: dict[str, Any], columns: dict[str, Array], target: Target) -> bool:
    """Tell "net:1" and "net:2" as classes from the same names as checkpoints."""
    if not np.isin(list(classes.values()), target.classes).any():
        return False
    values = np.array([columns[name] for name in classes])
    if ((values >= 0) & (values <= 1)).mean() < 0.9:
        return False
    whole = (values == np.round(values)).all()
    return bool(target.is_text or not whole or (values.sum(axis=0) == 1).all())


def _class_probabilities(
    classes: dict[str, Any], columns: dict[str, Array], target: Target
) -> Prediction:
    names = sorted(classes, key=classes.__getitem__)
    values = np.column_stack([columns[name] for name in names])
    labels = np.array([classes[name] for name in names])
    if len(names) == 1 and target.binary_classes is not None:
        later = labels[0] == target.binary_classes[1]
        return Prediction(values[:, 0], target.binary_classes[:: 1 if later else -1])
    return Prediction(values, labels)


def _default_loss(target: Target, candidates: dict[str, Prediction]) -> Loss:
    if not _has_classes(target):
        raise InputError("The target looks like a quantity, so no loss is assumed.", _CHOOSE)
    others = {name: p.values for name, p in candidates.items() if not _are_labels(target, p.values)}
    if not others:
        return LOSSES["zero-one"]
    if all(_are_probabilities(target, p.values) for p in candidates.values()):
        return LOSSES["brier"]
    for name, values in others.items():
        if not _are_probabilities(target, values):
            remedy = f"{_CHOOSE} For two classes, `threshold=` turns numbers into labels."
            problem = "is neither a label nor a probability, so no loss is assumed."
            odd = ~np.isin(values, target.classes)
            if target.binary_classes is not None and values.dtype.kind == "f":
                odd &= (values < 0) | (values > 1)
            refuse_first(odd, values, name, problem, remedy)
    raise InputError(f"{listing(others)} give probabilities, and others labels.", _CHOOSE)


def _has_classes(target: Target) -> bool:
    """Text, two values, or whole numbers that are few or repeat like class codes."""
    classes = target.classes
    if target.is_text or target.binary_classes is not None:
        return True
    if target.values.dtype.kind not in "biuf" or (classes != np.round(classes)).any():
        return False
    coded = classes[0] in (0, 1) and classes[-1] < 1.1 * len(classes)
    return len(classes) <= _MOST_SPARSE_CLASSES or bool(coded)


def _are_labels(target: Target, values: Array) -> bool:
    if values.ndim != 1 or not target.could_be_labels(values).all():
        return False
    if target.is_text:
        return True
    if target.binary_classes is not None:  # a score from 1 to 10 is whole, but no label
        return bool(np.isin(values, target.binary_classes).mean() >= 0.9)
    return bool(np.isin(values, target.classes).mean() >= 0.5)


def _are_probabilities(target: Target, values: Array) -> bool:
    if values.ndim == 2:
        return True
    if target.binary_classes is None or values.dtype.kind not in "biuf":
        return False
    return bool(((values >= 0) & (values <= 1)).all())


def _refuse_foreign_labels(target: Target, candidates: dict[str, Prediction]) -> None:
    """Whole-number scores, or labels coded another way, would pass for a very bad classifier."""
    if target.is_text or target.binary_classes is None:
        return
    for name, (values, _) in candidates.items():
        if values.ndim == 1 and values.dtype.kind in "iuf" and not _are_labels(target, values):
            problem = f"is not one of the target's labels, {listing(target.binary_classes)}."
            remedy = "Give `threshold=` to turn numbers into labels, or choose another `loss=`."
            refuse_first(~np.isin(values, target.binary_classes), values, name, problem, remedy)
