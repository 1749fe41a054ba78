"""What the linear and the kernel estimators share."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from finalist.arrays import Array, Floats
from finalist.errors import InputError, listing
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import (
    chances_of,
    class_family,
    family_for,
    family_named,
    labels_of,
)
from finalist.models.sparse.linear import LinearModel
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning


class TunedEstimator(BaseEstimator):  # type: ignore[misc]
    """It has the parameter `family`, and one for each field of Tuning."""

    family: str | None

    @property
    def _tuning(self) -> Tuning:
        return Tuning(**{field.name: getattr(self, field.name) for field in fields(Tuning)})

    def _sample(self, X: Any, y: Any, *by_row: Any) -> tuple[Sample, str]:
        """And its family. `by_row` are the other arguments of `Sample.checked`."""
        family, classes = self.family, is_classifier(self)
        allowed = ("binomial", "multinomial") if classes else ("gaussian", "poisson", "multi-task")
        if family not in (None, *allowed):
            kind = type(self).__name__
            raise InputError(f"A {kind}'s family is one of {listing(allowed)}; got {family!r}.")
        if getattr(y, "shape", ())[1:] == (1,) and not get_tags(self).target_tags.multi_output:
            y = column_or_1d(np.asarray(y), warn=True)
        if family is None and classes and y is not None:
            family = class_family(y)
        family = family_for(family or "gaussian", y)
        return Sample.checked(X, y, family, *by_row), family

    def _adopt_evidence(self, fit: SparseFit, encoding: Encoding) -> Self:
        self.alpha_, self.gap_, self.selection_ = fit.alpha, fit.gap, fit.selection
        self.holdout_ = fit.holdout.selection if fit.holdout else None
        self.stability_ = fit.stability_by_name()
        self.n_features_in_ = len(encoding.columns)
        self.__dict__.pop("feature_names_in_", None)
        if encoding.named:
            self.feature_names_in_ = np.array(encoding.columns, dtype=object)
        if fit.model.classes is not None:
            self.classes_ = fit.model.classes
        return self

    def _adopt_family(self, model: LinearModel) -> Self:
        """For a loaded model: name its family, unless its target would imply that."""
        implied = "gaussian" if model.classes is None else class_family(model.classes)
        self.family = None if model.family in (implied, "multi-task") else model.family
        return self

    @property
    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.fit_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class TunedRegressor(RegressorMixin, TunedEstimator):  # type: ignore[misc]
    def predict(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """The target's expected value. A data frame's columns are matched by name."""
        fit = self._fitted
        return family_named(fit.model.family).mean(fit.predictor(X, offset))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.family == "poisson"
        tags.target_tags.multi_output = self.family != "poisson"
        return tags


class TunedClassifier(ClassifierMixin, TunedEstimator):  # type: ignore[misc]
    def decision_function(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """The log-odds of `classes_[1]`; of a multinomial fit, a score for each class."""
        return np.asarray(self._fitted.predictor(X, offset))

    def predict_proba(self, X: Any, offset: ArrayLike | None = None) -> Floats:
        """Rows × `classes_`."""
        return chances_of(self.decision_function(X, offset))

    def predict(self, X: Any, offset: ArrayLike | None = None) -> Array:
        """The likeliest class. A data frame's columns are matched by name."""
        return labels_of(self.decision_function(X, offset), self.classes_)
