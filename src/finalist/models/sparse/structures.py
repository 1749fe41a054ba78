"""The usual structures, each with the penalty that gives it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from finalist.models.sparse.expansions.products import Products
from finalist.models.sparse.expansions.splines import Splines
from finalist.models.sparse.expansions.terms import Recipe, checked_columns, spans_of
from finalist.models.sparse.penalties.blocks import GroupL2
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.penalties.runs import Runs
from finalist.models.sparse.penalties.tree import TreeL2


class Expansion(NamedTuple):
    """An unfitted scikit-learn transformer, and the penalty for the features that it makes.

    Give the pair to an estimator in place of a penalty, as in `SparseRegressor(expansion)`; or use
    `make_pipeline(expansion.transformer, SparseRegressor(expansion.penalty))`.
    """

    transformer: Any
    penalty: Penalty


def expansion_of(recipe: Recipe, penalty: Penalty) -> Expansion:
    from finalist.models.sparse.expansions.transformer import Expander

    return Expansion(Expander(recipe), penalty)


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
        In a product, take each number less its column's training mean, so that the product is no
        stand-in for its factors. Without it, the transformer learns nothing from the rows.
    """
    recipe = Products(checked_columns(columns), degree, powers, centre)
    nodes = {term: [place] for place, term in enumerate(recipe.terms)}
    return expansion_of(recipe, TreeL2(recipe.parents, [1.0] * len(nodes), groups=nodes))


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
        How many to put at even quantiles of each column's distinct training values, short of any
        far outliers; or their places, as knots × columns, and then nothing is learnt from the rows.
    """
    recipe = Splines(checked_columns(columns), np.asarray(knots).tolist(), degree)
    spans = spans_of(recipe.terms, [recipe.width] * len(recipe.terms))
    return expansion_of(recipe, GroupL2(spans, orthonormalize=True))


def runs(
    shape: int | Sequence[int] | None,
    length: int | Sequence[int],
    *,
    unpenalised: Sequence[str] = (),
) -> Runs:
    """The features kept are a union of runs on a line, or of boxes on a grid.

    Parameters
    ----------
    shape
        The grid that the columns are laid out from, row after row. For a line, their number, or
        None.
    length
        Of the shortest run; or the smallest box's, along each axis. Each is a group, named for its
        first and last columns.
    unpenalised
        The names of columns that stand apart from the line or grid, and are in every model.
    """
    return Runs(shape, length, unpenalised=unpenalised)
