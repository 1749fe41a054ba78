"""A sum of Euclidean norms over groups that may overlap."""

from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.proximal.balancing import balanced_level
from finalist.solver.proximal.forest import (
    Forest,
    absorb,
    feature_sums,
    group_sums,
    norm_of,
    shrink_trees,
)
from finalist.solver.proximal.regulariser import least_level

_MOST_SWEEPS = 2000
_WORK_PER_CALL = 3e7  # members swept before Python gets a chance to see Ctrl-C
_ROUNDING = 1e-15


class NestedNorm:
    """Ω(β) = Σ ω_g ‖β_g‖₂, and infinite where β < 0 if `positive`. A `Regulariser`.

    The forest's members are cells of a features × `outputs` array, and it holds every cell.
    """

    def __init__(self, forest: Forest, outputs: int, positive: bool) -> None:
        self.forest, self.outputs, self.positive = forest, outputs, positive
        self.cells = forest.width
        self.disjoint = len(forest.members) == self.cells
        """If so, one sweep from no shares is exact."""
        self.sweeps = int(np.clip(_WORK_PER_CALL // (len(forest.members) + 1), 2, _MOST_SWEEPS))
        self.shares = np.zeros(len(forest.members))
        """Where trees overlap, each call starts from the last one's shares, for a level of one."""
        self.scratch = np.empty(self.cells + 2 * len(forest.parents))

    @classmethod
    def of(cls, forest: Forest, outputs: int, *, positive: bool) -> Self:
        """From a forest of features: a group holds all the outputs of each of its own."""
        cells = np.arange(forest.width * outputs + 1)
        return cls(forest.expanded(cells, cells[::outputs]), outputs, positive)

    def value(self, coefs: Floats) -> float:
        return norm_of(self.forest, coefs.ravel())

    def prox(self, point: Floats, level: float, tolerance: float) -> Floats:
        if self.disjoint:
            return self._exact_prox(point, level)
        point = self._allowed(point)
        tolerance = max(tolerance, _ROUNDING * float(np.linalg.norm(point)))
        self.shares *= level
        rest = absorb(self.forest, level, point.ravel(), self.shares, self.sweeps, tolerance)
        self.shares /= level
        if self.positive:
            rest[(rest < 0) | (point.ravel() == 0)] = 0
        # Block descent may only approach zero, so drop the groups that it cannot tell from zero.
        vanished = group_sums(self.forest, rest**2) <= tolerance**2
        rest[feature_sums(self.forest, vanished * self.forest.weights, self.cells) > 0] = 0
        return rest.reshape(point.shape)

    def dual_norm(self, pull: Floats, near: Floats, floor: float, slack: float) -> float:
        pull = self._allowed(pull)
        if self.disjoint:
            return least_level(self._exact_prox, self.value, pull, floor, slack)
        return balanced_level(self.forest, pull.ravel(), near.ravel(), floor, slack)

    def restricted(self, features: Integers) -> "NestedNorm":
        cells = features[:, None] * self.outputs + np.arange(self.outputs)
        forest, slots = self.forest.restricted(cells.ravel())
        smaller = NestedNorm(forest, self.outputs, self.positive)
        smaller.shares = self.shares[slots]
        return smaller

    def _allowed(self, point: Floats) -> Floats:
        """The norm ignores signs, so to keep β ≥ 0 it is enough to clip what pulls on it."""
        return np.maximum(point, 0) if self.positive else point

    def _exact_prox(self, point: Floats, level: float) -> Floats:
        coefs = point.copy()
        shrink_trees(self.forest, level, self.positive, coefs.ravel(), self.scratch)
        return coefs
