"""The scikit-learn estimators."""

from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from finalist.arrays import Array, Floats
from finalist.models.sparse.families import family_named
from finalist.models.sparse.fitter import Objective
from finalist.models.sparse.linear import LinearModel, labels_of
from finalist.models.sparse.penalties import Penalty
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning, fit_sparse
from finalist.risk.duplicates import Duplicates
from finalist.risk.losses import LossLike
from finalist.selection.rule import Tolerance

_PARAMETERS = """
    Parameters
    ----------
    penalty
        `L1()` or `GroupL2(groups)`.
    alpha
        The penalty's strength. If None, `select` picks it from the path, sparsest model first.
    cv
        A number of folds, which are shuffled, stratified for classes, and keep duplicate rows
        together; or a scikit-learn splitter.
    tolerance
        Take the sparsest model whose cross-validated loss is within this of the least; or "1se".
    loss
        What models are compared by: by default squared error, or Brier loss for classes.
    holdout
        A share of the rows to keep out of all training, to bound the final model's risk.
    duplicates
        Copies of a row stay "together" in every split, unless they are "independent" draws.
    confidence
        Of that bound, and of the contenders.
    max_gap, fit_intercept, standardize
        As in `fit_path`.
    random_state
        Seeds the splits and resamples.

    Attributes
    ----------
    coef_, intercept_, features_
        In the units of X, with a name for each coefficient.
    groups_
        The groups kept, each a mapping from feature to coefficient.
    alpha_, gap_
        The strength used, and the duality gap reached.
    selection_
        The `Selection` among the path's points; None if `alpha` was given.
    holdout_
        A `Selection` of the final model alone on the rows held out, or None.
    """


class _SparseEstimator(BaseEstimator):  # type: ignore[misc]
    _family: ClassVar[str]

    def __init__(
        self,
        penalty: Penalty,
        *,
        alpha: float | None = None,
        cv: Any = 5,
        tolerance: Tolerance = 0.0,
        loss: LossLike | None = None,
        holdout: float | None = None,
        duplicates: Duplicates = "together",
        confidence: float = 0.95,
        max_gap: float = 1e-4,
        fit_intercept: bool = True,
        standardize: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.cv = cv
        self.tolerance = tolerance
        self.loss = loss
        self.holdout = holdout
        self.duplicates = duplicates
        self.confidence = confidence
        self.max_gap = max_gap
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
    ) -> Self:
        """X is an array or a data frame; a text column becomes one group of indicators.

        Rows with the same label in `clusters` stay on one side of every split.
        """
        objective = Objective(
            self.penalty, self._family, self.fit_intercept, self.standardize, self.max_gap
        )
        tuning = Tuning(**{field.name: getattr(self, field.name) for field in fields(Tuning)})
        sample = Sample.checked(X, y, self._family, sample_weight, offset, clusters)
        return self._adopt(fit_sparse(sample, objective, tuning))

    def _adopt(self, fit: SparseFit) -> Self:
        model = fit.model
        self.fit_ = fit
        self.coef_, self.intercept_ = model.coefs, model.intercept
        self.features_, self.groups_ = list(model.encoding.features), model.kept()
        self.alpha_, self.gap_ = fit.alpha, fit.gap
        self.selection_ = fit.selection
        self.holdout_ = fit.holdout.selection if fit.holdout else None
        self.n_features_in_ = len(model.encoding.columns)
        self.__dict__.pop("feature_names_in_", None)
        if model.encoding.named:
            self.feature_names_in_ = np.array(model.encoding.columns, dtype=object)
        if model.classes is not None:
            self.classes_ = model.classes
        return self

    @property
    def _model(self) -> LinearModel:
        check_is_fitted(self)
        return self.fit_.model


class SparseRegressor(RegressorMixin, _SparseEstimator):  # type: ignore[misc]
    __doc__ = "Penalised least squares, with α chosen by `select`.\n" + _PARAMETERS
    _family = "gaussian"

    def predict(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """A data frame's columns are matched by name."""
        return self._model.mean(X, offset)


class SparseClassifier(ClassifierMixin, _SparseEstimator):  # type: ignore[misc]
    __doc__ = "Penalised logistic regression for two classes, with α chosen by `select`.\n"
    __doc__ += _PARAMETERS
    _family = "binomial"

    def decision_function(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """The log-odds of `classes_[1]`. A data frame's columns are matched by name."""
        return self._model.predictor(X, offset)

    def predict_proba(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """Rows × `classes_`."""
        predictor = self.decision_function(X, offset)
        return family_named(self._family).mean(np.column_stack([-predictor, predictor]))

    def predict(self, X: Any, offset: ArrayLike | None = None) -> Array:
        """The likelier class."""
        return labels_of(self.decision_function(X, offset), self.classes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def estimator_of(fit: SparseFit) -> SparseRegressor | SparseClassifier:
    """The fitted estimator that would have made `fit`."""
    kind = SparseRegressor if fit.model.classes is None else SparseClassifier
    parameters = {**vars(fit.objective), **vars(fit.tuning)}
    del parameters["family"]
    return kind(**parameters)._adopt(fit)
