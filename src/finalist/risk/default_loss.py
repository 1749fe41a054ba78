"""Which loss predictions get when none is named: one only where that is safe."""

import numpy as np

from finalist.arrays import Array, refuse_first
from finalist.errors import InputError, listing
from finalist.risk.losses import LOSSES, Loss
from finalist.risk.target import Prediction, Target

_MOST_SPARSE_CLASSES = 20
_CHOOSE = f"Choose `loss=` from {', '.join(LOSSES)}."


def default_loss(target: Target, candidates: dict[str, Prediction]) -> Loss:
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


def refuse_foreign_labels(target: Target, candidates: dict[str, Prediction]) -> None:
    """Whole-number scores, or labels coded another way, would pass for a very bad classifier."""
    if target.is_text or target.binary_classes is None:
        return
    for name, (values, _) in candidates.items():
        if values.ndim != 1 or values.dtype.kind not in "iuf":
            continue
        first, second = target.binary_classes.tolist()
        if not ((values == first) | (values == second)).all() and not _are_labels(target, values):
            problem = f"is not one of the target's labels, {listing(target.binary_classes)}."
            remedy = "Give `threshold=` to turn numbers into labels, or choose another `loss=`."
            refuse_first(~np.isin(values, target.binary_classes), values, name, problem, remedy)
