"""The path of a penalty on blocks."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.solver.blocks.course import Course, Follower
from finalist.solver.blocks.group_norm import GroupNorm
from finalist.solver.blocks.penalty import BlockPenalty, Blocks, dual_norms
from finalist.solver.blocks.pivoting import Pivoter
from finalist.solver.blocks.sweeper import Sweeper
from finalist.solver.blocks.walk import Walk
from finalist.solver.problem import Problem, Solution, stepping_stones

if TYPE_CHECKING:
    from finalist.solver.design.whitened import WhitenedDesign

_TIGHTEST_SINGLE_GAP = 1e-5
_TINY_CELLS, _TINY_GAP = 2000, 1e-14


@dataclass(frozen=True, eq=False)
class BlockDescent:
    penalty: BlockPenalty
    blocks: Blocks
    free: Integers
    orthonormalize: bool = False
    """If so, the penalty is a GroupNorm, in which a weight of NaN stands for the default."""
    block_of_group: Integers | None = None
    """For latent groups: each one's block; −1 if it is unpenalised, −2 if it has nothing left."""
    depth: float | None = None
    """Where the default path ends, as a share of its start."""

    def steps(self, problem: Problem) -> Floats:
        if self.orthonormalize:
            plain, whitened, _ = self._whitened(problem)
            return plain.steps(whitened)
        depth = self.depth
        if not self.penalty.convex:  # it soon leaves groups alone, and they would fit every row
            depth = 1e-3 if problem.design.height > 2 else 5e-2
        return problem.default_alphas(self._largest_alpha(problem), depth)

    def solve(self, problem: Problem, steps: Floats, max_gap: float) -> Solution:
        if self.orthonormalize:
            plain, whitened, design = self._whitened(problem)
            solution = plain.solve(whitened, steps, max_gap)
            features, coefs = design.unmixed(solution.features, solution.coefs)
            return solution._replace(features=features, coefs=coefs)
        alphas, asked = stepping_stones(self._largest_alpha(problem), steps)
        tiny = len(problem.design.weights) * len(problem.design.lengths) < _TINY_CELLS
        if tiny and self.penalty.convex and np.count_nonzero(asked) == 1:
            max_gap = _TINY_GAP  # one model of a textbook's size costs nothing to solve fully
        attempts: list[tuple[type[Follower], type]] = [
            (Sweeper, dtype) for dtype in ([np.float64] if tiny else _precisions(problem, max_gap))
        ]
        if Pivoter.suits(problem, self.penalty, self.blocks):
            attempts = [*((Pivoter, dtype) for _, dtype in attempts), attempts[-1]]
        for follower, dtype in attempts:
            for aim in max_gap, max_gap / 2:  # a near miss needs only more room for rounding
                course = Course.of(problem, self.penalty, self.blocks, alphas, aim, dtype)
                walk = Walk(problem, self.blocks, course, follower)
                solution = walk.solve()
                worst = solution.shortfalls.max()
                if not max_gap < worst < 1.4 * max_gap:
                    break
            if worst <= max_gap:
                break
        if self.block_of_group is not None:
            kept = np.hstack([walk.kept(), np.tile([False, True], (len(alphas), 1))])
            solution = solution._replace(kept=kept[:, self.block_of_group])
        return solution.at(asked)

    def _whitened(self, problem: Problem) -> tuple["BlockDescent", Problem, "WhitenedDesign"]:
        """A default weight counts a group's independent columns, so that its coding has no say."""
        if problem.design.sparse:
            raise InputError(
                "Orthonormalising would make a sparse X dense.", "Drop `orthonormalize=`."
            )
        from finalist.solver.design.whitened import WhitenedDesign

        design, (features, starts) = WhitenedDesign(problem.design, *self.blocks), self.blocks
        ranks = np.add.reduceat(design.lengths[features], starts[:-1])
        norm = cast(GroupNorm, self.penalty)
        weights = np.where(np.isnan(norm.weights), np.sqrt(np.maximum(ranks, 1)), norm.weights)
        plain = replace(self, penalty=norm._replace(weights=weights), orthonormalize=False)
        return plain, replace(problem, design=design), design

    def _largest_alpha(self, problem: Problem) -> float:
        return float(dual_norms(self.penalty, self.blocks, problem.null.pull[None]).max(initial=0))


def _precisions(problem: Problem, max_gap: float) -> list[type]:
    """Single precision halves the memory that each sweep reads, so try it where it may do."""
    sizes = np.append(problem.design.lengths, np.sqrt(problem.null.objective))
    moderate = (np.abs(np.log10(sizes[sizes > 0])) < 6).all()
    return (
        [np.float32, np.float64] if max_gap >= _TIGHTEST_SINGLE_GAP and moderate else [np.float64]
    )
