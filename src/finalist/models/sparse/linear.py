"""One fitted linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Array, Flags, Floats, Integers
from finalist.errors import InputError
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.sample import checked_offset


class ModelGroups(NamedTuple):
    """Group g holds `features[starts[g] : starts[g + 1]]`."""

    names: Sequence[str]
    features: Integers
    starts: Integers
    kept: Flags


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Coefficients in the user's units, and all that is needed to apply them to new rows."""

    family: str
    encoding: Encoding
    groups: ModelGroups
    coefs: Floats
    """One for each feature, or features × `outputs`."""
    intercept: float | Floats
    classes: Array | None
    needs_offset: bool
    outputs: list[str] | None = None

    def predictor(self, X: Any, offset: Any = None) -> Floats:
        """offset + intercept + Xβ. Columns are matched by name where both sides have names."""
        return self.completed(Columns.of(X).by_rows(self._products), offset)

    def _products(self, X: Columns) -> Floats:
        matrix = self.encoding.matrix(X)
        with np.errstate(invalid="ignore", over="ignore"):
            products: Floats = matrix @ self.coefs
        if not np.isfinite(products).all():
            self.encoding.refuse_non_finite(matrix)
        return products

    def completed(self, products: Floats, offset: Any) -> Floats:
        """From Xβ to the predictor."""
        if self.needs_offset and offset is None:
            raise InputError("The model was fitted with an offset.", "Give `offset=` here too.")
        predictor = products + self.intercept
        if offset is not None:
            predictor += checked_offset(offset, len(predictor), self.outputs)
        return predictor

    def kept(self) -> dict[str, dict[str, Any]]:
        """The groups in use, each with its features' coefficients: lists, for several outputs."""
        names, features, starts, kept = self.groups
        return {
            names[group]: {
                self.encoding.features[feature]: self.coefs[feature].tolist()
                for feature in features[starts[group] : starts[group + 1]].tolist()
            }
            for group in np.flatnonzero(kept).tolist()
        }
