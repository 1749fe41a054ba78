"""Data fits: Σ wᵢ ℓ(yᵢ, ηᵢ), a smooth convex function of the linear predictor η."""

import math
from typing import NamedTuple, Protocol

from finalist.arrays import Floats
from finalist.solver.compiled import interface, kernel, leaf

_LEAST_VARIANCE = 1e-12  # keeps a Newton step finite when every row is fitted with certainty


@interface
class Datafit(Protocol):
    """A NamedTuple with these methods, which Numba compiles."""

    def loss(self, predictor: Floats) -> float:
        """Σ w ℓ(η)."""

    def differentiate(self, predictor: Floats, residual: Floats, curvature: Floats) -> None:
        """Write −w ℓ′(η) to `residual` and w ℓ″(η) to `curvature`."""

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        """Σ w [ℓ(η) + ℓ*(u) − u η] at u = shrink · ℓ′(η), with ℓ* the convex conjugate."""


@kernel
def loss_of(datafit: Datafit, predictor: Floats) -> float:
    """`datafit.loss` at compiled speed, for callers in Python."""
    return datafit.loss(predictor)


class Gaussian(NamedTuple):
    """ℓ = (y − η)² / 2."""

    y: Floats
    weights: Floats

    def loss(self, predictor: Floats) -> float:
        total = 0.0
        for row in range(len(predictor)):
            total += self.weights[row] * (self.y[row] - predictor[row]) ** 2
        return total / 2

    def differentiate(self, predictor: Floats, residual: Floats, curvature: Floats) -> None:
        for row in range(len(predictor)):
            residual[row] = self.weights[row] * (self.y[row] - predictor[row])
            curvature[row] = self.weights[row]

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        return (1 - shrink) ** 2 * self.loss(predictor)


class Binomial(NamedTuple):
    """ℓ = log(1 + exp η) − y η, for y of 0 or 1. `sign` is 2y − 1."""

    sign: Floats
    weights: Floats

    def loss(self, predictor: Floats) -> float:
        total = 0.0
        for row in range(len(predictor)):
            total += self.weights[row] * _softplus(-self.sign[row] * predictor[row])
        return total

    def differentiate(self, predictor: Floats, residual: Floats, curvature: Floats) -> None:
        for row in range(len(predictor)):
            wrong = 1 / (1 + math.exp(self.sign[row] * predictor[row]))
            residual[row] = self.weights[row] * self.sign[row] * wrong
            curvature[row] = self.weights[row] * max(wrong * (1 - wrong), _LEAST_VARIANCE)

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        """The Kullback–Leibler divergence of shrink · P(wrong class) from P(wrong class)."""
        if shrink == 1:
            return 0.0
        log_shrink = math.log(shrink)
        total = 0.0
        for row in range(len(predictor)):
            log_right = -_softplus(-self.sign[row] * predictor[row])
            shrunk = -shrink * math.expm1(log_right)
            divergence = shrunk * log_shrink + (1 - shrunk) * (math.log1p(-shrunk) - log_right)
            total += self.weights[row] * divergence
        return total


@leaf
def _softplus(value: float) -> float:
    return max(value, 0.0) + math.log1p(math.exp(-abs(value)))
