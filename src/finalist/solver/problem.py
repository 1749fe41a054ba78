"""The smooth part of a fit, and what any method of penalising it must offer."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.datafits import Datafit, Slopes, empty_slopes
from finalist.solver.design import Design, dense_columns
from finalist.solver.free import FreeSpace, settle

_POINTS = 100
_WIDEST_STEP = 0.75  # between neighbours on a path; wider ones get stepping stones
_ROUNDING = 1e-14


class NullModel(NamedTuple):
    """The best model with no penalised feature."""

    predictor: Floats
    objective: float
    pull: Floats
    """The negative gradient, as outputs × features."""
    slopes: Slopes


class Solution(NamedTuple):
    """A list of models on the design's columns."""

    features: Integers
    """Those that any of them uses."""
    coefs: Floats
    """Points × `features` × outputs."""
    intercepts: Floats
    """Points × outputs."""
    shortfalls: Floats
    """How far each point is from done, in the terms of `max_gap`."""
    certified: bool = True
    """Whether the shortfalls are duality gaps, as shares of the null model's objective."""
    kept: Flags | None = None
    """Points × groups, where the coefficients alone do not show which groups are in use."""
    exact: Flags | None = None
    """For a search among subsets, whether each point is proved the best."""
    unbounded: Flags | None = None
    """Whether each point stands in for one with infinite coefficients."""

    def at(self, points: Integers) -> "Solution":
        by_point: dict[str, Any] = {
            name: values[points]
            for name, values in self._asdict().items()
            if isinstance(values, np.ndarray) and name != "features"
        }
        return self._replace(**by_point)


@dataclass(frozen=True, eq=False)
class Problem:
    """datafit(offset + b + Xβ), with predictors as outputs × rows.

    There is a b when the design is centred. The `free` features bear no penalty.
    """

    design: Design
    datafit: Datafit
    offset: Floats
    free: Integers = field(default_factory=lambda: np.empty(0, np.int64))

    @cached_property
    def free_space(self) -> FreeSpace:
        weights = self.design.weights
        ones = np.ones((int(self.design.centred), len(weights)))
        return FreeSpace.spanned_by(
            np.vstack([ones, dense_columns(self.design, self.free)]), weights
        )

    def settle(self, predictor: Floats, slopes: Slopes, precision: float = _ROUNDING) -> float:
        """Fit the intercept and free features in place; return the loss, and write its slopes."""
        return settle(
            self.datafit, self.free_space.basis, predictor, slopes, max(precision, _ROUNDING)
        )

    @cached_property
    def null(self) -> NullModel:
        predictor, slopes = self.offset.copy(), empty_slopes(self.datafit)
        objective = self.settle(predictor, slopes)
        size = (np.abs(self.datafit.y) @ self.datafit.weights).sum()
        if np.abs(slopes.residual).sum() <= 10 * _ROUNDING * size:  # nothing is left to explain
            objective = 0.0
            slopes.residual.fill(0.0)
        return NullModel(predictor, objective, self.design.correlate(slopes.residual), slopes)

    def default_alphas(self, largest: float, depth: float | None = None) -> Floats:
        """From the least α that keeps no feature down to 1% of it; to 0.01% on tall data."""
        depth = depth or (1e-4 if self.design.height > 1 else 1e-2)
        return (largest or 1.0) * np.geomspace(1, depth, _POINTS)

    def levels(self, predictor: Floats) -> Floats:
        """All that `solution` needs of a settled predictor, as outputs × free vectors."""
        return ((predictor - self.offset) * self.design.weights) @ self.free_space.basis.T

    def solution(
        self, features: Integers, coefs: Floats, levels: Floats, shortfalls: Floats
    ) -> Solution:
        """Complete the penalised `coefs` with the intercepts and free features of each point."""
        design, basis = self.design, self.free_space.basis
        if len(self.free) or (design.centred and design.sparse):
            overlaps = design.correlate(basis * design.weights)[:, features]
            levels = levels - (overlaps @ coefs).swapaxes(1, 2)
        return self.completed(features, coefs, levels, shortfalls)

    def completed(
        self, features: Integers, coefs: Floats, along_basis: Floats, shortfalls: Floats
    ) -> Solution:
        """As `solution`, given the coefficients of the free space's own vectors."""
        free_coefs = (along_basis @ self.free_space.recipe).swapaxes(1, 2)
        first = int(self.design.centred)
        if len(self.free):
            features = np.concatenate([features, self.free])
            coefs = np.concatenate([coefs, free_coefs[:, first:]], axis=1)
        return Solution(features, coefs, free_coefs[:, :first].sum(axis=1), shortfalls)


class Method(Protocol):
    """A penalty on numbered features, and the way to solve for it."""

    @property
    def free(self) -> Integers:
        """The features that it leaves unpenalised."""

    def steps(self, problem: Problem) -> Floats:
        """The default list, simplest first: values of α, say. The first gives the null model."""

    def solve(self, problem: Problem, steps: Floats, max_gap: float) -> Solution:
        """One point for each of `steps`, which may come in any order."""


def stepping_stones(largest: float, alphas: Floats) -> tuple[Floats, Integers]:
    """A gentle descent from `largest` through all smaller `alphas`, and where each is in it."""
    inside = alphas < largest
    stops = [largest]
    for alpha in np.unique(alphas[inside])[::-1].tolist():
        while alpha < _WIDEST_STEP * stops[-1]:
            stops.append(_WIDEST_STEP * stops[-1])
        stops.append(alpha)
    descent = np.unique(stops)[::-1]
    return descent, np.where(inside, np.searchsorted(-descent, -alphas), 0)
