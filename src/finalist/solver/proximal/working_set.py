"""The features that may be nonzero, and the loss as a function of their coefficients."""

from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.datafits import empty_slopes
from finalist.solver.problem import Problem
from finalist.solver.proximal.regulariser import Regulariser

_CHUNK = 128


class Point(NamedTuple):
    """Coefficients as features × outputs, with the intercept and free features at their best."""

    coefs: Floats
    predictor: Floats
    residual: Floats


class WorkingSet:
    """It only grows. `whole` is the penalty of the design's `penalised` features."""

    def __init__(
        self, problem: Problem, penalised: Integers, whole: Regulariser, precision: float
    ) -> None:
        self.problem, self.penalised, self.whole = problem, penalised, whole
        self.precision = precision
        self.features: Integers = np.empty(0, np.int64)
        """As places in `penalised`, in the order of their coefficients."""
        self.regulariser = whole.restricted(self.features)
        self._columns: Any = np.empty((0, len(problem.design.weights)))
        self._rows: Any = self._columns.T
        self._held = np.zeros(len(penalised), bool)
        self._slopes = empty_slopes(problem.datafit)

    def admit(self, coefs: Floats) -> bool:
        """Add the features that `coefs`, of all penalised ones, use. Whether any was new."""
        new = np.flatnonzero(coefs.any(axis=1) & ~self._held)
        if len(new):
            self._held[new] = True
            self.features = np.append(self.features, new)
            self.regulariser = self.whole.restricted(self.features)
            self._gather()
        return len(new) > 0

    def _gather(self) -> None:
        design, wanted = self.problem.design, self.penalised[self.features]
        if design.sparse:
            self._columns = design.columns(wanted)
        else:  # grown in place, so that there is never more than one more X
            held = len(self._columns)
            del self._rows  # a view, which must not outlive the memory
            self._columns.resize((len(wanted), len(design.weights)), refcheck=False)
            for start in range(held, len(wanted), _CHUNK):
                chunk = slice(start, start + _CHUNK)
                self._columns[chunk] = design.columns(wanted[chunk])
        self._rows = self._columns.T

    def at(self, coefs: Floats, predictor: Floats) -> Point:
        """`predictor` need only be right up to the intercept and free features. It is changed."""
        self.problem.settle(predictor, self._slopes, self.precision)
        return Point(coefs, predictor, self._slopes.residual.copy())

    def moved(self, start: Point, move: Floats, coefs: Floats) -> Point:
        """The point with `coefs`, which lie `move` from `start`."""
        return self.at(coefs, np.add(start.predictor, (self._rows @ move).T, order="C"))

    def exact(self, point: Point) -> Point:
        """Without the rounding that its predictor has gathered from move to move."""
        problem = self.problem
        predictor = np.add(problem.offset, (self._rows @ point.coefs).T, order="C")
        levels = problem.levels(point.predictor) - problem.levels(predictor)
        predictor += levels @ problem.free_space.basis
        problem.settle(predictor, self._slopes)
        return Point(point.coefs, predictor, self._slopes.residual.copy())

    def pull(self, point: Point) -> Floats:
        """The negative gradient."""
        return np.asarray(self._columns @ point.residual.T)
