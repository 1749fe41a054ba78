"""The families: what kind of target each takes, and the data fit that it stands for."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import Array, Floats, as_finite, as_labels
from finalist.errors import InputError, listing, suggestion

if TYPE_CHECKING:
    from finalist.solver.datafits import Datafit


class Prepared(NamedTuple):
    """A data fit, the offset that is left for the solver, and a shift of the intercept."""

    datafit: "Datafit"
    offset: Floats
    shift: float


class Family(NamedTuple):
    read_target: Callable[[Any], tuple[Floats, Array | None]]
    """From y to numbers, and the classes if it has any."""
    prepare: Callable[[Floats, Floats, Floats, bool], Prepared]
    """From those numbers, the weights, the offset and whether there is an intercept."""
    mean: Callable[[Floats], Floats]
    """From the linear predictor to the target's expected value."""
    loss: str
    """What fits are compared by, unless the user says otherwise."""


def _read_numbers(y: Any) -> tuple[Floats, None]:
    return as_finite(y, "y"), None


def _read_classes(y: Any) -> tuple[Floats, Array]:
    classes, positions = np.unique(as_labels(y, "y"), return_inverse=True)
    if len(classes) != 2:
        found = "only one class" if len(classes) == 1 else f"{len(classes):,} values"
        raise InputError(
            f"Only binary classification is supported. The target has {found}: {listing(classes)}."
        )
    return positions.astype(float), classes


def _prepare_gaussian(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    from finalist.solver.datafits import Gaussian

    # Centred in two steps, so that a constant target becomes exactly zero.
    target = y - offset
    first = float(target[0]) * intercept
    target -= first
    rest = float(weights @ target) * intercept
    return Prepared(Gaussian(target - rest, weights), np.zeros(len(y)), first + rest)


def _prepare_binomial(y: Floats, weights: Floats, offset: Floats, intercept: bool) -> Prepared:
    from finalist.solver.datafits import Binomial

    if y.min() == y.max():
        raise InputError(
            "The rows that this fit trains on have only one class.",
            "Cross-validation needs two or more distinct rows of each class, with weight.",
        )
    return Prepared(Binomial(2 * y - 1, weights), offset, 0.0)


def _logistic(predictor: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -predictor))


FAMILIES = {
    "gaussian": Family(_read_numbers, _prepare_gaussian, np.asarray, "squared"),
    "binomial": Family(_read_classes, _prepare_binomial, _logistic, "brier"),
}


def default_family(y: Array) -> str:
    """Binomial for text, or for exactly two values."""
    return "binomial" if y.dtype.kind in "OUS" or len(np.unique(y)) == 2 else "gaussian"


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no family named {name!r}.", suggestion(str(name), FAMILIES))
    return FAMILIES[name]
