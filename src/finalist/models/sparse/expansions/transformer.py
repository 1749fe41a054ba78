"""An expansion as a step of a scikit-learn pipeline."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from finalist.arrays import Array
from finalist.errors import InputError, listing
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.expansions.splines import Splines
from finalist.models.sparse.expansions.terms import Basis, Recipe


class Expander(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Its penalty is made before any row is seen, so the rows must not decide a term's width."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, X: Any, y: Any = None) -> Self:
        columns, recipe = Columns.of(X), self.recipe
        if isinstance(recipe, Splines):
            recipe = replace(recipe, equal_widths=True)
        basis = Basis.learn(recipe, columns, np.ones(columns.rows))
        if text := basis.encoding.levels:
            raise InputError(
                f"In a pipeline, {recipe.kind} take numbers only, and not {listing(text)}.",
                f"Give the estimator the whole expansion: SparseRegressor({recipe.kind}(columns)).",
            )
        self.basis_, self.n_features_in_ = basis, len(columns.names)
        return self

    def transform(self, X: Any) -> Any:
        """Named columns give a Polars frame, which takes the features' names to the next step."""
        check_is_fitted(self)
        features = self.basis_.features(Columns.of(X))
        if not self.basis_.encoding.named:
            return features.values
        import polars as pl

        return pl.from_numpy(features.values, list(features.names), orient="row")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.basis_.names, dtype=object)
