"""A spline of each column: an additive model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from finalist.arrays import Floats, as_finite
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError
from finalist.models.sparse.expansions.terms import Basis, Recipe

_OUTLIERS = 4  # at most, at each end
_MARGIN = 0.1  # of the range of the other rows


@dataclass(frozen=True)
class Splines(Recipe):
    """`splines` documents the fields. What is learnt is each column's knots and degree."""

    knots: int | Sequence[Sequence[float]] = 5
    degree: int = 3
    equal_widths: bool = False
    """Give every column the full basis, even one with too few values to need it."""

    kind = "splines"

    def __post_init__(self) -> None:
        checked_count(self.degree, "degree")
        if np.ndim(self.knots) == 0:
            checked_count(self.knots, "knots", 2)
            return
        places, columns = as_finite(self.knots, "knots"), len(self.names)
        if places.shape[1:] != (columns,) or len(places) < 2 or np.diff(places.T).min() <= 0:
            raise InputError(
                f"knots must have two or more rows of {columns:,} places, one for each column, "
                f"that rise from row to row; got shape {places.shape}."
            )

    @property
    def terms(self) -> list[str]:
        return self.names

    @property
    def width(self) -> int:
        """The number of features in a full basis."""
        count = len(self.knots) if isinstance(self.knots, Sequence) else self.knots
        return int(count + self.degree - 2)

    def learn(self, numbers: Mapping[str, Floats], weights: Floats) -> dict[str, Any]:
        return {name: self._spline(name, values) for name, values in numbers.items()}

    def _spline(self, name: str, values: Floats) -> dict[str, Any]:
        if isinstance(self.knots, Sequence):
            column = self.names.index(name)
            return {"knots": [row[column] for row in self.knots], "degree": int(self.degree)}
        distinct = np.unique(values)
        if len(distinct) > self.width + 1:
            distinct = np.unique(_without_outliers(values))
        if len(distinct) == 1:  # any second knot will do, since the features are zero at the first
            distinct = np.append(distinct, distinct + 1 + np.abs(distinct))
        if len(distinct) <= self.width + 1 and not self.equal_widths:
            return {"knots": distinct.tolist(), "degree": 1}  # which fits any function of them
        knots = np.quantile(distinct, np.linspace(0, 1, int(self.knots)))
        return {"knots": knots.tolist(), "degree": int(self.degree)}

    def feature_names(self, basis: Basis) -> Iterator[list[str]]:
        for name in self.names:
            if spline := basis.learnt.get(name):
                width = len(spline["knots"]) + spline["degree"] - 2
                yield [f"{name} (spline {number + 1})" for number in range(width)]
            else:
                yield basis.encoding.features_of(name)

    def feature_values(self, basis: Basis, columns: Mapping[str, Floats]) -> Iterator[Floats]:
        for name in self.names:
            spline = basis.learnt.get(name)
            yield b_splines(columns[name][:, 0], **spline) if spline else columns[name]


def _without_outliers(values: Floats) -> Floats:
    """Far values, drawn in to just beyond the rest.

    A knot at a lone outlier leaves a fold that lacks it to extend a cubic across the gap. That one
    row's loss then makes cross-validation refuse the column.
    """
    if len(values) <= 4 * _OUTLIERS:
        return values
    low, high = np.sort(values)[[_OUTLIERS, -1 - _OUTLIERS]]
    margin = _MARGIN * (high - low)
    return np.asarray(np.clip(values, low - margin, high + margin)) if margin else values


def b_splines(values: Any, knots: Sequence[float], degree: int) -> Floats:
    """Rows × the B-splines, constant beyond the outer knots.

    The first is left out, as with the others it would add up to the intercept. So every curve is
    zero at the lowest knot.
    """
    from scipy.interpolate import BSpline

    inside, padded = np.clip(values, knots[0], knots[-1]), np.pad(knots, degree, "edge")
    return np.asarray(BSpline.design_matrix(inside, padded, degree).toarray()[:, 1:])
