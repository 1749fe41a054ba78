"""Data fits: Σ wᵢ ℓ(yᵢ, ηᵢ), a smooth convex function of the linear predictor η.

η and y are outputs × rows. Each ℓ is zero for a perfect fit.
"""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np

from finalist.arrays import Floats
from finalist.solver.compiled import interface, kernel, leaf

_LEAST_VARIANCE = 1e-12  # keeps a Newton step finite when every row is fitted with certainty
_SLIGHT = 0.01  # a bound with no logarithm is then within 1% of the divergence


class Slopes(NamedTuple):
    """The derivatives at one predictor. A row's Hessian is diag(curvature) − coupling couplingᵀ."""

    residual: Floats
    """−w ℓ′(η)."""
    curvature: Floats
    coupling: Floats
    """Has no outputs where they do not interact."""


@interface
class Datafit(Protocol):
    """A NamedTuple with these fields and methods, which Numba compiles."""

    @property
    def y(self) -> Floats: ...

    @property
    def weights(self) -> Floats: ...

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        """Return Σ w ℓ(η), and write its derivatives."""

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        """Σ w [ℓ(η) + ℓ*(u) − u η] at u = shrink · ℓ′(η), with ℓ* the convex conjugate.

        A little more will do.
        """


@kernel
def evaluate(datafit: Datafit, predictor: Floats, slopes: Slopes) -> float:
    """`datafit.evaluate` at compiled speed, for callers in Python."""
    return datafit.evaluate(predictor, slopes)


@kernel
def fenchel_gap(datafit: Datafit, predictor: Floats, shrink: float) -> float:
    """`datafit.fenchel_gap` at compiled speed, for callers in Python."""
    return 0.0 if shrink == 1 else datafit.fenchel_gap(predictor, shrink)


def empty_slopes(datafit: Datafit, dtype: type = np.float64) -> Slopes:
    residual, curvature, coupling = np.empty((3, *datafit.y.shape), dtype)
    return Slopes(residual, curvature, coupling[: None if isinstance(datafit, Multinomial) else 0])


@leaf
def hessian_product(slopes: Slopes, direction: Floats, out: Floats, scratch: Floats) -> None:
    """Write H · direction to `out`. `scratch` has a zero for each row, before and after."""
    _, curvature, coupling = slopes
    outputs, rows = direction.shape
    for output in range(outputs):
        for row in range(rows):
            out[output, row] = curvature[output, row] * direction[output, row]
    if len(coupling):
        for output in range(outputs):
            for row in range(rows):
                scratch[row] += coupling[output, row] * direction[output, row]
        for output in range(outputs):
            for row in range(rows):
                out[output, row] -= coupling[output, row] * scratch[row]
        for row in range(rows):
            scratch[row] = 0


class Gaussian(NamedTuple):
    """ℓ = ‖y − η‖² / 2."""

    y: Floats
    weights: Floats

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        total = 0.0
        for output in range(len(predictor)):
            for row in range(len(self.weights)):
                error = self.y[output, row] - predictor[output, row]
                slopes.residual[output, row] = self.weights[row] * error
                slopes.curvature[output, row] = self.weights[row]
                total += self.weights[row] * error * error
        return total / 2

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        total = 0.0
        for output in range(len(predictor)):
            for row in range(len(self.weights)):
                error = self.y[output, row] - predictor[output, row]
                total += self.weights[row] * error * error
        return (1 - shrink) ** 2 * total / 2


class Binomial(NamedTuple):
    """ℓ = log(1 + exp η) − y η, for y of 0 or 1."""

    y: Floats
    weights: Floats

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        total = 0.0
        for row in range(len(self.weights)):
            weight, sign = self.weights[row], 2 * self.y[0, row] - 1
            wrong, loss = _miss(sign * predictor[0, row])
            slopes.residual[0, row] = weight * sign * wrong
            slopes.curvature[0, row] = weight * max(wrong * (1 - wrong), _LEAST_VARIANCE)
            total += weight * loss
        return total

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        total = 0.0
        for row in range(len(self.weights)):
            margin = (2 * self.y[0, row] - 1) * predictor[0, row]
            odds = math.exp(-margin)
            if (1 - shrink) * (1 + odds) < _SLIGHT:  # bound it by the largest curvature on the way
                total += self.weights[row] * (1 - shrink) * (1 - shrink) * odds / (2 * shrink)
            else:
                wrong, loss = _miss(margin)
                total += self.weights[row] * _divergence(wrong, loss, shrink)
        return total


