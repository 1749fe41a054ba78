"""The group lasso's penalty, which is the lasso's when every block has one feature."""

import math
from typing import NamedTuple

from finalist.arrays import Floats
from finalist.solver.compiled import leaf
from finalist.solver.vectors import add_multiple, dot

_MOST_NEWTON_STEPS = 50


class GroupNorm(NamedTuple):
    """Ω_g(β) = ω_g ‖β‖₂. With u = β/‖β‖, its gradient is ω u and its Hessian ω (I − uuᵀ)/‖β‖."""

    weights: Floats

    @property
    def spherical(self) -> bool:
        return True

    def norm(self, block: int, coefs: Floats) -> float:
        return float(self.weights[block] * _length(coefs))

    def dual_norm(self, block: int, pull: Floats) -> float:
        return float(_length(pull) / self.weights[block])

    def prox(self, block: int, alpha: float, diagonal: Floats, pull: Floats) -> None:
        threshold = alpha * self.weights[block]
        if _length(pull) <= threshold:
            pull.fill(0.0)
        elif len(pull) == 1:
            pull[0] = (pull[0] - math.copysign(threshold, pull[0])) / diagonal[0]
        else:
            radius = _radius(threshold, diagonal, pull)
            for index in range(len(pull)):
                pull[index] *= radius / (diagonal[index] * radius + threshold)

    def add_gradient(self, block: int, factor: float, coefs: Floats, out: Floats) -> None:
        add_multiple(factor * self.weights[block] / _length(coefs), coefs, out)

    def add_hessian_product(
        self, block: int, alpha: float, coefs: Floats, vector: Floats, out: Floats
    ) -> None:
        if len(coefs) > 1:
            length = _length(coefs)
            bend = alpha * self.weights[block] / length
            add_multiple(bend, vector, out)
            add_multiple(-bend * dot(coefs, vector) / length**2, coefs, out)

    def precondition(
        self, block: int, alpha: float, coefs: Floats, diagonal: Floats, vector: Floats
    ) -> None:
        """Exact, by the Sherman–Morrison formula."""
        if len(coefs) == 1:
            vector[0] /= diagonal[0]
            return
        bend = alpha * self.weights[block] / _length(coefs)
        along = 0.0
        slack = 0.0
        for index in range(len(coefs)):
            share = coefs[index] / (diagonal[index] + bend)
            along += share * vector[index]
            slack += share * coefs[index] * diagonal[index]
        for index in range(len(coefs)):
            vector[index] += coefs[index] * bend * along / slack
            vector[index] /= diagonal[index] + bend


@leaf
def _length(vector: Floats) -> float:
    return float(abs(vector[0])) if len(vector) == 1 else math.sqrt(dot(vector, vector))


@leaf
def _radius(threshold: float, diagonal: Floats, pull: Floats) -> float:
    """The t = ‖β‖ at which φ(t) = Σ (pullⱼ / (dⱼ t + threshold))² is one.

    φ^(−1/2) is concave and nearly straight, so Newton's method on it rises to the root quickly.
    """
    radius = 0.0
    for _ in range(_MOST_NEWTON_STEPS):
        value = 0.0
        slope = 0.0
        for index in range(len(pull)):
            inverse = 1 / (diagonal[index] * radius + threshold)
            term = (pull[index] * inverse) ** 2
            value += term
            slope += term * diagonal[index] * inverse
        step = value * (math.sqrt(value) - 1) / slope
        radius += step
        if step <= 1e-7 * radius:  # the error left is the square of this
            break
    return radius
