"""The families: what kind of target each takes, and the data fit that it stands for."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
    as_finite,
    as_labels,
    named_columns,
    one_per_row,
    refuse_first,
)
from finalist.errors import InputError, listing, suggestion

if TYPE_CHECKING:
    from finalist.solver.datafits import Datafit

MOST_CLASSES = 1000


class Outcome(NamedTuple):
    """A checked target."""

    y: Floats
    """For classes, each row's position among them. For several targets, rows × targets."""
    classes: Array | None = None
    outputs: list[str] | None = None
    """Where each feature has several coefficients, what they are for."""


class Prepared(NamedTuple):
    """A data fit, the offset that is left for the solver, and a shift of the intercepts."""

    datafit: "Datafit"
    offset: Floats
    shift: Floats | float = 0.0
    present: Integers | None = None
    """The outputs that it has, where some classes are missing from the rows."""


class Family(NamedTuple):
    read_target: Callable[[Any, int], Outcome]
    """From y and the number of rows."""
    prepare: Callable[[Floats, Floats, Floats, bool], Prepared]
    """From those numbers, the weights, the offset (outputs × rows) and if there is an intercept."""
    mean: Callable[[Floats], Floats]
    """From the linear predictor to the target's expected value."""
    loss: str
    """What fits are compared by, unless the user says otherwise."""


def _read_numbers(y: Any, rows: int) -> Outcome:
    return Outcome(as_finite(one_per_row(y, rows, "y"), "y"))


def _read_counts(y: Any, rows: int) -> Outcome:
    counts = _read_numbers(y, rows).y
    refuse_first(counts < 0, counts, "y", "is negative, so it is not a count.")
    return Outcome(counts)


def _read_targets(y: Any, rows: int) -> Outcome:
    columns = named_columns(y) or {
        f"y{position}": column for position, column in enumerate(np.atleast_2d(np.asarray(y).T))
    }
    values = [as_finite(one_per_row(each, rows, name), name) for name, each in columns.items()]
    if not values:
        raise InputError("y has no columns.")
    return Outcome(np.column_stack(values), outputs=list(columns))


def _read_classes(y: Any, rows: int) -> Outcome:
    labels = as_labels(one_per_row(y, rows, "y"), "y")
    classes, positions = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"The target has only one class: {listing(classes)}.")
    if len(classes) > 2 and labels.dtype.kind == "f" and (classes != np.round(classes)).any():
        raise InputError(
            f"The target is continuous, with {len(classes):,} values, so it has no classes.",
            "Fit a regression, or give the classes as text.",
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The target has {len(classes):,} classes; the limit is {MOST_CLASSES:,}.",
            "Merge its rare classes.",
        )
    return Outcome(positions.astype(float), classes, [str(each) for each in classes.tolist()])


def _read_two_classes(y: Any, rows: int) -> Outcome:
    outcome = _read_classes(y, rows)
    if outcome.outputs and len(outcome.outputs) > 2:
        raise InputError(
            f"The binomial family needs two classes. The target has {len(outcome.outputs):,} "
            f"values: {listing(outcome.outputs)}.",
            "Set `family=` to multinomial.",
        )
    return outcome._replace(outputs=None)


def _prepare_gaussian(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    from finalist.solver.datafits import Gaussian

    # Centred in two steps, so that a constant target becomes exactly zero.
    target = np.ascontiguousarray(y.T - offset)
    first = target[:, 0] * intercept
    target -= first[:, None]
    rest = target @ weights * intercept
    return Prepared(Gaussian(target - rest[:, None], weights), np.zeros_like(target), first + rest)


def _prepare_binomial(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    from finalist.solver.datafits import Binomial

    _refuse_one_class(y)
    return Prepared(Binomial(y[None], weights), offset)


def _prepare_multinomial(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    """The best intercept for a class that no row has is −∞, so that class takes no part."""
    from finalist.solver.datafits import Multinomial

    _refuse_one_class(y)
    present = np.unique(y).astype(int) if intercept else np.arange(len(offset))
    datafit = Multinomial((present[:, None] == y) * 1.0, weights)
    return Prepared(datafit, offset[present], present=present)


def _prepare_poisson(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    from finalist.solver.datafits import Poisson

    if not y.any():
        raise InputError("Every count that this fit trains on is zero.")
    top = offset.max()
    shift = (np.log(weights @ y / (weights @ np.exp(offset[0] - top))) - top) * intercept
    return Prepared(Poisson(y[None], weights), offset + shift, shift)


def _refuse_one_class(y: Floats) -> None:
    if y.min() == y.max():
        raise InputError(
            "The rows that this fit trains on have only one class.",
            "Cross-validation needs two or more distinct rows of each class, with weight.",
        )


def _logistic(predictor: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -predictor))


def _softmax(predictor: Floats) -> Floats:
    odds = np.exp(predictor - predictor.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _rate(predictor: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(predictor)


FAMILIES = {
    "gaussian": Family(_read_numbers, _prepare_gaussian, np.asarray, "squared"),
    "binomial": Family(_read_two_classes, _prepare_binomial, _logistic, "brier"),
    "multinomial": Family(_read_classes, _prepare_multinomial, _softmax, "brier"),
    "poisson": Family(_read_counts, _prepare_poisson, _rate, "poisson"),
    "multi-task": Family(_read_targets, _prepare_gaussian, np.asarray, "squared"),
}


def class_family(y: Any) -> str:
    return "binomial" if len(np.unique(as_labels(y, "y"))) <= 2 else "multinomial"


def default_family(y: Array) -> str:
    """Classes for text, or for exactly two values."""
    return class_family(y) if y.dtype.kind in "OUS" or len(np.unique(y)) == 2 else "gaussian"


def family_for(name: str, y: Any) -> str:
    """A Gaussian fit to several columns is multi-task."""
    family_named(name)
    shape = (0, len(y)) if isinstance(y, dict) else getattr(y, "shape", None) or np.asarray(y).shape
    return "multi-task" if name == "gaussian" and len(shape) == 2 and shape[1] > 1 else name


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no family named {name!r}.", suggestion(str(name), FAMILIES))
    return FAMILIES[name]


def labels_of(predictor: Floats, classes: Array) -> Array:
    """The likeliest class; the earliest on a tie."""
    return np.asarray(classes[predictor.argmax(1) if predictor.ndim > 1 else (predictor > 0) * 1])


def chances_of(predictor: Floats) -> Floats:
    """Rows × classes."""
    if predictor.ndim > 1:
        return _softmax(predictor)
    return _logistic(np.column_stack([-predictor, predictor]))
