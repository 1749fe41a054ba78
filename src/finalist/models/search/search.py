"""The estimator."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.utils import get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d

from finalist.arrays import Floats, as_finite, row_count
from finalist.errors import InputError
from finalist.models.search.entries import entries_of, listed
from finalist.models.search.trial import Trial
from finalist.risk.duplicates import Duplicates, copies_in, kept_together
from finalist.risk.evaluate import first_positions
from finalist.risk.folds import Job, out_of_fold_losses
from finalist.risk.losses import LossLike, as_loss
from finalist.risk.sampling import Sampling
from finalist.risk.splits import Splits
from finalist.risk.target import Target
from finalist.selection.judge import Judge
from finalist.selection.rule import Tolerance


def _pick_has(method: str) -> Callable[["Search"], bool]:
    def check(search: "Search") -> bool:
        fitted = hasattr(search, "best_estimator_")
        return hasattr(search.best_estimator_ if fitted else search._first(), method)

    return check


class Search(MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Cross-validate a list of estimators, let `select` pick one, and fit it.

    Parameters
    ----------
    estimators
        One estimator, a list, or a mapping from names, in order of preference.
    param_grid
        As for `GridSearchCV`. Each estimator is tried at each point, in the grid's order.
    loss
        By default zero-one for classifiers, else squared error.
    cv
        A number of folds, which are shuffled, stratified for classes, and keep clusters and
        duplicate rows together; or a scikit-learn splitter.
    tolerance
        Take the first whose cross-validated loss is within this of the least; or "1se".
    holdout
        A share of the rows to keep out of all training, to bound the final model's risk.
    range
        The least and largest loss that any row could have, where the loss does not know them.
    duplicates
        Copies of a row stay "together" in every split, unless they are "independent" draws.
    confidence
        Of that bound, and of the contenders.
    n_jobs
        How many fits joblib runs at once.
    random_state
        Seeds the splits and resamples.

    Attributes
    ----------
    best_estimator_, best_params_
        The pick, fitted on all rows but those held out, and its point of the grid.
    selection_
        The `Selection` by cross-validation, which carries no bound.
    holdout_
        A `Selection` of `best_estimator_` alone on the rows held out, or None.
    """

    def __init__(
        self,
        estimators: Any,
        param_grid: Any = None,
        *,
        loss: LossLike | None = None,
        cv: Any = 5,
        tolerance: Tolerance = 0.0,
        holdout: float | None = None,
        range: tuple[float, float] | None = None,
        duplicates: Duplicates = "together",
        confidence: float = 0.95,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimators = estimators
        self.param_grid = param_grid
        self.loss = loss
        self.cv = cv
        self.tolerance = tolerance
        self.holdout = holdout
        self.range = range
        self.duplicates = duplicates
        self.confidence = confidence
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same label in `clusters` stay on one side of every split."""
        candidates = entries_of(self.estimators, self.param_grid)
        classifying = is_classifier(self._first())
        (X,) = indexable(X)
        target = _target(y, X, classifying)
        sampling = Sampling.checked(row_count(X), sample_weight, clusters=clusters)
        loss = as_loss(self.loss or ("zero-one" if classifying else "squared"))
        random = np.random.default_rng(self.random_state)
        copies = copies_in(X, target.values) if kept_together(self.duplicates) else None
        splits = Splits.of(sampling, target.values, classifying, copies)
        judge = Judge(
            splits, loss.measure.within(self.range), self.tolerance, self.confidence, random
        )
        if self.holdout is not None:
            splits, held_out = splits.hold_out(self.holdout, self.cv, random)
        trials = [
            Trial(name, each, X, target, sampling.weights, loss) for name, each, _ in candidates
        ]
        copy_of = first_positions([trial.estimator for trial in trials])
        distinct, column_of = np.unique(copy_of, return_inverse=True)
        folds = splits.folds(self.cv, random)
        rows, losses = out_of_fold_losses([trials[j] for j in distinct], folds, self._run)
        names = [trial.name for trial in trials]
        selection = judge.select(losses[:, column_of], names, rows, "cross-validated", copy_of)

        pick = trials[selection.index]
        self.best_estimator_ = pick.fitted(splits.rows)
        self.selection_, self.best_params_ = selection, candidates[selection.index].point
        self.holdout_ = None
        if self.holdout is not None:
            losses = pick.losses(self.best_estimator_, splits.rows, held_out)
            self.holdout_ = judge.select(losses, [pick.name], held_out, "held-out")
        return self

    def _run(self, jobs: Iterable[Job]) -> list[Floats]:
        return list(Parallel(self.n_jobs)(delayed(job)() for job in jobs))

    def _first(self) -> Any:
        return listed(self.estimators)[1][0]

    def _pick(self) -> Any:
        check_is_fitted(self)
        return self.best_estimator_

    def predict(self, X: Any) -> Any:
        return self._pick().predict(X)

    @available_if(_pick_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._pick().predict_proba(X)

    @available_if(_pick_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._pick().decision_function(X)

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The pick's own score: accuracy for a classifier, R² for a regressor."""
        return float(self._pick().score(X, y, sample_weight=sample_weight))

    @property
    def classes_(self) -> Any:
        return self._pick().classes_

    @property
    def n_features_in_(self) -> int:
        return int(self._pick().n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        return self._pick().feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        each = [get_tags(one) for one in listed(self.estimators)[1] if hasattr(one, "fit")]
        if not each:
            return tags
        tags.estimator_type = each[0].estimator_type
        tags.classifier_tags = deepcopy(each[0].classifier_tags)
        tags.regressor_tags = deepcopy(each[0].regressor_tags)
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        tags.target_tags.required = True
        for name in ("sparse", "allow_nan", "pairwise"):
            setattr(tags.input_tags, name, all(getattr(one.input_tags, name) for one in each))
        return tags


def _target(y: Any, X: Any, classifying: bool) -> Target:
    if y is None:
        raise InputError("Search requires y to be passed, but the target y is None.")
    values = column_or_1d(y, warn=True)
    if len(values) != row_count(X):
        raise InputError(f"X has {row_count(X):,} rows, but y has {len(values):,}.")
    if values.dtype.kind == "f":
        as_finite(values, "y")
    if classifying:
        check_classification_targets(values)
    return Target.checked(values)
