"""Accelerated proximal gradient at one α, on the working set."""

import math
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats
from finalist.solver.proximal.regulariser import Regulariser
from finalist.solver.proximal.working_set import Point, WorkingSet

_GROWTH = 1.05
_MOST_CUTS = 100
_PROX_ERROR = 0.03  # as a share of the move


class Strength(NamedTuple):
    """The penalty is α (Ω(β) + ridge/2 ‖β‖²), for a norm Ω if there is a ridge."""

    alpha: float
    ridge: float

    def prox(self, regulariser: Regulariser, point: Floats, step: float, speed: float) -> Floats:
        """For a move of about step · `speed`, which sets how exact it needs to be."""
        level = step * self.alpha
        coefs = regulariser.prox(point, level, _PROX_ERROR * step * speed)
        return coefs / (1 + level * self.ridge) if self.ridge else coefs


class Descent:
    """FISTA, with a step that follows the curvature, and restarted when it turns uphill."""

    def __init__(self, working: WorkingSet, strength: Strength, start: Point, step: float) -> None:
        self.working, self.strength, self.step = working, strength, step
        self.point = self._last = start
        self.speed = 0.0
        """The last move's length over its step: the proximal-gradient residual."""
        self._run = 0

    def run(self, aim: float, iterations: int) -> None:
        """Until the speed is down to `aim`."""
        for _ in range(iterations):
            ahead = self._ahead()
            self._last = self.point
            self.point, move = self._step_from(ahead, max(self.speed, aim))
            self.speed = math.sqrt(np.vdot(move, move)) / self.step
            uphill = np.vdot(move, self.point.coefs - self._last.coefs) < 0
            self._run = 0 if uphill else self._run + 1
            if not self.speed > aim:
                return

    def _ahead(self) -> Point:
        point, last = self.point, self._last
        if self._run == 0:
            return point
        momentum = self._run / (self._run + 3)
        return self.working.at(
            point.coefs + momentum * (point.coefs - last.coefs),
            point.predictor + momentum * (point.predictor - last.predictor),
        )

    def _step_from(self, start: Point, speed: float) -> tuple[Point, Floats]:
        """A step is short enough if it is within the inverse of the curvature along its move."""
        working = self.working
        pull = working.pull(start)
        step = _GROWTH * self.step
        for _ in range(_MOST_CUTS):
            coefs = self.strength.prox(working.regulariser, start.coefs + step * pull, step, speed)
            move = coefs - start.coefs
            square = float(np.vdot(move, move))
            if square == 0:
                break
            point = working.moved(start, move, coefs)
            # Slopes show the curvature long after rounding has hidden it from the loss.
            bend = np.vdot(start.residual - point.residual, point.predictor - start.predictor)
            if step * bend <= square:
                self.step = step
                return point, move
            step = max(0.1 * step, min(square / float(bend), 0.7 * step))  # 0.1 if it overflowed
        return start, np.zeros_like(pull)
