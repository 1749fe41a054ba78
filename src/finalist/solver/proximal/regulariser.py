"""What proximal gradient needs of a penalty Ω, and a norm's dual from its proximal operator."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from finalist.arrays import Floats, Integers


class Unconfined(Exception):
    """A restricted penalty's proximal operator needs features beyond its own."""


class Regulariser(Protocol):
    """Every array is features × outputs."""

    def value(self, coefs: Floats) -> float:
        """Ω(β)."""

    def prox(self, point: Floats, level: float, tolerance: float) -> Floats:
        """The β that minimises ½ ‖β − point‖² + level · Ω(β), to within about `tolerance`."""

    def dual_norm(self, pull: Floats, near: Floats, floor: float, slack: float) -> float:
        """For a norm: an upper bound, of `floor` or more, that is tight to about a share `slack`.

        `near` is zero, or a guess at the β that maximises pull·β / Ω(β).
        """

    def restricted(self, features: Integers) -> "Regulariser":
        """Ω of these features, with the others held at zero. Its prox may raise Unconfined."""


def least_level(
    remainder: Callable[[Floats, float], Floats],
    value: Callable[[Floats], float],
    pull: Floats,
    floor: float,
    slack: float,
) -> float:
    """A level, of `floor` or more, that is no less than the dual norm of `pull`, and close to it.

    The dual norm is the least level at which the proximal operator leaves no remainder. Any
    remainder β shows that it is at least pull·β / Ω(β), which is Newton's next guess
    (Dinkelbach's method). A growing relative `slack` steps past the root, so that the level
    returned has been seen to leave nothing.
    """
    level = floor
    while math.isfinite(level) and np.count_nonzero(rest := remainder(pull, level)):
        with np.errstate(divide="ignore", invalid="ignore"):
            guess = float(np.vdot(pull, rest) / value(rest))
        stuck = not guess > level * (1 + slack)
        level = max(level, guess) * (1 + slack)
        slack *= 2 if stuck else 1
    return level
