"""The list of best subsets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Flags, Floats, Integers
from finalist.errors import InputError
from finalist.models.sparse.families import family_for
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.path import solve_path
from finalist.models.sparse.penalties.subset import L0, checked_sizes
from finalist.models.sparse.sample import Sample


@dataclass(frozen=True, eq=False)
class Subsets:
    """One linear model for each size. The last four fields are as in `Path`."""

    sizes: Integers
    coefs: Floats
    """Sizes × features, in the units of X and y, with a last axis for several `outputs`."""
    intercepts: Floats
    exact: Flags
    """Whether each is proved the best of its size. If not, it is the best that a search found."""
    features: Sequence[str] = field(repr=False)
    outputs: Sequence[str] | None = field(repr=False)
    groups: Sequence[str] = field(repr=False)
    kept: Flags = field(repr=False)


def fit_subsets(
    X: Any,
    y: Any,
    penalty: L0 | None = None,
    *,
    family: str = "gaussian",
    sizes: ArrayLike | None = None,
    fit_intercept: bool = True,
    standardize: bool = True,
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> Subsets:
    """Minimise  Σ wᵢ ℓ(yᵢ, offsetᵢ + b + xᵢ·β) / Σ wᵢ  +  ridge ‖β‖²/2  with at most `size` groups.

    Parameters
    ----------
    penalty
        An `L0`, which holds the groups and the ridge. By default each column is a group.
    sizes
        Whole numbers, in any order. By default, from 0 up to the penalty's `max_size`.
    X, family, standardize, offset
        As in `fit_path`. Without a ridge, `standardize` makes no difference.
    """
    penalty = L0() if penalty is None else penalty
    if not isinstance(penalty, L0):
        raise InputError(f"penalty must be an L0; got {penalty!r}.", "For others, use fit_path.")
    family = family_for(family, y)
    path, solution = solve_path(
        Sample.checked(X, y, family, sample_weight, offset),
        Objective(penalty, family, fit_intercept, standardize),
        None if sizes is None else checked_sizes(sizes),
    )
    return Subsets(
        path.alphas.astype(np.int64),
        path.coefs,
        path.intercepts,
        np.asarray(solution.exact),
        path.features,
        path.outputs,
        path.groups,
        path.kept,
    )
