"""Accelerated proximal gradient at one α, on the working set.

It is compiled for a `TreeTerrain`. On any other terrain the same code runs as Python.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from finalist.arrays import Floats
from finalist.solver.compiled import inner, kernel
from finalist.solver.proximal.terrain import Terrain, TreeTerrain

_GROWTH = 1.05
_MOST_CUTS = 100
_PROX_ERROR = 0.03  # as a share of the move


class Strength(NamedTuple):
    """The penalty is α (Ω(β) + ridge/2 ‖β‖²), for a norm Ω if there is a ridge."""

    alpha: float
    ridge: float


class Iterate(NamedTuple):
    """Flat arrays. The predictor need only be right up to the intercept and free features."""

    coefs: Floats
    predictor: Floats


class Descent(NamedTuple):
    """FISTA, with a step that follows the curvature, and restarted when it turns uphill."""

    point: Iterate
    last: Iterate
    step: float
    speed: float
    """The last move's length over its step: the proximal-gradient residual."""
    streak: int
    """The moves since the last restart."""

    @classmethod
    def at_rest(cls, coefs: Floats, predictor: Floats, step: float) -> Self:
        point = Iterate(coefs.ravel(), predictor.ravel())
        return cls(point, point, step, 0.0, 0)

    def run(self, terrain: Terrain, strength: Strength, aim: float, iterations: int) -> "Descent":
        """Until the speed is down to `aim`."""
        run = _run_compiled if isinstance(terrain, TreeTerrain) else _run
        return run(self, terrain, strength, aim, iterations)


@inner
def prox_task(
    strength: Strength, coefs: Floats, pull: Floats, step: float, speed: float
) -> tuple[Floats, float, float]:
    """The point, level and tolerance for the prox that ends a move of about step · `speed`."""
    damped = step / (1 + step * strength.alpha * strength.ridge)
    point = damped / step * coefs + damped * pull
    return point, damped * strength.alpha, _PROX_ERROR * damped * speed


def _run(
    descent: Descent, terrain: Terrain, strength: Strength, aim: float, iterations: int
) -> Descent:
    point, last, step, speed, streak = descent
    for _ in range(iterations):
        momentum = streak / (streak + 3)
        ahead = Iterate(
            _beyond(point.coefs, last.coefs, momentum),
            _beyond(point.predictor, last.predictor, momentum),
        )
        last = point
        point, move, step = _step_from(ahead, terrain, strength, step, max(speed, aim))
        speed = math.sqrt(np.vdot(move, move)) / step
        uphill = np.vdot(move, point.coefs - last.coefs) < 0
        streak = 0 if uphill else streak + 1
        if not speed > aim:
            break
    return Descent(point, last, step, speed, streak)


_run_compiled = kernel(_run)


@inner
def _beyond(own: Floats, old: Floats, momentum: float) -> Floats:
    return own + momentum * (own - old)


@inner
def _step_from(
    start: Iterate, terrain: Terrain, strength: Strength, last_step: float, speed: float
) -> tuple[Iterate, Floats, float]:
    """The next point, with the move and the step that lead there.

    A step is short enough if it is within the inverse of the curvature along its move.
    """
    start_residual, residual = np.empty(len(start.predictor)), np.empty(len(start.predictor))
    pull = np.empty(len(start.coefs))
    terrain.write_residual(start.predictor, start_residual)
    terrain.write_pull(start_residual, pull)
    step = _GROWTH * last_step
    for _ in range(_MOST_CUTS):
        coefs, level, tolerance = prox_task(strength, start.coefs, pull, step, speed)
        terrain.apply_prox(coefs, level, tolerance)
        move = coefs - start.coefs
        square = float(np.vdot(move, move))
        if square == 0:
            break
        predictor = start.predictor.copy()
        terrain.add_effect(move, predictor)
        terrain.write_residual(predictor, residual)
        # Slopes show the curvature long after rounding has hidden it from the loss.
        bend = float(np.vdot(start_residual - residual, predictor - start.predictor))
        if step * bend <= square:
            return Iterate(coefs, predictor), move, step
        cut = square / bend
        step = min(cut, 0.7 * step) if cut > 0.1 * step else 0.1 * step  # 0.1 if it overflowed
    return start, np.zeros(len(pull)), last_step
