"""The path of any penalty that has a proximal operator."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.solver.problem import Problem, Solution, stepping_stones
from finalist.solver.proximal.regulariser import Regulariser
from finalist.solver.proximal.walk import Walk

_LARGEST_ALPHA_SLACK = 1e-7


@dataclass(frozen=True, eq=False)
class ProximalGradient:
    """α (Ω(β) + ridge/2 ‖β‖²) on the `penalised` features. Only a norm has gaps, or a ridge."""

    regulariser: Callable[[int], Regulariser]
    """Makes Ω for a number of outputs."""
    penalised: Integers
    free: Integers
    is_norm: bool
    ridge: float = 0.0

    def steps(self, problem: Problem) -> Floats:
        if not self.is_norm:
            raise InputError(
                "This penalty is not a norm, so it has no largest α to start a path from.",
                "Give `alphas=` to fit_path, or `alpha=` to an estimator.",
            )
        return problem.default_alphas(self._largest_alpha(problem))

    def solve(self, problem: Problem, steps: Floats, max_gap: float) -> Solution:
        if self.is_norm:
            alphas, asked = stepping_stones(self._largest_alpha(problem), steps)
        else:
            negated, places = np.unique(-np.append(steps, np.inf), return_inverse=True)
            alphas, asked = -negated, places[:-1]
        regulariser = self.regulariser(len(problem.offset))
        walk = Walk(problem, self.penalised, regulariser, max_gap, self.is_norm)
        return walk.solve(alphas, self.ridge).at(asked)

    def _largest_alpha(self, problem: Problem) -> float:
        pull = problem.null.pull.T[self.penalised]
        norm = self.regulariser(pull.shape[1])
        return norm.dual_norm(pull, np.zeros(pull.shape), 0.0, _LARGEST_ALPHA_SLACK)
