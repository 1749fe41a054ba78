"""The regularisation path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Floats
from finalist.models.sparse.fitter import Fitter, Objective, checked_alphas
from finalist.models.sparse.penalties import Penalty
from finalist.models.sparse.sample import Sample


@dataclass(frozen=True, eq=False)
class Path:
    """One linear model for each α, in the units of X and y."""

    alphas: Floats
    coefs: Floats
    """Alphas × features."""
    intercepts: Floats
    gaps: Floats
    """Each objective is at most this much above its minimum, as a share of the null model's."""
    features: Sequence[str] = field(repr=False)
    """The names of X's columns; a text column gives one "column=level" for each level."""


def fit_path(
    X: Any,
    y: Any,
    penalty: Penalty,
    *,
    family: str = "gaussian",
    alphas: ArrayLike | None = None,
    max_gap: float = 1e-4,
    fit_intercept: bool = True,
    standardize: bool = True,
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> Path:
    """Minimise  Σ wᵢ ℓ(yᵢ, offsetᵢ + b + xᵢ·β) / Σ wᵢ  +  α Σ ω_g ‖β_g‖₂  at each α.

    Parameters
    ----------
    X
        An array, a data frame or a mapping of columns. A text column becomes one group.
    penalty
        `L1()` or `GroupL2(groups)`.
    family
        "gaussian": ℓ is half the squared error. "binomial": ℓ is the negative log-likelihood,
        and the model gives the log-odds of the later of y's two classes.
    alphas
        Positive values, in any order. By default 100, evenly spaced in the logarithm, from the
        least α that keeps no feature down to 1% of it (0.01% with more rows than features).
    max_gap
        The largest duality gap allowed, as a share of the null model's objective. A point that
        misses it raises a ConvergenceWarning.
    standardize
        Penalise the coefficients of columns scaled to a weighted variance of one (without an
        intercept, a mean square of one). The coefficients returned are for X as it came.
    """
    objective = Objective(penalty, family, fit_intercept, standardize, max_gap)
    sample = Sample.checked(X, y, family, sample_weight, offset)
    rows = np.flatnonzero(sample.row_weights)
    fitter = Fitter(sample, objective, penalty.grouping(sample.X.names), rows)
    posed = fitter.on(rows)
    grid = posed.default_alphas() if alphas is None else checked_alphas(alphas).copy()
    solution = posed.solve(grid)
    coefs = np.zeros((len(grid), fitter.matrix.shape[1]))
    coefs[:, solution.features] = solution.coefs
    return Path(grid, coefs, solution.intercepts, solution.gaps, fitter.encoding.features)
