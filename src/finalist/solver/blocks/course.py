"""What a walk down a path shares with the follower that solves its points."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import Rows
from finalist.solver.blocks.penalty import BlockPenalty, Blocks
from finalist.solver.blocks.pool import Pool
from finalist.solver.blocks.quadratic import Quadratic
from finalist.solver.datafits import AnyDatafit, empty_slopes
from finalist.solver.problem import Problem


class Task(NamedTuple):
    """What stays the same along a path."""

    datafit: AnyDatafit
    offset: Floats
    penalty: BlockPenalty
    max_gap: float
    """In the objective's own units."""
    precision: float
    """How nearly the residual must be orthogonal to the free space, for a gap to hold."""
    carry: float
    """How much of the path's last step a new point starts with."""


class Trail(NamedTuple):
    """A value or a row for each point of the path."""

    alphas: Floats
    coefs: Floats
    gaps: Floats
    largest_pulls: Floats


class Course(NamedTuple):
    """Coefficients are changes from the null model, which is the trail's first point."""

    task: Task
    pool: Pool
    trail: Trail
    pulls: Floats
    """Each block's latest dual norm."""
    model: Quadratic
    predictor: Floats
    dtype: type

    @classmethod
    def of(
        cls,
        problem: Problem,
        penalty: BlockPenalty,
        blocks: Blocks,
        alphas: Floats,
        max_gap: float,
        dtype: type,
    ) -> Self:
        null, (outputs, rows) = problem.null, problem.offset.shape
        task = Task(
            AnyDatafit.of(problem.datafit),
            null.predictor,
            penalty,
            0.95 * max_gap * null.objective,  # leaves room for rounding
            max(1e-3 * max_gap, 2 * float(np.finfo(dtype).eps), 1e-14),
            float(penalty.convex),
        )
        pool, points = Pool(problem, blocks, dtype), len(alphas)
        trail = Trail(alphas.copy(), np.zeros((points, pool.capacity)), *np.zeros((2, points)))
        vectors: Floats = np.zeros((3, outputs, rows), dtype)
        slopes = empty_slopes(problem.datafit, dtype)
        row_model = Rows(slopes, vectors[0], *np.zeros((2, rows), dtype))
        model = Quadratic(0.0, np.empty(0), row_model, vectors[1:], np.empty((6, pool.capacity)))
        pulls = np.zeros(pool.free + 1)
        return cls(task, pool, trail, pulls, model, np.empty((outputs, rows)), dtype)


class Follower(Protocol):
    """A way to solve the points of a course."""

    def __init__(self, course: Course) -> None: ...

    def follow(
        self, points: range, shortlist: Integers, tail: Integers, residuals: Floats, again: bool
    ) -> int:
        """Solve these points, or if the shortlist runs out, the first few; return how many.

        `again` is for one point that has been solved before. If `residuals` has room, it gets
        those of each point.
        """
