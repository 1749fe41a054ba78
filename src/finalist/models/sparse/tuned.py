"""What the linear and the kernel estimators share."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import column_or_1d

from finalist.errors import InputError, listing
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import class_family, family_for
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning


class TunedEstimator(BaseEstimator):  # type: ignore[misc]
    """It has a parameter for each field of Tuning."""

    @property
    def _tuning(self) -> Tuning:
        return Tuning(**{field.name: getattr(self, field.name) for field in fields(Tuning)})

    def _sample(self, X: Any, y: Any, family: str | None, *by_row: Any) -> tuple[Sample, str]:
        """And its family. `by_row` are the other arguments of `Sample.checked`."""
        classes = is_classifier(self)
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.target_tags.multi_output = tags.estimator_type == "regressor"
        return tags
