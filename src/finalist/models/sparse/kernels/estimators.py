"""The scikit-learn estimators."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.validation import check_is_fitted, column_or_1d

from finalist.arrays import Array, Floats
from finalist.models.sparse.families import chances_of, class_family, family_for, labels_of
from finalist.models.sparse.kernels.fitting import KernelFit, KernelSettings, fit_kernels
from finalist.models.sparse.kernels.kernel import Kernels
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import Tuning
from finalist.risk.duplicates import Duplicates
from finalist.risk.losses import LossLike
from finalist.selection.rule import Tolerance

_PARAMETERS = """
    Minimises the mean loss of b + Σ f_m(x), plus α Σ ‖f_m‖, with one function for each kernel.

    Parameters
    ----------
    kernels
        A list of `Kernel`s, or a mapping from names to them. By default: linear, quadratic, and
        rbf of widths 2, 1 and 0.5, each on all the columns.
    landmarks
        With more distinct training rows than this, so many are drawn at random, and the kernels
        are approximated through them. With fewer, the kernels are exact.
    alpha, cv, tolerance, loss, holdout, duplicates, subsamples, confidence, max_gap, random_state
        As in `SparseRegressor`.

    Attributes
    ----------
    kernel_weights_
        Each kernel's share of Σ ‖f_m‖, by name: zero for one that is dropped.
    alpha_, gap_, selection_, holdout_, stability_
        As in `SparseRegressor`, with the kernels as groups.
    """


class _KernelEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        kernels: Kernels = None,
        *,
        landmarks: int = 200,
        alpha: float | None = None,
        cv: Any = 5,
        tolerance: Tolerance = 0.0,
        loss: LossLike | None = None,
        holdout: float | None = None,
        duplicates: Duplicates = "together",
        subsamples: int = 0,
        confidence: float = 0.95,
        max_gap: float = 1e-4,
        random_state: Any = 0,
    ) -> None:
        self.kernels = kernels
        self.landmarks = landmarks
        self.alpha = alpha
        self.cv = cv
        self.tolerance = tolerance
        self.loss = loss
        self.holdout = holdout
        self.duplicates = duplicates
        self.subsamples = subsamples
        self.confidence = confidence
        self.max_gap = max_gap
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """X is an array or a data frame. The other arguments are as in `SparseRegressor.fit`."""
        if not is_classifier(self):
            family = family_for("gaussian", y)
        else:
            if len(getattr(y, "shape", ())) == 2 and y.shape[1] == 1:
                y = column_or_1d(y, warn=True)
            family = "binomial" if y is None else class_family(y)
        settings = KernelSettings(self.kernels, self.landmarks, self.max_gap)
        tuning = Tuning(**{field.name: getattr(self, field.name) for field in fields(Tuning)})
        sample = Sample.checked(X, y, family, sample_weight, None, clusters, time)
        return self._adopt(fit_kernels(sample, family, settings, tuning))

    def _adopt(self, fit: KernelFit) -> Self:
        linear, encoding = fit.linear, fit.basis.encoding
        self.fit_, self.kernel_weights_ = fit, fit.kernel_weights()
        self.alpha_, self.gap_, self.selection_ = linear.alpha, linear.gap, linear.selection
        self.holdout_ = linear.holdout.selection if linear.holdout else None
        self.stability_ = None
        if linear.stability is not None:
            self.stability_ = dict(zip(fit.basis.kernels, linear.stability.tolist(), strict=True))
        self.n_features_in_ = len(encoding.columns)
        self.__dict__.pop("feature_names_in_", None)
        if encoding.named:
            self.feature_names_in_ = np.array(encoding.columns, dtype=object)
        if linear.model.classes is not None:
            self.classes_ = linear.model.classes
        return self

    def _predictor(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.fit_.predictor(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.target_tags.multi_output = isinstance(self, RegressorMixin)
        return tags


class KernelRegressor(RegressorMixin, _KernelEstimator):  # type: ignore[misc]
    __doc__ = "Least squares on a learnt mixture of kernels.\n" + _PARAMETERS

    def predict(self, X: Any) -> Floats:
        """A data frame's columns are matched by name."""
        return self._predictor(X)


class KernelClassifier(ClassifierMixin, _KernelEstimator):  # type: ignore[misc]
    __doc__ = "Logistic regression on a learnt mixture of kernels.\n" + _PARAMETERS

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`; with more than two classes, a score for each."""
        return self._predictor(X)

    def predict_proba(self, X: Any) -> Floats:
        """Rows × `classes_`."""
        return chances_of(self._predictor(X))

    def predict(self, X: Any) -> Array:
        """The likeliest class."""
        return labels_of(self._predictor(X), self.classes_)


def estimator_of(fit: KernelFit) -> KernelRegressor | KernelClassifier:
    """The fitted estimator that would have made `fit`."""
    kind = KernelRegressor if fit.linear.model.classes is None else KernelClassifier
    return kind(**fit.settings._asdict(), **vars(fit.linear.tuning))._adopt(fit)
