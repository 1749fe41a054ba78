"""The scikit-learn estimators."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from finalist.arrays import Array, Floats
from finalist.models.sparse.families import chances_of, labels_of
from finalist.models.sparse.kernels.fitting import LANDMARKS, KernelFit, KernelSettings, fit_kernels
from finalist.models.sparse.kernels.kernel import Kernels
from finalist.models.sparse.tuned import TunedEstimator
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


class _KernelEstimator(TunedEstimator):
    def __init__(
        self,
        kernels: Kernels = None,
        *,
        landmarks: int = LANDMARKS,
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
        sample, family = self._sample(X, y, None, sample_weight, None, clusters, time)
        settings = KernelSettings(self.kernels, self.landmarks, self.max_gap)
        return self._adopt(fit_kernels(sample, family, settings, self._tuning))

    def _adopt(self, fit: KernelFit) -> Self:
        self.fit_, self.kernel_weights_ = fit, fit.kernel_weights()
        return self._adopt_evidence(fit.linear, fit.encoding)

    def _predictor(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.fit_.predictor(X)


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
