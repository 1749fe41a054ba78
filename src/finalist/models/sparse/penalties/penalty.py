"""What every penalty offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers, as_finite
from finalist.errors import InputError
from finalist.models.sparse.penalties.grouping import Grouping

if TYPE_CHECKING:
    from finalist.solver.problem import Method


class FeatureGroups(NamedTuple):
    """A Grouping, once text columns have become indicators.

    Group g holds `features[starts[g] : starts[g + 1]]`.
    """

    names: Sequence[str]
    features: Integers
    starts: Integers
    sizes: Floats
    """How many features each has, bar levels that these rows lack; at least one."""
    given_weights: Floats
    """NaN where the user gave none."""

    @property
    def weights(self) -> Floats:
        """By default, the square root of each group's size."""
        return np.where(np.isnan(self.given_weights), np.sqrt(self.sizes), self.given_weights)


class Scale(NamedTuple):
    """What tells the points of a path apart."""

    name: str
    empty: float
    """The step that keeps no penalised feature, on any rows."""
    checked: Callable[[Any], Floats]


def checked_alphas(alphas: Any) -> Floats:
    values = as_finite(np.atleast_1d(alphas), "alpha")
    if values.ndim != 1 or len(values) == 0 or values.min() <= 0:
        raise InputError(
            f"alpha must be above zero; got {alphas!r}.",
            "For an unpenalised fit, use least squares or logistic regression.",
        )
    return values


class Penalty(ABC):
    """Ours are frozen dataclasses of plain values, so that they can be saved."""

    scale: ClassVar[Scale] = Scale("alpha", math.inf, checked_alphas)
    convex: ClassVar[bool] = True
    """If not, a point may depend on those before it on the path."""
    ridge: float = 0.0
    orthonormalize: bool = False
    """A penalty that offers either of these as a setting makes it a field."""

    @abstractmethod
    def grouping(self, columns: Sequence[str]) -> Grouping:
        """The groups that results speak of. Columns in none are left out of the model."""

    @abstractmethod
    def method(self, groups: FeatureGroups) -> "Method":
        """How to solve for it. Only this may load the solver."""


def checked_number(value: Any, name: str, least: float, most: float = math.inf) -> float:
    """A finite setting from `least` to `most`, as the float that kernels are compiled for."""
    if not isinstance(value, Real) or not least <= float(value) <= most or math.isinf(value):
        allowed = f"at least {least:g}" if math.isinf(most) else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a number, {allowed}; got {value!r}.")
    return float(value)


def refuse_signed_free(positive: bool, free: Integers) -> None:
    if positive and len(free):
        raise InputError(
            "An unpenalised feature is free to be negative.",
            "Give its group a small weight, or allow negative coefficients.",
        )
