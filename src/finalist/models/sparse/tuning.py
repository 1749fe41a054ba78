"""Choose α: the path is the list, cross-validation makes the loss table, and `select` picks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import listing, point_out
from finalist.models.sparse.families import family_named
from finalist.models.sparse.fitter import Fitter, Objective, Posed, checked_alphas
from finalist.models.sparse.linear import FeatureGroups, LinearModel
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.scoring import path_losses
from finalist.risk.duplicates import Duplicates, duplicate_clusters, kept_together
from finalist.risk.folds import Fold, out_of_fold_losses
from finalist.risk.losses import Loss, LossLike, as_loss
from finalist.risk.sampling import Sampling
from finalist.risk.splits import Splits
from finalist.selection.judge import Judge
from finalist.selection.result import Selection
from finalist.selection.rule import Tolerance

NO_FEATURES = "no features"


@dataclass(frozen=True)
class Tuning:
    """How α is chosen and the result is judged. The estimators document each field."""

    alpha: float | None = None
    cv: Any = 5
    tolerance: Tolerance = 0.0
    loss: LossLike | None = None
    holdout: float | None = None
    confidence: float = 0.95
    random_state: Any = 0
    duplicates: Duplicates = "together"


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
    loss = as_loss(tuning.loss or family_named(objective.family).loss)
    random = np.random.default_rng(tuning.random_state)
    grouping = objective.penalty.grouping(sample.X.names)
    splits = _splits(sample, grouping.columns, tuning)
    judge = Judge(splits, loss.measure, tuning.tolerance, tuning.confidence, random)
    if tuning.holdout is not None:
        splits, held_out = splits.hold_out(tuning.holdout, tuning.cv, random)
    fitter = Fitter(sample, objective, grouping, splits.rows)
    _point_out_copies_of_the_target(fitter)
    posed = fitter.on(splits.rows)
    if tuning.alpha is None:
        selection, alpha = _cross_validate(posed, splits.folds(tuning.cv, random), loss, judge)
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


def _point_out_copies_of_the_target(fitter: Fitter) -> None:
    sample = fitter.sample
    y = sample.y if sample.classes is None else sample.classes[sample.y.astype(int)]
    used = fitter.grouping.columns.tolist() if sample.X.named else []
    if copies := [sample.X.names[column] for column in used if np.array_equal(sample.X[column], y)]:
        point_out(f"Identical to the target on every row: {listing(copies)}. Leave out any copy.")


def _splits(sample: Sample, used: Integers, tuning: Tuning) -> Splits:
    copies = None
    if kept_together(tuning.duplicates) and (tuning.alpha is None or tuning.holdout is not None):
        copies = duplicate_clusters([sample.y, *(sample.X[column] for column in used.tolist())])
    sampling = Sampling.checked(len(sample.y), sample.weights, clusters=sample.clusters)
    return Splits.of(sampling, sample.y, sample.classes is not None, copies)


def _cross_validate(
    posed: Posed, folds: list[Fold], loss: Loss, judge: Judge
) -> tuple[Selection, float]:
    fitter, alphas = posed.fitter, posed.default_alphas()
    names = [NO_FEATURES, *(f"alpha {alpha:.4g}" for alpha in alphas[1:])]
    in_folds = np.append(np.inf, alphas[1:])  # the first must keep no feature in any fold

    def fold_losses(training: Integers, held_out: Integers) -> Floats:
        solution = fitter.on(training).solve(in_folds, " in a fold")
        return path_losses(fitter, solution, held_out, loss, names)

    rows, losses = out_of_fold_losses([fold_losses], folds)
    selection = judge.select(losses, names, rows, "cross-validated")
    return selection, float(alphas[selection.index])
