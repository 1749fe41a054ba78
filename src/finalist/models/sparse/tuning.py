"""Choose α: the path is the list, cross-validation makes the loss table, and `select` picks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError, listing, point_out
from finalist.models.sparse.cautions import point_out_infinities
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import family_named
from finalist.models.sparse.fitter import Fitter
from finalist.models.sparse.linear import LinearModel, ModelGroups
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.partition import Partition
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.scoring import path_losses
from finalist.models.sparse.streaming import StreamedFitter, fitter_for
from finalist.models.sparse.trace import Trace
from finalist.progress import tracked
from finalist.risk.duplicates import Duplicates
from finalist.risk.folds import Fold, out_of_fold_losses
from finalist.risk.losses import Loss, LossLike, as_loss
from finalist.selection.judge import Judge
from finalist.selection.result import Selection
from finalist.selection.rule import Tolerance

if TYPE_CHECKING:
    from finalist.solver.problem import Solution

NO_FEATURES = "no features"
UNPENALISED = "unpenalised features"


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
    subsamples: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "subsamples", checked_count(self.subsamples, "subsamples", 0))


class HoldOut(NamedTuple):
    """The final model, as a list of one, on rows that had no part in making it."""

    selection: Selection
    without_features: float
    """The mean loss on the same rows of the model with no penalised feature."""


@dataclass(frozen=True, eq=False)
class SparseFit:
    """A model, how it was asked for, and the evidence about it."""

    objective: Objective
    tuning: Tuning
    model: LinearModel
    alpha: float
    """The step of the path, on the penalty's scale."""
    gap: float | None
    rows: int
    """How many it was trained on."""
    selection: Selection | None
    holdout: HoldOut | None
    stability: Floats | None = None
    """For each group, the share of half-samples that keep it."""
    exact: bool | None = None
    """For a best subset, whether it is proved to be the best of its size."""
    trace: Trace | None = None
    """For plots. None if α was given, or the model was saved without it."""

    @property
    def encoding(self) -> Encoding:
        return self.model.encoding

    def predictor(self, X: Any, offset: Any = None) -> Floats:
        return self.model.predictor(X, offset)

    def stability_by_name(self) -> dict[str, float] | None:
        if self.stability is None:
            return None
        return dict(zip(self.model.groups.names, self.stability.tolist(), strict=True))


def fit_sparse(
    sample: Sample, objective: Objective, tuning: Tuning, partition: Partition | None = None
) -> SparseFit:
    """Fit at the given α, or at the one that cross-validation picks.

    A caller who learnt the features from some of the rows gives that `partition`.
    """
    penalty = objective.penalty
    loss = as_loss(tuning.loss or family_named(objective.family).loss)
    grouping = penalty.grouping(sample.X.names)
    whole, splits, held_out, random = partition or Partition.of(sample, grouping.used, tuning)
    judge = Judge(whole, loss.measure, tuning.tolerance, tuning.confidence, random)
    folds = splits.folds(tuning.cv, random) if tuning.alpha is None else []
    fitter = fitter_for(sample, objective, grouping, splits.rows)
    _point_out_copies_of_the_target(fitter)
    fitter.expect([splits.rows, *(training for training, _ in folds)])
    posed = fitter.on(splits.rows)
    null_name = UNPENALISED if len(posed.problem.free) else NO_FEATURES
    if tuning.alpha is None:
        steps = np.append(penalty.scale.empty, posed.default_steps[1:])  # empty in every fold
        names = [null_name, *(f"{penalty.scale.name} {step:.4g}" for step in steps[1:])]
        selection = _cross_validate(fitter, steps, names, folds, loss, judge)
        step = float(steps[selection.index])
    else:
        selection, step = None, penalty.scale.checked([tuning.alpha]).item()
    route = np.array([penalty.scale.empty, step])
    if step == penalty.scale.empty and selection:
        step = float(posed.default_steps[0])
    elif not penalty.convex:  # arrive as the folds did
        grid = posed.default_steps
        earlier = grid > step if penalty.scale.empty > step else grid < step
        route = np.concatenate([route[:1], grid[earlier][1:], route[1:]])

    along_route = posed.solve(route)
    solution = along_route.at(np.array([-1, 0]))
    point_out_infinities(fitter, splits.rows, posed, solution, route[[-1, 0]])
    holdout = None
    if held_out is not None:
        losses = _held_out_losses(fitter, solution, held_out, loss, ["the model", null_name])
        model_alone = judge.select(losses[:, :1], ["the model"], held_out, "held-out")
        null = np.average(losses[:, 1], weights=sample.row_weights[held_out])
        holdout = HoldOut(model_alone, float(null))
    return SparseFit(
        objective,
        tuning,
        _model(fitter, solution),
        step,
        float(solution.shortfalls[0]) if solution.certified else None,
        len(splits.rows),
        selection,
        holdout,
        _stability(fitter, np.append(route[:-1], step), splits.halves(tuning.subsamples, random)),
        None if solution.exact is None else bool(solution.exact[0]),
        Trace.of(fitter, posed, along_route, selection.index) if selection else None,
    )