class Multinomial(NamedTuple):
    """ℓ = log Σ exp η − y·η, where y is one at the row's class and zero elsewhere."""

    y: Floats
    weights: Floats

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        residual, curvature, coupling = slopes
        slack = 1 + 8 * np.finfo(curvature.dtype).eps  # keeps p − p² positive
        total = 0.0
        for row in range(len(self.weights)):
            weight = self.weights[row]
            top, own = _top_and_own(self.y, predictor, row)
            mass = 0.0
            for output in range(len(predictor)):
                curvature[output, row] = math.exp(predictor[output, row] - top)
                mass += curvature[output, row]
            for output in range(len(predictor)):
                chance = curvature[output, row] / mass
                residual[output, row] = weight * (self.y[output, row] - chance)
                curvature[output, row] = weight * (slack * chance + _LEAST_VARIANCE)
                coupling[output, row] = math.sqrt(weight) * chance
            total += weight * (top - own + math.log(mass))
        return total

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        total = 0.0
        for row in range(len(self.weights)):
            top, own = _top_and_own(self.y, predictor, row)
            mass = 0.0
            for output in range(len(predictor)):
                mass += math.exp(predictor[output, row] - top)
            loss = top - own + math.log(mass)
            total += self.weights[row] * _divergence(-math.expm1(-loss), loss, shrink)
        return total


class Poisson(NamedTuple):
    """ℓ = exp η − y − y (η − log y), half the deviance."""

    y: Floats
    weights: Floats

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        total = 0.0
        for row in range(len(self.weights)):
            weight, count, rate = self.weights[row], self.y[0, row], math.exp(predictor[0, row])
            slopes.residual[0, row] = weight * (count - rate)
            slopes.curvature[0, row] = weight * max(rate, _LEAST_VARIANCE * count)
            excess = predictor[0, row] - math.log(count) if count > 0 else 0.0
            total += weight * (rate - count - count * excess)
        return total

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        """The divergence of the rate, moved towards the count, from the rate."""
        total = 0.0
        for row in range(len(self.weights)):
            rate = math.exp(predictor[0, row])
            moved = rate + (1 - shrink) * (self.y[0, row] - rate)
            entropy = moved * (math.log(moved) - predictor[0, row]) if moved > 0 else 0.0
            total += self.weights[row] * (entropy + rate - moved)
        return total


class AnyDatafit(NamedTuple):
    """Any of the above, so that a large kernel is compiled once for them all."""

    y: Floats
    weights: Floats
    kind: int

    @classmethod
    def of(cls, datafit: Datafit) -> Self:
        kinds: list[type] = [Gaussian, Binomial, Multinomial, Poisson]
        return cls(datafit.y, datafit.weights, kinds.index(type(datafit)))

    def evaluate(self, predictor: Floats, slopes: Slopes) -> float:
        y, weights, kind = self
        if kind == 0:
            return Gaussian(y, weights).evaluate(predictor, slopes)
        if kind == 1:
            return Binomial(y, weights).evaluate(predictor, slopes)
        if kind == 2:
            return Multinomial(y, weights).evaluate(predictor, slopes)
        return Poisson(y, weights).evaluate(predictor, slopes)

    def fenchel_gap(self, predictor: Floats, shrink: float) -> float:
        y, weights, kind = self
        if kind == 0:
            return Gaussian(y, weights).fenchel_gap(predictor, shrink)
        if kind == 1:
            return Binomial(y, weights).fenchel_gap(predictor, shrink)
        if kind == 2:
            return Multinomial(y, weights).fenchel_gap(predictor, shrink)
        return Poisson(y, weights).fenchel_gap(predictor, shrink)


@leaf
def _miss(margin: float) -> tuple[float, float]:
    """The chance given to the wrong class, and the loss."""
    odds = math.exp(-abs(margin))
    return (odds if margin > 0 else 1.0) / (1 + odds), max(-margin, 0.0) + math.log1p(odds)


@leaf
def _divergence(wrong: float, loss: float, shrink: float) -> float:
    """Kullback–Leibler, when the chance of each wrong class is multiplied by `shrink`."""
    shrunk = shrink * wrong
    return shrunk * math.log(shrink) + (1 - shrunk) * (math.log1p(-shrunk) + loss)


@leaf
def _top_and_own(y: Floats, predictor: Floats, row: int) -> tuple[float, float]:
    """The row's largest predictor, and that of its own class."""
    top = -np.inf
    own = 0.0
    for output in range(len(predictor)):
        top = max(top, predictor[output, row])
        own += y[output, row] * predictor[output, row]
    return top, own
