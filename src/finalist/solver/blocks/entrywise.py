"""A group norm with a kink at zero for each entry: the sparse-group lasso, and sign limits."""

import math
from typing import NamedTuple

from finalist.arrays import Floats
from finalist.solver.blocks.group_norm import GroupNorm
from finalist.solver.compiled import leaf

_MOST_NEWTON_STEPS = 100


class Entrywise(NamedTuple):
    """The penalty of `groups`, plus α · l1 · ‖β‖₁. If `positive`, β ≥ 0."""

    groups: GroupNorm
    l1: float
    positive: bool

    @property
    def spherical(self) -> bool:
        return False

    @property
    def convex(self) -> bool:
        return self.groups.convex

    def value(self, block: int, alpha: float, coefs: Floats) -> float:
        return self.groups.value(block, alpha, coefs) + alpha * self.l1 * _absolute_sum(coefs)

    def norm(self, block: int, coefs: Floats) -> float:
        return self.groups.norm(block, coefs) + self.l1 * _absolute_sum(coefs)

    def dual_norm(self, block: int, pull: Floats) -> float:
        """The root of ‖soft threshold of pull at t · l1‖ − t ω, by Newton's method from below."""
        weight = self.groups.weights[block]
        root = 0.0
        for index in range(len(pull)):
            root = max(root, _reach(self, pull[index]) / (self.l1 + weight))
        for _ in range(_MOST_NEWTON_STEPS):
            total = 0.0
            squares = 0.0
            for index in range(len(pull)):
                excess = max(_reach(self, pull[index]) - root * self.l1, 0.0)
                total += excess
                squares += excess * excess
            length = math.sqrt(squares)
            step = (length - root * weight) / (weight + self.l1 * total / length)
            if not step > 1e-15 * root:
                break
            root += step
        return root

    def smooth_rate(self, block: int, alpha: float, coefs: Floats) -> float:
        return self.groups.smooth_rate(block, alpha, coefs)

    def prox(self, block: int, alpha: float, coefs: Floats, diagonal: Floats, pull: Floats) -> None:
        for index in range(len(pull)):
            excess = _reach(self, pull[index]) - alpha * self.l1
            pull[index] = math.copysign(excess, pull[index]) if excess > 0 else 0.0
        self.groups.prox(block, alpha, coefs, diagonal, pull)

    def subtract_gradient(self, block: int, alpha: float, coefs: Floats, out: Floats) -> None:
        self.groups.subtract_gradient(block, alpha, coefs, out)
        for index in range(len(coefs)):
            out[index] -= math.copysign(alpha * self.l1, coefs[index])

    def add_hessian_product(
        self, block: int, alpha: float, coefs: Floats, vector: Floats, out: Floats
    ) -> None:
        self.groups.add_hessian_product(block, alpha, coefs, vector, out)

    def precondition(
        self, block: int, alpha: float, coefs: Floats, diagonal: Floats, vector: Floats
    ) -> None:
        for index in range(len(coefs)):
            if coefs[index] == 0:
                vector[index] = 0.0
        self.groups.precondition(block, alpha, coefs, diagonal, vector)

    def crossing_rate(self, coefs: Floats, step: Floats) -> float:
        rate = 0.0
        for index in range(len(coefs)):
            if coefs[index] != 0:
                rate = max(rate, -step[index] / coefs[index])
        return rate

    def clip(self, before: Floats, after: Floats) -> None:
        for index in range(len(before)):
            if before[index] * after[index] <= 0:
                after[index] = 0.0


@leaf
def _reach(penalty: Entrywise, pull: float) -> float:
    """How hard an entry is pulled in a direction that it may take."""
    return pull if penalty.positive else abs(pull)


@leaf
def _absolute_sum(vector: Floats) -> float:
    total = 0.0
    for index in range(len(vector)):
        total += abs(vector[index])
    return total
