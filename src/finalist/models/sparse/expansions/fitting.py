"""Fit a sparse model to an expansion's features."""

from dataclasses import dataclass, replace
from typing import Any

from finalist.arrays import Floats
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.expansions.products import Products
from finalist.models.sparse.expansions.splines import Splines, b_splines
from finalist.models.sparse.expansions.terms import Basis, Recipe
from finalist.models.sparse.linear import LinearModel
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.partition import Partition
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning, fit_sparse


@dataclass(frozen=True)
class Curve:
    """What a column's spline adds to the predictor."""

    knots: list[float]
    heights: list[Any]
    """One at each knot: a list, for several outputs."""


@dataclass(frozen=True, eq=False)
class ExpandedFit:
    basis: Basis
    linear: SparseFit
    """On the basis's features. Its penalty is the one that was asked for, which speaks of terms."""

    @property
    def encoding(self) -> Encoding:
        return self.basis.encoding

    @property
    def model(self) -> LinearModel:
        return self.linear.model

    def predictor(self, X: Any, offset: Any = None) -> Floats:
        return self.model.predictor(self.basis.features(Columns.of(X)), offset)

    def centres(self) -> dict[str, float]:
        """The means that are taken from the factors of the products that are kept."""
        recipe = self.basis.recipe
        factors = recipe.multiplied_in(self.model.kept()) if isinstance(recipe, Products) else ()
        return {name: mean for name, mean in self.basis.learnt.items() if name in factors}

    def curves(self) -> dict[str, Curve]:
        """For each spline that is kept."""
        basis, curves = self.basis, {}
        for name in self.model.kept() if isinstance(basis.recipe, Splines) else ():
            if spline := basis.learnt.get(name):
                heights = b_splines(spline["knots"], **spline) @ self.model.coefs[basis.spans[name]]
                curves[name] = Curve(spline["knots"], heights.tolist())
        return curves


def fit_expanded(
    sample: Sample, recipe: Recipe, objective: Objective, tuning: Tuning
) -> ExpandedFit:
    """Learn the basis from the rows that are not held out, and leave the rest to `fit_sparse`."""
    partition = Partition.of(sample, recipe.inputs(sample.X)[1], tuning)
    basis = Basis.learn(recipe, sample.X, partition.training_weights(sample))
    lifted = replace(sample, X=basis.features(sample.X, warn=False))
    on_features = replace(objective, penalty=recipe.fitted_to(objective.penalty, basis.spans))
    linear = fit_sparse(lifted, on_features, tuning, partition)
    return ExpandedFit(basis, replace(linear, objective=objective))
