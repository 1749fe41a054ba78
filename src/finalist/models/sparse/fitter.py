"""Hand a sample's rows to the solver, and turn its answer back into the user's units."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers, as_finite
from finalist.errors import ConvergenceWarning, InputError
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import family_named
from finalist.models.sparse.penalties import Grouping, Penalty
from finalist.models.sparse.sample import Sample

if TYPE_CHECKING:
    from finalist.solver.path import Solution
    from finalist.solver.problem import Problem

_POINTS = 100
_TIGHTEST_GAP = 1e-14


@dataclass(frozen=True)
class Objective:
    """What is minimised, and how closely."""

    penalty: Penalty
    family: str = "gaussian"
    fit_intercept: bool = True
    standardize: bool = True
    max_gap: float = 1e-4

    def __post_init__(self) -> None:
        if not isinstance(self.penalty, Penalty):
            raise InputError(f"penalty must be L1() or GroupL2(groups); got {self.penalty!r}.")
        if not isinstance(self.max_gap, Real) or not _TIGHTEST_GAP <= self.max_gap < 1:
            raise InputError(
                f"max_gap must be at least {_TIGHTEST_GAP:g} and below 1; got {self.max_gap!r}."
            )
        family_named(self.family)


class Fitter:
    """A sample as a matrix of features in blocks. The encoding is learnt from `rows`."""

    def __init__(
        self, sample: Sample, objective: Objective, grouping: Grouping, rows: Integers
    ) -> None:
        self.sample, self.objective = sample, objective
        self.grouping = grouping
        self.encoding = Encoding.learn(sample.X, self.grouping.columns, rows)
        self.matrix = self.encoding.matrix(sample.X, warn=False)
        firsts = self.encoding.starts[self.grouping.columns]
        widths = np.diff(self.encoding.starts)[self.grouping.columns]
        edges = np.append(0, np.cumsum(widths))
        self.features = np.repeat(firsts - edges[:-1], widths) + np.arange(edges[-1])
        self.starts = edges[self.grouping.starts]
        self._is_level = np.repeat(widths > 1, widths)

    def on(self, rows: Integers) -> "Posed":
        """The problem on these rows alone: no other row has a say in the scaling or encoding."""
        from finalist.solver.design import Design
        from finalist.solver.group_norm import GroupNorm
        from finalist.solver.penalty import Blocks
        from finalist.solver.problem import Problem

        sample, objective = self.sample, self.objective
        weights = np.bincount(rows, minlength=len(sample.y)) * sample.row_weights
        if not weights.any():
            raise InputError("Every row that this fit trains on has a weight of zero.")
        centred, scaled = bool(objective.fit_intercept), bool(objective.standardize)
        design = Design.of(self.matrix, weights, centred=centred, scaled=scaled)
        for feature in np.flatnonzero(~np.isfinite(design.spreads))[:1].tolist():
            name = self.encoding.features[feature]
            as_finite(self.matrix[:, feature], name)
            raise InputError(f"The values of {name!r} are too large to square.", "Rescale them.")
        prepared = family_named(objective.family).prepare(
            sample.y[design.rows], design.weights, sample.row_offsets[design.rows], centred
        )
        absent = (design.spreads == 0) & (design.centres == 0)
        penalty = GroupNorm(self._weights(self._is_level & absent[self.features]))
        blocks = Blocks(self.features, self.starts)
        return Posed(self, Problem(design, *prepared[:2], penalty, blocks), prepared.shift)

    def _weights(self, absent_levels: np.ndarray) -> Floats:
        sizes = np.add.reduceat(~absent_levels, self.starts[:-1], dtype=float)
        given = self.grouping.weights
        default = np.sqrt(np.maximum(sizes, 1))
        return default if given is None else np.where(np.isnan(given), default, given)


class Posed(NamedTuple):
    """A problem that is ready to solve."""

    fitter: Fitter
    problem: "Problem"
    shift: float

    def default_alphas(self) -> Floats:
        """From the least α that keeps no feature down to 1% of it; to 0.01% on tall data."""
        tall = len(self.problem.design.rows) > len(self.fitter.features)
        return (self._null_alpha() or 1.0) * np.geomspace(1, 1e-4 if tall else 1e-2, _POINTS)

    def _null_alpha(self) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            null = self.problem.null
        if not np.isfinite([null.objective, null.alpha]).all():
            raise InputError("The target's values are too large to square.", "Rescale them.")
        return null.alpha

    def solve(self, alphas: Floats, where: str = "") -> "Solution":
        """In the user's units. `where` tells a warning which fit this is."""
        from finalist.solver.path import Solution, solve_path

        self._null_alpha()
        design, max_gap = self.problem.design, self.fitter.objective.max_gap
        features, coefs, intercepts, gaps = solve_path(self.problem, alphas, max_gap)
        if missed := np.count_nonzero(~(gaps <= max_gap)):
            warnings.warn(
                f"The solver stalled{where} at {missed} of {len(alphas)} values of alpha. The "
                f"worst gap is {gaps.max():.2g}, against max_gap={max_gap:g}. Raise max_gap or "
                "alpha, or standardize the columns.",
                ConvergenceWarning,
                stacklevel=3,
            )
        coefs *= design.factors[features]
        intercepts += self.shift - coefs @ design.centres[features]
        return Solution(features, coefs, intercepts, gaps)


def checked_alphas(alphas: Any) -> Floats:
    values = as_finite(np.atleast_1d(alphas), "alpha")
    if values.ndim != 1 or len(values) == 0 or values.min() <= 0:
        raise InputError(
            f"alpha must be above zero; got {alphas!r}.",
            "For an unpenalised fit, use least squares or logistic regression.",
        )
    return values