def _held_out_losses(
    fitter: Fitter, solution: "Solution", rows: Integers, loss: Loss, names: list[str]
) -> Floats:
    if isinstance(fitter, StreamedFitter):
        _, source = fitter.losses([(solution, rows)], loss, names)
        return np.column_stack(source.whole(np.arange(len(names))))
    fitter.refuse_non_finite()  # posing may not have read these rows
    return path_losses(fitter, solution, rows, loss, names)


def _model(fitter: Fitter, solution: "Solution") -> LinearModel:
    """The solution's first point."""
    sample = fitter.sample
    coefs = np.zeros((fitter.width, solution.coefs.shape[2]))
    coefs[solution.features] = solution.coefs[0]
    kept = fitter.kept(solution)[0]
    return LinearModel(
        family=fitter.objective.family,
        encoding=fitter.encoding,
        groups=ModelGroups(fitter.grouping.names, fitter.features, fitter.starts, kept),
        coefs=coefs if sample.outputs else coefs[:, 0],
        intercept=solution.intercepts[0] if sample.outputs else solution.intercepts.item(0),
        classes=sample.classes,
        needs_offset=sample.offset is not None,
        outputs=sample.outputs,
    )


def _stability(fitter: Fitter, route: Floats, halves: list[Integers]) -> Floats | None:
    kept, refusals = [], []
    for rows in tracked(halves, "Refitting on subsamples"):
        try:
            kept.append(fitter.kept(fitter.on(rows).solve(route, " on a subsample"))[-1])
        except InputError as error:  # half of the rows may lack a class
            refusals.append(error.problem)
    if refusals:
        point_out(f"{len(refusals)} of {len(halves)} subsamples are left out. {refusals[0]}")
    return np.mean(kept, axis=0) if kept else None


def _point_out_copies_of_the_target(fitter: Fitter) -> None:
    sample = fitter.sample
    y = sample.y if sample.classes is None else sample.classes[sample.y.astype(int)]
    used = fitter.grouping.used.tolist() if sample.X.named else []
    for target in y.reshape(len(y), -1).T:
        head = sample.X.head
        alike = (c for c in used if np.array_equal(head[c], target[: head.rows]))
        if copies := [sample.X.names[c] for c in alike if np.array_equal(sample.X[c], target)]:
            point_out(
                f"Identical to the target on every row: {listing(copies)}. Leave out any copy."
            )


def _cross_validate(
    fitter: Fitter, steps: Floats, names: list[str], folds: list[Fold], loss: Loss, judge: Judge
) -> Selection:
    def solved(training: Integers) -> "Solution":
        return fitter.on(training).solve(steps, " in a fold")

    def fold_losses(training: Integers, held_out: Integers) -> Floats:
        return path_losses(fitter, solved(training), held_out, loss, names)

    if isinstance(fitter, StreamedFitter):
        rows, source = fitter.losses([(solved(train), held) for train, held in folds], loss, names)
        return judge.select(source, names, rows, "cross-validated")
    rows, losses = out_of_fold_losses([fold_losses], folds)
    classes, hopeless = fitter.sample.classes, rows[np.isinf(losses).all(axis=1)]
    if classes is not None and len(hopeless):
        missed = np.unique(classes[fitter.sample.y[hopeless].astype(int)])
        raise InputError(
            f"A fold trains on no row of the class {listing(missed)}, so every model has an "
            f"infinite {loss.measure.name} there.",
            "Set `loss=` to brier, or merge that class with another.",
        )
    return judge.select(losses, names, rows, "cross-validated")
