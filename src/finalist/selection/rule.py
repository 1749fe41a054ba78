"""The rule: the first candidate within a tolerance of the best."""

from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Flags, Floats, Integers, as_numbers
from finalist.bounds.arguments import checked_tolerance
from finalist.errors import InputError
from finalist.risk.exact import exact_risks
from finalist.risk.table import LossTable

Tolerance: TypeAlias = float | Literal["1se"]

_EPSILON = float(np.finfo(float).eps)
ROUNDING = 4 * _EPSILON
"""How far past a positive tolerance still counts as inside, relative to the numbers compared."""


def erm(risks: ArrayLike, tolerance: float = 0.0) -> int:
    """The zero-based index of the first finite risk within `tolerance` of the least.

    If every risk is +∞, it is the first. With no tolerance the comparison is exact; with one,
    the boundary counts as inside to within rounding.

    >>> erm([0.8, 0.7]), erm([0.8, 0.7], tolerance=0.1)
    (1, 0)
    """
    if np.ndim(risks) != 1 or np.size(risks) == 0:
        raise InputError(f"risks must be a list of one or more numbers; got {np.shape(risks)}.")
    values = as_numbers(risks, "risks")
    for index in np.flatnonzero(~(values > -np.inf)):
        raise InputError(f"The risk of candidate {index} (from 0) is {values[index]}.")
    return int(first_within(values, checked_tolerance(tolerance)))


def checked_rule(tolerance: object) -> Tolerance:
    return (
        "1se" if isinstance(tolerance, str) and tolerance == "1se" else checked_tolerance(tolerance)
    )


def first_within(risks: Floats, tolerance: float | Floats) -> Integers:
    """The rule along the last axis. A tolerance may be given for each candidate."""
    least = risks.min(axis=-1, keepdims=True)
    with np.errstate(invalid="ignore", over="ignore"):
        slack = np.where(tolerance > 0, ROUNDING * np.maximum(np.abs(risks), np.abs(least)), 0.0)
        inside = np.isfinite(risks) & (risks - least - tolerance <= slack)
    return np.asarray(inside.argmax(axis=-1))


class Ranking(NamedTuple):
    """The risks of some of a table's columns, and positions among those."""

    risks: Floats
    pick: int
    best: int


def rank(table: LossTable, columns: Integers, tolerance: float | Floats) -> Ranking:
    """Apply the rule to a table. Risks that rounding could reorder are summed again exactly."""
    risks = _rough_risks(table, columns)
    doubtful = np.flatnonzero(_in_doubt(table, columns, risks, tolerance))
    exact: list[Fraction | float] = list(risks)
    for position, risk in zip(doubtful, exact_risks(table, columns[doubtful]), strict=True):
        exact[position], risks[position] = risk, float(risk)
    best = min(doubtful.tolist(), key=exact.__getitem__)
    if not np.any(tolerance):
        return Ranking(risks, best, best)
    return Ranking(risks, int(first_within(risks, tolerance)), best)


def _rough_risks(table: LossTable, columns: Integers) -> Floats:
    weights = table.sampling.row_weights
    return table.sums[columns] / (table.rows if weights is None else weights.sum())


def _in_doubt(
    table: LossTable, columns: Integers, risks: Floats, tolerance: float | Floats
) -> Flags:
    """Candidates that may be the best or on the boundary, or whose sum was not finite."""
    known = np.isfinite(risks)
    error = (2 * table.rows + 16) * _EPSILON * table.magnitudes[columns] + np.finfo(float).tiny
    if not known.any() or np.isfinite(error[~known]).any():  # a sum of finite losses overflowed
        return np.ones(len(risks), bool)
    with np.errstate(over="ignore", invalid="ignore"):
        low, high = risks - error, risks + error
        least_low, least_high = low[known].min(), high[known].min()
        on_boundary = (low <= least_high + tolerance) & (high >= least_low + tolerance)
    return np.asarray(~known | (low <= least_high) | on_boundary)
