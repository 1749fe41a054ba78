"""Choose α: the path is the list, cross-validation makes the loss table, and `select` picks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.models.sparse.families import family_named
from finalist.models.sparse.fitter import Fitter, Objective, Posed, checked_alphas
from finalist.models.sparse.linear import FeatureGroups, LinearModel
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.scoring import path_losses
from finalist.risk.duplicates import duplicate_clusters
from finalist.risk.folds import out_of_fold_losses
from finalist.risk.losses import Loss, LossLike, as_loss
from finalist.risk.splits import Splits
from finalist.risk.table import LossTable, Origin
from finalist.selection.result import Selection
from finalist.selection.rule import checked_tolerance
from finalist.selection.select import checked_confidence, select

NO_FEATURES = "no features"


@dataclass(frozen=True)
class Tuning:
    """How α is chosen and the result is judged. The estimators document each field."""

    alpha: float | None = None
    cv: Any = 5
    tolerance: float = 0.0
    loss: LossLike | None = None
    holdout: float | None = None
    confidence: float = 0.95
    random_state: Any = 0


class HoldOut(NamedTuple):
    """The final model, as a list of one, on rows that had no part in making it."""

    selection: Selection
    without_features: float
    """The mean loss of the model with no features on the same rows."""


@dataclass(frozen=True, eq=False)
class SparseFit:
    """A model, how it was asked for, and the evidence about it."""

    objective: Objective
    tuning: Tuning
    model: LinearModel
    alpha: float
    gap: float
    rows: int
    """How many it was trained on."""
    selection: Selection | None
    holdout: HoldOut | None


def fit_sparse(sample: Sample, objective: Objective, tuning: Tuning) -> SparseFit:
    """Fit at the given α, or at the one that cross-validation picks."""
    checked_tolerance(tuning.tolerance)
    checked_confidence(tuning.confidence)
    loss = as_loss(tuning.loss or family_named(objective.family).loss)
    random = np.random.default_rng(tuning.random_state)
    copies = None
    if tuning.alpha is None or tuning.holdout is not None:
        used = objective.penalty.grouping(sample.X.names).columns.tolist()
        copies = duplicate_clusters([sample.y, *(sample.X[column] for column in used)])
    splits = Splits(
        np.flatnonzero(sample.row_weights), sample.y, sample.classes is not None, copies
    )
    if tuning.holdout is not None:
        splits, held_out = splits.hold_out(tuning.holdout, random)
    fitter = Fitter(sample, objective, splits.rows)
    posed = fitter.on(splits.rows)
    judge = _Judge(fitter, loss, tuning, splits.clusters, random)
    if tuning.alpha is None:
        selection, alpha = judge.cross_validate(posed, splits)
    else:
        selection, alpha = None, checked_alphas([tuning.alpha]).item()

    solution = posed.solve(np.array([alpha, np.inf]))
    holdout = None
    if tuning.holdout is not None:
        losses = path_losses(fitter, solution, held_out, loss, ["the model", NO_FEATURES])
        model_alone = judge.select(losses[:, :1], ["the model"], held_out, "held-out")
        null = np.average(losses[:, 1], weights=sample.row_weights[held_out])
        holdout = HoldOut(model_alone, float(null))
    coefs = np.zeros(fitter.matrix.shape[1])
    coefs[solution.features] = solution.coefs[0]
    model = LinearModel(
        family=objective.family,
        encoding=fitter.encoding,
        groups=FeatureGroups(fitter.grouping.names, fitter.features, fitter.starts),
        coefs=coefs,
        intercept=float(solution.intercepts[0]),
        classes=sample.classes,
        needs_offset=sample.offset is not None,
    )
    gap = float(solution.gaps[0])
    return SparseFit(objective, tuning, model, alpha, gap, len(splits.rows), selection, holdout)


@dataclass(frozen=True, eq=False)
class _Judge:
    fitter: Fitter
    loss: Loss
    tuning: Tuning
    clusters: Integers | None
    random: np.random.Generator

    def cross_validate(self, posed: Posed, splits: Splits) -> tuple[Selection, float]:
        alphas = posed.default_alphas()
        names = [NO_FEATURES, *(f"alpha {alpha:.4g}" for alpha in alphas[1:])]
        in_folds = np.append(np.inf, alphas[1:])  # the first must keep no feature in any fold

        def fold_losses(training: Integers, held_out: Integers) -> Floats:
            solution = self.fitter.on(training).solve(in_folds, " in a fold")
            return path_losses(self.fitter, solution, held_out, self.loss, names)

        rows, losses = out_of_fold_losses(fold_losses, splits.folds(self.tuning.cv, self.random))
        selection = self.select(losses, names, rows, "cross-validated")
        return selection, float(alphas[selection.index])

    def select(self, losses: Floats, names: list[str], rows: Integers, origin: Origin) -> Selection:
        weights = self.fitter.sample.weights
        table = LossTable(
            losses,
            names,
            weights=None if weights is None else weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            origin=origin,
            measure=self.loss.measure,
        )
        return select(
            table,
            tolerance=self.tuning.tolerance,
            confidence=self.tuning.confidence,
            random_state=self.random,
        )
