"""The features that may be nonzero, and the loss as a function of their coefficients."""

from typing import Any, TypeGuard

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.datafits import Gaussian, empty_slopes
from finalist.solver.problem import Problem
from finalist.solver.proximal.descent import Iterate
from finalist.solver.proximal.nested_norm import NestedNorm
from finalist.solver.proximal.regulariser import Regulariser
from finalist.solver.proximal.terrain import Terrain, TreeTerrain

_CHUNK = 128
_UPKEEP = 32  # what else a step does for each row and each feature, in cells
_FEW_CELLS = 2**16  # compiled steps on so few cost less than choosing among them
_MOST_CELLS_COMPILED = 2**18  # with more, Python adds little to a step, and lets Ctrl-C be seen


class WorkingSet:
    """A `Terrain` that only grows. `whole` is the penalty of the design's `penalised` features."""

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
        self._outputs = len(problem.offset)
        if problem.design.stored <= _FEW_CELLS and self._compiles(whole):
            self.admit(np.ones((len(penalised), 1)))

    @property
    def is_complete(self) -> bool:
        return len(self.features) == len(self.penalised)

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

    def terrain(self) -> Terrain:
        """Itself, or a compiled equal where there is one. It holds until the next admission."""
        datafit, norm = self.problem.datafit, self.regulariser
        cells = (len(self.features) + _UPKEEP) * (len(datafit.weights) + _UPKEEP)
        if not self._compiles(norm) or cells > _MOST_CELLS_COMPILED:
            return self
        return TreeTerrain(
            self._columns, datafit.y[0], datafit.weights, norm.forest, norm.positive, norm.scratch
        )

    def _compiles(self, norm: Regulariser) -> TypeGuard[NestedNorm]:
        problem = self.problem
        least_squares = isinstance(problem.datafit, Gaussian) and self._outputs == 1
        centred = not problem.design.sparse and not len(problem.free)
        return least_squares and centred and isinstance(norm, NestedNorm) and norm.disjoint

    def write_residual(self, predictor: Floats, residual: Floats) -> None:
        self.problem.settle(predictor.reshape(self._outputs, -1), self._slopes, self.precision)
        residual[:] = self._slopes.residual.ravel()

    def write_pull(self, residual: Floats, pull: Floats) -> None:
        pull[:] = (self._columns @ residual.reshape(self._outputs, -1).T).ravel()

    def apply_prox(self, point: Floats, level: float, tolerance: float) -> None:
        point[:] = self.regulariser.prox(point.reshape(-1, self._outputs), level, tolerance).ravel()

    def add_effect(self, move: Floats, predictor: Floats) -> None:
        predictor += (self._rows @ move.reshape(-1, self._outputs)).T.ravel()

    def exact(self, point: Iterate) -> tuple[Floats, Floats, Floats]:
        """Coefficients, predictor and residual, without the rounding gathered from move to move."""
        problem, basis = self.problem, self.problem.free_space.basis
        predictor = problem.offset.copy()
        self.add_effect(point.coefs, predictor.ravel())
        lacking = point.predictor.reshape(predictor.shape) - predictor
        predictor += (lacking * problem.design.weights) @ basis.T @ basis
        problem.settle(predictor, self._slopes)
        return point.coefs.reshape(-1, self._outputs), predictor, self._slopes.residual
