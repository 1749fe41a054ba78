"""The scikit-learn estimators."""

from dataclasses import replace
from typing import Any, Self

from numpy.typing import ArrayLike

from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.tuned import TunedClassifier, TunedEstimator, TunedRegressor
from finalist.models.sparse.tuning import SparseFit, fit_sparse
from finalist.risk.duplicates import Duplicates
from finalist.risk.losses import LossLike
from finalist.selection.rule import Tolerance

_PARAMETERS = """
    Parameters
    ----------
    penalty
        Such as `L1()` or `GroupL2(groups)`.
    family
        A regressor's is "gaussian" (multi-task if y has several columns) or "poisson".
        A classifier's is "binomial" for two classes and "multinomial" for more.
    alpha
        The penalty's strength (of `L0`, the size). If None, `select` picks it from the path.
    cv
        A number of folds, which are shuffled, stratified for classes, and keep duplicate rows
        together; or a scikit-learn splitter.
    tolerance
        Take the sparsest model whose cross-validated loss is within this of the least; or "1se".
    loss
        What models are compared by: by default squared error, Poisson deviance or Brier loss.
    holdout
        A share of the rows to keep out of all training, to bound the final model's risk.
    duplicates
        Copies of a row stay "together" in every split, unless they are "independent" draws.
    subsamples
        Fit again on this many random halves of the rows, to see how often each group is kept.
    confidence
        Of that bound, and of the contenders.
    max_gap, fit_intercept, standardize
        As in `fit_path`.
    random_state
        Seeds the splits and resamples.

    Attributes
    ----------
    coef_, intercept_, features_
        In the units of X, with a name for each feature. `coef_` is outputs × features where there
        are several outputs, as elsewhere in scikit-learn.
    groups_
        The groups kept, each a mapping from feature to coefficient.
    stability_
        For every group, the share of the `subsamples` that keep it; None without them.
    alpha_, gap_
        The strength used, and the duality gap reached (None if the penalty allows none).
    exact_
        With `L0`, whether the subset is proved the best of its size; otherwise None.
    selection_
        The `Selection` among the path's points; None if `alpha` was given.
    holdout_
        A `Selection` of the final model alone on the rows held out, or None.
    """


class _SparseEstimator(TunedEstimator):
    def __init__(
        self,
        penalty: Penalty,
        *,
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
        fit_intercept: bool = True,
        standardize: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.penalty = penalty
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
        time: ArrayLike | None = None,
    ) -> Self:
        """X is an array, a sparse matrix or a data frame; a text column becomes one group.

        Rows with the same label in `clusters` stay on one side of every split. With `time`, each
        split trains on the past and scores what follows.
        """
        sample, family = self._sample(X, y, sample_weight, offset, clusters, time)
        objective = Objective(
            self.penalty, family, self.fit_intercept, self.standardize, self.max_gap
        )
        return self._adopt(fit_sparse(sample, objective, self._tuning))

    def _adopt(self, fit: SparseFit) -> Self:
        model = fit.model
        self.fit_, self.exact_ = fit, fit.exact
        self.coef_, self.intercept_ = model.coefs.T, model.intercept
        self.features_, self.groups_ = list(model.encoding.features), model.kept()
        return self._adopt_evidence(fit, model.encoding)

    def set_params(self, **params: Any) -> Self:
        """A penalty's own settings can be reached too, as in `penalty__l1_ratio`."""
        names = [name for name in params if name.startswith("penalty__")]
        settings = {name.removeprefix("penalty__"): params.pop(name) for name in names}
        super().set_params(**params)
        if settings:
            self.penalty = replace(self.penalty, **settings)  # type: ignore[type-var]
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not getattr(self.penalty, "orthonormalize", False)
        return tags


class SparseRegressor(_SparseEstimator, TunedRegressor):
    __doc__ = "Penalised least squares or Poisson regression, with α chosen by `select`.\n"
    __doc__ += _PARAMETERS


class SparseClassifier(_SparseEstimator, TunedClassifier):
    __doc__ = "Penalised logistic regression, with α chosen by `select`.\n" + _PARAMETERS


def estimator_of(fit: SparseFit) -> SparseRegressor | SparseClassifier:
    """The fitted estimator that would have made `fit`."""
    kind = SparseRegressor if fit.model.classes is None else SparseClassifier
    return kind(**vars(fit.objective), **vars(fit.tuning))._adopt(fit)._adopt_family(fit.model)
