"""The usual structures, each with the penalty that gives it."""

from collections.abc import Iterable, Sequence
from itertools import chain, combinations, combinations_with_replacement
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from finalist.arrays import as_finite, distinct_names
from finalist.errors import InputError
from finalist.models.sparse.penalties.blocks import GroupL2, LatentGroupL2
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.penalties.tree import TreeL2


class Expansion(NamedTuple):
    """An unfitted scikit-learn transformer, and the penalty for the features that it makes.

    Use it as `make_pipeline(expansion.transformer, SparseRegressor(expansion.penalty))`.
    """

    transformer: Any
    penalty: Penalty


def interactions(
    columns: int | Iterable[str], *, degree: int = 2, powers: bool = False, centre: bool = True
) -> Expansion:
    """Products of up to `degree` columns, each of which enters only after all its factors.

    Parameters
    ----------
    columns
        The names of a data frame's columns to use, or the number of an array's.
    powers
        Let a column multiply itself too.
    centre
        Subtract each column's training mean first, so that a product is no stand-in for its
        factors. Without it, the transformer learns nothing from the rows.
    """
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    names, choose = _names(columns), combinations_with_replacement if powers else combinations
    sizes = range(1, _count(degree, "degree", 1) + 1)
    terms = chain.from_iterable(choose(range(len(names)), size) for size in sizes)
    places = {term: place for place, term in enumerate(terms)}  # in PolynomialFeatures' order
    labels = distinct_names(" × ".join(names[column] for column in term) for term in places)
    parents = [
        sorted({labels[places[less]] for less in combinations(term, len(term) - 1) if less})
        for term in places
    ]
    # With weights of √size, a main effect would enter so late as to bring all its products along.
    nodes = {label: [place] for place, label in enumerate(labels)}
    penalty = TreeL2(parents, [1.0] * len(nodes), groups=nodes)
    products = PolynomialFeatures(degree, interaction_only=not powers, include_bias=False)
    transformer = make_pipeline(StandardScaler(with_std=False), products) if centre else products
    return Expansion(_on(columns, names, transformer), penalty)


def splines(
    columns: int | Iterable[str], *, knots: int | ArrayLike = 5, degree: int = 3
) -> Expansion:
    """An additive model: a spline of each column, which is kept or dropped as a whole.

    The penalty is on the spread of each spline's values, so the choice of basis does not matter.
    Beyond the outer knots, a spline is constant.

    Parameters
    ----------
    columns
        The names of a data frame's columns to use, or the number of an array's.
    knots
        How many to space evenly over each column's training range; or their places, as
        knots × columns, and then the transformer learns nothing from the rows.
    """
    from sklearn.preprocessing import SplineTransformer

    names = _names(columns)
    basis = SplineTransformer(degree=_count(degree, "degree", 1), include_bias=False)
    if np.ndim(knots) == 0:
        basis.n_knots = count = _count(knots, "knots", 2)
    else:
        basis.knots = as_finite(knots, "knots")
        count = len(basis.knots)
        if basis.knots.shape != (count, len(names)) or count < 2:
            raise InputError(
                f"knots must have two or more rows of {len(names):,} places, one for each column; "
                f"got shape {basis.knots.shape}."
            )
    features = np.arange(len(names) * (count + degree - 2)).reshape(len(names), -1)
    penalty = GroupL2(dict(zip(names, features.tolist(), strict=True)), orthonormalize=True)
    return Expansion(_on(columns, names, basis), penalty)


def runs(shape: int | Sequence[int], length: int | Sequence[int]) -> LatentGroupL2:
    """The features kept are a union of runs on a line, or of boxes on a grid.

    Parameters
    ----------
    shape
        The number of columns, or the grid that they are laid out from, row after row.
    length
        Of the shortest run; or the smallest box's, along each axis. Each is a group, named for
        the slice that it covers.
    """
    grid = [_count(size, "shape", 1) for size in np.atleast_1d(shape).tolist()]
    given = [length] * len(grid) if np.ndim(length) == 0 else np.ravel(length).tolist()
    box = [_count(size, "length", 1) for size in given]
    if len(box) != len(grid) or np.greater(box, grid).any():
        raise InputError(f"A run of length {length!r} does not fit in the shape {shape!r}.")
    windows = sliding_window_view(np.arange(np.prod(grid)).reshape(grid), tuple(box))
    groups = {}
    for corner in np.ndindex(windows.shape[: len(grid)]):
        name = ", ".join(f"{start}:{start + size}" for start, size in zip(corner, box, strict=True))
        groups[name] = windows[corner].ravel().tolist()
    return LatentGroupL2(groups)


def _names(columns: Any) -> list[str]:
    if isinstance(columns, Integral):
        return [f"x{position}" for position in range(_count(columns, "columns", 1))]
    names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(
            f"columns must be a count or a list of names; got {type(columns).__name__}.",
            "Pass X.shape[1] for an array, or X.columns for a data frame with named columns.",
        )
    return distinct_names(names)


def _on(columns: Any, names: list[str], transformer: Any) -> Any:
    """Named columns are picked by name, so that no group can take another column's."""
    from sklearn.compose import ColumnTransformer

    if isinstance(columns, Integral):
        return transformer
    return ColumnTransformer([("expand", transformer, names)], verbose_feature_names_out=False)


def _count(value: Any, name: str, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value!r}.")
    return int(value)
