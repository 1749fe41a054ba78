"""What a descent needs of the loss and the penalty, and the case of it that compiles."""

from typing import NamedTuple, Protocol

from finalist.arrays import Floats
from finalist.solver.compiled import interface
from finalist.solver.proximal.forest import Forest, shrink_trees
from finalist.solver.vectors import add_multiple, dot


@interface
class Terrain(Protocol):
    """Every array is flattened: from features × outputs, or from outputs × rows."""

    def write_residual(self, predictor: Floats, residual: Floats) -> None:
        """This first moves `predictor` to the best intercept and free features."""

    def write_pull(self, residual: Floats, pull: Floats) -> None:
        """The negative gradient."""

    def apply_prox(self, point: Floats, level: float, tolerance: float) -> None:
        """`Regulariser.prox`, in place."""

    def add_effect(self, move: Floats, predictor: Floats) -> None:
        """Add what this move of the coefficients does."""


class TreeTerrain(NamedTuple):
    """Least squares under disjoint trees, on centred columns: no move disturbs the intercept."""

    columns: Floats
    y: Floats
    weights: Floats
    forest: Forest
    positive: bool
    scratch: Floats

    def write_residual(self, predictor: Floats, residual: Floats) -> None:
        for row in range(len(residual)):
            residual[row] = self.weights[row] * (self.y[row] - predictor[row])

    def write_pull(self, residual: Floats, pull: Floats) -> None:
        for feature in range(len(pull)):
            pull[feature] = dot(self.columns[feature], residual)

    def apply_prox(self, point: Floats, level: float, tolerance: float) -> None:
        shrink_trees(self.forest, level, self.positive, point, self.scratch)

    def add_effect(self, move: Floats, predictor: Floats) -> None:
        for feature in range(len(move)):
            if move[feature] != 0:
                add_multiple(move[feature], self.columns[feature], predictor)
