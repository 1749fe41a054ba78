"""The regularisation path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Flags, Floats
from finalist.errors import InputError
from finalist.models.sparse.cautions import point_out_infinities
from finalist.models.sparse.families import family_for
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.penalty import Penalty, checked_alphas
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.streaming import fitter_for

if TYPE_CHECKING:
    from finalist.solver.problem import Solution


@dataclass(frozen=True, eq=False)
class Path:
    """One linear model for each α, in the units of X and y."""

    alphas: Floats
    coefs: Floats
    """Alphas × features, with a last axis for `outputs` if there are several."""
    intercepts: Floats
    gaps: Floats | None
    """Each objective is at most this much above its minimum, as a share of the null model's.
    None where the penalty allows no such bound."""
    features: Sequence[str] = field(repr=False)
    """The names of X's columns; a text column gives one "column=level" for each level."""
    outputs: Sequence[str] | None = field(repr=False)
    """The classes of a multinomial fit, or the targets of a multi-task one."""
    groups: Sequence[str] = field(repr=False)
    kept: Flags = field(repr=False)
    """Alphas × `groups`: whether each is in use."""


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
    """Minimise  Σ wᵢ ℓ(yᵢ, offsetᵢ + b + xᵢ·β) / Σ wᵢ  +  α Ω(β)  at each α.

    Parameters
    ----------
    X
        An array, a SciPy sparse matrix, a data frame or a mapping of columns. A text column
        becomes one group.
    penalty
        Ω, such as `L1()` or `GroupL2(groups)`.
    family
        For "gaussian", ℓ is half the squared error; if y has several columns the fit is
        "multi-task", and ℓ is the sum of theirs. Otherwise ℓ is the negative log-likelihood:
        "binomial" gives the log-odds of the later of two classes, "multinomial" a score for each
        class, and "poisson" the logarithm of the mean.
    alphas
        Positive values, in any order. By default 100, evenly spaced in the logarithm, from the
        least α that keeps no feature down to 1% of it (0.01% with more rows than features).
    max_gap
        The largest duality gap allowed, as a share of the null model's objective. A point that
        misses it raises a ConvergenceWarning.
    standardize
        Penalise the coefficients of columns scaled to a weighted variance of one (without an
        intercept, a mean square of one). The coefficients returned are for X as it came.
    offset
        One for each row, or rows × outputs. For counts, the logarithm of the exposure.
    """
    family = family_for(family, y)
    objective = Objective(penalty, family, fit_intercept, standardize, max_gap)
    if penalty.scale.name != "alpha":
        raise InputError("The path of this penalty has sizes, not alphas.", "Use fit_subsets.")
    sample = Sample.checked(X, y, family, sample_weight, offset)
    return solve_path(sample, objective, None if alphas is None else checked_alphas(alphas))[0]


def solve_path(
    sample: Sample, objective: Objective, steps: Floats | None
) -> tuple[Path, "Solution"]:
    """On all rows, at these steps or the penalty's own."""
    rows = np.flatnonzero(sample.row_weights)
    fitter = fitter_for(sample, objective, objective.penalty.grouping(sample.X.names), rows)
    posed = fitter.on(rows)
    steps = posed.default_steps if steps is None else steps.copy()
    solution = posed.solve(steps)
    point_out_infinities(fitter, rows, posed, solution, steps)
    coefs = np.zeros((len(steps), fitter.width, solution.coefs.shape[2]))
    coefs[:, solution.features] = solution.coefs
    path = Path(
        steps,
        coefs if sample.outputs else coefs[..., 0],
        solution.intercepts if sample.outputs else solution.intercepts[:, 0],
        solution.shortfalls if solution.certified else None,
        fitter.encoding.features,
        sample.outputs,
        fitter.grouping.names,
        fitter.kept(solution),
    )
    return path, solution
