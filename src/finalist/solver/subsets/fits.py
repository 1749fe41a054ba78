"""What the searches need from a family: a fit on a support, and the prices of moves from it."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.problem import Problem
from finalist.solver.subsets.moves import Move
from finalist.solver.subsets.shortlist import Shortlist

Support: TypeAlias = tuple[int, ...]
"""Positions on the shortlist, ascending. The first is 0, the group that is in every model."""


class Fit(NamedTuple):
    support: Support
    columns: Integers
    """The support's columns on the shortlist."""
    coefs: Floats
    """Outputs × `columns`, for a predictor that adds to the null model's."""
    objective: float
    shortfall: float = 0.0
    """How much further Newton's method hoped to lower the objective, if it had to stop."""
    unbounded: bool = False
    """Whether the objective goes on falling as the coefficients grow without limit."""

    @property
    def size(self) -> int:
        return len(self.support) - 1


class Fitting(Protocol):
    problem: Problem
    shortlist: Shortlist
    margin: float
    """Objectives that differ by no more than this are equal."""

    def fit(self, support: Support, near: Fit | None) -> Fit:
        """The best coefficients on this support. The search for them may start from `near`."""

    def residuals(self, fits: list[Fit]) -> Floats:
        """The loss's negative gradient in the predictor, as fits × outputs × rows."""

    def best_moves(self, fit: Fit) -> tuple[Move, ...]:
        """As `moves.best_moves`, on a quadratic that touches the objective at the fit."""


def side_by_side(fits: list[Fit]) -> tuple[Integers, Floats]:
    """The columns that any fit uses, and the coefficients as fits × outputs × those columns."""
    columns = np.unique(np.concatenate([fit.columns for fit in fits]))
    coefs = np.zeros((len(fits), len(fits[0].coefs), len(columns)))
    for fit, own in zip(fits, coefs, strict=True):
        own[:, columns.searchsorted(fit.columns)] = fit.coefs
    return columns, coefs
