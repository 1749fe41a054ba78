"""A penalty that a user wrote in Python, whose answers are checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.solver.proximal.regulariser import Unconfined, least_level

_ROUNDING = 1e-14
_MISMATCH = 1e-7


@dataclass(frozen=True, eq=False)
class Supplied:
    """A `Regulariser` of some `features`. The user sees all `count`, the rest of them zero."""

    name: str
    their_value: Callable[[Floats], Any]
    their_prox: Callable[[Floats, float], Any]
    count: int
    features: Integers

    def value(self, coefs: Floats) -> float:
        return float(self.their_value(self._padded(coefs)))

    def prox(self, point: Floats, level: float, tolerance: float = 0.0) -> Floats:
        padded = self._padded(point)
        answer = np.asarray(self.their_prox(padded, level), float)
        if answer.shape != padded.shape or not np.isfinite(answer).all():
            found = "NaN or infinity" if answer.shape == padded.shape else f"shape {answer.shape}"
            raise InputError(
                f"{self.name}.prox gave {found}, for coefficients of shape {padded.shape}.",
                "It must return finite values in the same shape, even where all are zero.",
            )
        coefs = answer.reshape(self.count, -1)[self.features]
        if np.count_nonzero(coefs) < np.count_nonzero(answer):
            raise Unconfined
        return coefs

    def dual_norm(self, pull: Floats, near: Floats, floor: float, slack: float) -> float:
        return least_level(self._remainder, self.value, pull, floor, slack)

    def restricted(self, features: Integers) -> "Supplied":
        return replace(self, features=self.features[features])

    def _padded(self, coefs: Floats) -> Floats:
        padded = np.zeros((self.count, coefs.shape[1]))
        padded[self.features] = coefs
        return padded if coefs.shape[1] > 1 else padded[:, 0]

    def _remainder(self, pull: Floats, level: float) -> Floats:
        """A gap is only as true as the claim to be a norm, for which (z − β)·β = level · Ω(β)."""
        rest = self.prox(pull, level)
        length, size = np.linalg.norm(rest), np.linalg.norm(pull)
        if length <= _ROUNDING * size:
            return np.zeros_like(rest)
        value = self.value(rest)
        error = abs(np.vdot(pull - rest, rest) - level * value)
        if not (value > 0 and error <= size * (_MISMATCH * length + _ROUNDING * size)):
            raise InputError(
                f"{self.name} is not a norm, or its value and its prox disagree.",
                "Mend them, or subclass ProximalPenalty in place of ProximalNorm.",
            )
        return rest
