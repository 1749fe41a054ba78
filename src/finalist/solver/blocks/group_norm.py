"""Penalties on the length of each block: the lasso, the group lasso, MCP and SCAD."""

import math
from typing import NamedTuple

from finalist.arrays import Floats
from finalist.solver.compiled import leaf
from finalist.solver.vectors import add_multiple, clear, dot

_MOST_NEWTON_STEPS = 50


class GroupNorm(NamedTuple):
    """ρ(‖β‖₂) + α ridge ‖β‖² / 2, where Ω(β) = ω ‖β‖₂.

    With λ = α ω, the slope of ρ is λ up to a length of λ · `knee`, and then falls evenly to zero
    over λ · `fall`. With u = β/‖β‖, the gradient is ρ′ u and the Hessian ρ′ (I − uuᵀ)/‖β‖.
    """

    weights: Floats
    ridge: float = 0.0
    knee: float = math.inf
    fall: float = 1.0

    @property
    def spherical(self) -> bool:
        return True

    @property
    def convex(self) -> bool:
        return self.knee == math.inf

    def value(self, block: int, alpha: float, coefs: Floats) -> float:
        strength, length = alpha * self.weights[block], _length(coefs)
        value = strength * length
        if length > strength * self.knee:
            beyond = length - strength * self.knee
            falling = min(beyond, strength * self.fall)
            value -= falling * falling / (2 * self.fall) + strength * (beyond - falling)
        return float(value + alpha * self.ridge * length * length / 2)

    def norm(self, block: int, coefs: Floats) -> float:
        return float(self.weights[block] * _length(coefs))

    def dual_norm(self, block: int, pull: Floats) -> float:
        return float(_length(pull) / self.weights[block])

    def smooth_rate(self, block: int, alpha: float, coefs: Floats) -> float:
        strength, length = alpha * self.weights[block], _length(coefs)
        return float(alpha * self.ridge + (_slope(self, strength, length) - strength) / length)

    def prox(self, block: int, alpha: float, coefs: Floats, diagonal: Floats, pull: Floats) -> None:
        threshold, ridge = alpha * self.weights[block], alpha * self.ridge
        if self.knee < math.inf:
            threshold = _slope(self, threshold, _length(coefs))
        if _length(pull) <= threshold:
            clear(pull)
        elif len(pull) == 1:
            pull[0] = (pull[0] - math.copysign(threshold, pull[0])) / (diagonal[0] + ridge)
        else:
            bend = threshold / _radius(threshold, diagonal, ridge, pull) if threshold > 0 else 0.0
            for index in range(len(pull)):
                pull[index] /= diagonal[index] + ridge + bend

    def subtract_gradient(self, block: int, alpha: float, coefs: Floats, out: Floats) -> None:
        add_multiple(-_bend(self, block, alpha, coefs) - alpha * self.ridge, coefs, out)

    def add_hessian_product(
        self, block: int, alpha: float, coefs: Floats, vector: Floats, out: Floats
    ) -> None:
        if len(coefs) == 1:
            out[0] += alpha * self.ridge * vector[0]
            return
        bend = _bend(self, block, alpha, coefs)
        along = bend * dot(coefs, vector) / dot(coefs, coefs)
        for index in range(len(coefs)):
            out[index] += (bend + alpha * self.ridge) * vector[index] - along * coefs[index]

    def precondition(
        self, block: int, alpha: float, coefs: Floats, diagonal: Floats, vector: Floats
    ) -> None:
        """Exact, by the Sherman–Morrison formula."""
        ridge = alpha * self.ridge
        if len(coefs) == 1:
            vector[0] /= diagonal[0] + ridge
            return
        bend = _bend(self, block, alpha, coefs)
        along = 0.0
        slack = 0.0
        for index in range(len(coefs)):
            share = coefs[index] / (diagonal[index] + ridge + bend)
            along += share * vector[index]
            slack += share * coefs[index] * (diagonal[index] + ridge)
        for index in range(len(coefs)):
            vector[index] += coefs[index] * bend * along / slack
            vector[index] /= diagonal[index] + ridge + bend

    def crossing_rate(self, coefs: Floats, step: Floats) -> float:
        return -dot(coefs, step) / dot(coefs, coefs)

    def clip(self, before: Floats, after: Floats) -> None:
        if dot(before, after) <= 0:
            clear(after)


@leaf
def _length(vector: Floats) -> float:
    return float(abs(vector[0])) if len(vector) == 1 else math.sqrt(dot(vector, vector))


@leaf
def _slope(penalty: GroupNorm, strength: float, length: float) -> float:
    """ρ′."""
    if length > strength * penalty.knee:
        return max(strength - (length - strength * penalty.knee) / penalty.fall, 0.0)
    return strength


@leaf
def _bend(penalty: GroupNorm, block: int, alpha: float, coefs: Floats) -> float:
    """ρ′/‖β‖."""
    length = _length(coefs)
    return _slope(penalty, alpha * penalty.weights[block], length) / length


@leaf
def _radius(threshold: float, diagonal: Floats, ridge: float, pull: Floats) -> float:
    """The t = ‖β‖ at which φ(t) = Σ (pullⱼ / (dⱼ t + threshold))² is one.

    φ^(−1/2) is concave and nearly straight, so Newton's method on it rises to the root quickly.
    """
    radius = 0.0
    for _ in range(_MOST_NEWTON_STEPS):
        value = 0.0
        slope = 0.0
        for index in range(len(pull)):
            inverse = 1 / ((diagonal[index] + ridge) * radius + threshold)
            term = pull[index] * inverse * pull[index] * inverse
            value += term
            slope += term * (diagonal[index] + ridge) * inverse
        step = value * (math.sqrt(value) - 1) / slope
        radius += step
        if step <= 1e-7 * radius:  # the error left is the square of this
            break
    return max(radius, 0.0)
