"""The scikit-learn estimators."""

from typing import Any, Self

from numpy.typing import ArrayLike

from finalist.models.sparse.kernels.fitting import LANDMARKS, KernelFit, KernelSettings, fit_kernels
from finalist.models.sparse.kernels.kernel import Kernels
from finalist.models.sparse.tuned import TunedClassifier, TunedEstimator, TunedRegressor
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
    family, alpha, cv, tolerance, loss, holdout, duplicates, subsamples, confidence, max_gap, \
random_state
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
        family: str | None = None,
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
        self.family = family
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
        offset: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """X is an array or a data frame. The other arguments are as in `SparseRegressor.fit`."""
        sample, family = self._sample(X, y, sample_weight, offset, clusters, time)
        settings = KernelSettings(self.kernels, self.landmarks, self.max_gap)
        return self._adopt(fit_kernels(sample, family, settings, self._tuning))

    def _adopt(self, fit: KernelFit) -> Self:
        self.fit_, self.kernel_weights_ = fit, fit.kernel_weights()
        return self._adopt_evidence(fit.linear, fit.encoding)


class KernelRegressor(_KernelEstimator, TunedRegressor):
    __doc__ = "Least squares or Poisson regression on a learnt mixture of kernels.\n" + _PARAMETERS


class KernelClassifier(_KernelEstimator, TunedClassifier):
    __doc__ = "Logistic regression on a learnt mixture of kernels.\n" + _PARAMETERS


def estimator_of(fit: KernelFit) -> KernelRegressor | KernelClassifier:
    """The fitted estimator that would have made `fit`."""
    kind = KernelRegressor if fit.model.classes is None else KernelClassifier
    estimator = kind(**fit.settings._asdict(), **vars(fit.linear.tuning))
    return estimator._adopt(fit)._adopt_family(fit.model)
