"""A problem that is ready to solve, and the way back to the user's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import ConvergenceWarning, InputError, warn
from finalist.models.sparse.objective import Objective

if TYPE_CHECKING:
    from finalist.solver.design import Scaling
    from finalist.solver.problem import Method, Problem, Solution

_SEPARATED = 1e-9


@dataclass(frozen=True, eq=False)
class Posed:
    objective: Objective
    problem: "Problem"
    method: "Method"
    scaling: "Scaling"
    shift: Floats | float
    """What the intercepts lack."""
    outputs: int
    present: Integers | None = None
    """The outputs that the problem has, where some classes are missing from its rows."""

    def __post_init__(self) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            null = self.problem.null
        if not np.isfinite(null.objective) or not np.isfinite(null.pull.sum()):
            raise InputError("The target's or offset's values are too large.", "Rescale them.")
        classes = self.objective.family in ("binomial", "multinomial")
        if classes and len(self.problem.free) and null.objective < _SEPARATED:
            raise InputError(
                "The unpenalised columns separate the classes, so their coefficients are infinite.",
                "Give their groups a weight above zero.",
            )

    @cached_property
    def default_steps(self) -> Floats:
        """The penalty's own list of α or sizes."""
        return self.method.steps(self.problem)

    def solve(self, steps: Floats, where: str = "") -> "Solution":
        """In the user's units. `where` tells a warning which fit this is."""
        solution = self.method.solve(self.problem, steps, self.objective.max_gap)
        self._report_misses(solution, where)
        centres, _, factors = self.scaling
        coefs: Floats = solution.coefs * factors[solution.features, None]
        intercepts: Floats = solution.intercepts + self.shift - centres[solution.features] @ coefs
        if self.present is not None:
            # Where no penalty settles it, only the differences between classes matter.
            intercepts -= intercepts.mean(axis=1, keepdims=True)
            free = np.isin(solution.features, self.problem.free)
            coefs[:, free] -= coefs[:, free].mean(axis=2, keepdims=True)
            coefs, intercepts = self._widened(coefs, 0.0), self._widened(intercepts, -np.inf)
        return solution._replace(coefs=coefs, intercepts=intercepts)

    def _widened(self, values: Floats, absent: float) -> Floats:
        wide = np.full((*values.shape[:-1], self.outputs), absent)
        wide[..., self.present] = values
        return wide

    def _report_misses(self, solution: "Solution", where: str) -> None:
        shortfalls, max_gap = solution.shortfalls, self.objective.max_gap
        if missed := np.count_nonzero(~(shortfalls <= max_gap)):
            measure = "gap" if solution.certified else "distance from a stationary point"
            remedy = "add a small `ridge=`."
            if not self.objective.standardize:  # as with kernels, which have no such setting
                remedy = "standardize, if you turned that off."
            message = (
                f"The solver stalled{where} at {missed} of {len(shortfalls)} values of "
                f"{self.objective.penalty.scale.name}. The worst {measure} is "
                f"{shortfalls.max():.2g}, against max_gap={max_gap:g}. "
                f"Raise `max_gap=`, or {remedy}"
            )
            warn(ConvergenceWarning(message), stacklevel=4)
