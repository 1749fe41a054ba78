"""A penalised problem, and its solution when no feature is used."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats
from finalist.solver.datafits import Datafit, loss_of
from finalist.solver.design import Design
from finalist.solver.intercept import settle_intercept
from finalist.solver.penalty import BlockPenalty, Blocks, dual_norms


class NullModel(NamedTuple):
    predictor: Floats
    objective: float
    pull: Floats
    """The negative gradient, for each feature."""
    alpha: float
    """The least α at which this model is the solution."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise datafit(offset + b + Xβ) + α Ω(β). There is a b when the design is centred."""

    design: Design
    datafit: Datafit
    offset: Floats
    penalty: BlockPenalty
    blocks: Blocks

    @cached_property
    def null(self) -> NullModel:
        predictor = self.offset.copy()
        residual, curvature = np.empty((2, len(predictor)))
        settle_intercept(self.datafit, self.design.centred, predictor, residual, curvature)
        pulls = self.design.correlate(residual[None])
        alpha = float(self.dual_norms(pulls).max())
        return NullModel(predictor, loss_of(self.datafit, predictor), pulls[0], alpha)

    def dual_norms(self, pulls: Floats) -> Floats:
        return dual_norms(self.penalty, self.blocks, pulls)
