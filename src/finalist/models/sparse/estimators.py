"""The scikit-learn estimators."""

from dataclasses import replace
from typing import Any, Self

from numpy.typing import ArrayLike

from finalist.models.sparse.expansions.fitting import ExpandedFit, fit_expanded
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.structures import Expansion, expansion_of
from finalist.models.sparse.tuned import TunedClassifier, TunedEstimator, TunedRegressor
from finalist.models.sparse.tuning import SparseFit, fit_sparse
from finalist.risk.duplicates import Duplicates
from finalist.risk.losses import LossLike
from finalist.selection.rule import Tolerance

_PARAMETERS = """
    Parameters
    ----------
    penalty
        Such as `L1()` or `GroupL2(groups)`; or `splines(columns)` or `interactions(columns)`.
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
        penalty: Penalty | Expansion,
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
        expander, penalty = self._parts
        objective = Objective(penalty, family, self.fit_intercept, self.standardize, self.max_gap)
        if expander is None:
            return self._adopt(fit_sparse(sample, objective, self._tuning))
        return self._adopt(fit_expanded(sample, expander.recipe, objective, self._tuning))

    @property
    def _parts(self) -> tuple[Any, Penalty]:
        """The expansion's transformer, if any, and the penalty proper."""
        return self.penalty if isinstance(self.penalty, Expansion) else (None, self.penalty)

    def _adopt(self, fit: SparseFit | ExpandedFit) -> Self:
        model, linear = fit.model, _linear(fit)
        self.fit_, self.exact_ = fit, linear.exact
        self.coef_, self.intercept_ = model.coefs.T, model.intercept
        self.features_, self.groups_ = list(model.encoding.features), model.kept()
        return self._adopt_evidence(linear, fit.encoding)

    def set_params(self, **params: Any) -> Self:
        """A penalty's own settings can be reached too, as in `penalty__l1_ratio`."""
        names = [name for name in params if name.startswith("penalty__")]
        settings = {name.removeprefix("penalty__"): params.pop(name) for name in names}
        super().set_params(**params)
        if settings:
            expander, penalty = self._parts
            penalty = replace(penalty, **settings)  # type: ignore[type-var]
            self.penalty = penalty if expander is None else Expansion(expander, penalty)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = (
            isinstance(self.penalty, Penalty) and not self.penalty.orthonormalize
        )
        return tags


class SparseRegressor(_SparseEstimator, TunedRegressor):
    __doc__ = "Penalised least squares or Poisson regression, with α chosen by `select`.\n"
    __doc__ += _PARAMETERS


class SparseClassifier(_SparseEstimator, TunedClassifier):
    __doc__ = "Penalised logistic regression, with α chosen by `select`.\n" + _PARAMETERS


def estimator_of(fit: SparseFit | ExpandedFit) -> SparseRegressor | SparseClassifier:
    """The fitted estimator that would have made `fit`."""
    kind = SparseRegressor if fit.model.classes is None else SparseClassifier
    linear = _linear(fit)
    estimator = kind(**vars(linear.objective), **vars(linear.tuning))
    if isinstance(fit, ExpandedFit):
        estimator.penalty = expansion_of(fit.basis.recipe, linear.objective.penalty)
    return estimator._adopt(fit)._adopt_family(fit.model)


def _linear(fit: SparseFit | ExpandedFit) -> SparseFit:
    return fit.linear if isinstance(fit, ExpandedFit) else fit
