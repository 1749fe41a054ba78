"""One fitted linear model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Array, Floats, Integers, as_finite
from finalist.errors import InputError
from finalist.models.sparse.encoding import Columns, Encoding
from finalist.models.sparse.families import family_named
from finalist.models.sparse.sample import checked_offset


class FeatureGroups(NamedTuple):
    """Group g holds `features[starts[g] : starts[g + 1]]`."""

    names: Sequence[str]
    features: Integers
    starts: Integers


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Coefficients in the user's units, and all that is needed to apply them to new rows."""

    family: str
    encoding: Encoding
    groups: FeatureGroups
    coefs: Floats
    intercept: float
    classes: Array | None
    needs_offset: bool

    def predictor(self, X: Any, offset: Any = None) -> Floats:
        """offset + intercept + Xβ. Columns are matched by name where both sides have names."""
        if self.needs_offset and offset is None:
            raise InputError("The model was fitted with an offset.", "Give `offset=` here too.")
        matrix = self.encoding.matrix(Columns.of(X))
        with np.errstate(invalid="ignore", over="ignore"):
            predictor = matrix @ self.coefs + self.intercept
        if not np.isfinite(predictor).all():
            for feature, name in enumerate(self.encoding.features):
                as_finite(matrix[:, feature], name)
        return predictor if offset is None else predictor + checked_offset(offset, len(matrix))

    def mean(self, X: Any, offset: Any = None) -> Floats:
        """The target's expected value: for classes, the probability of the later one."""
        return family_named(self.family).mean(self.predictor(X, offset))

    def kept(self) -> dict[str, dict[str, float]]:
        """The groups with a nonzero coefficient, each with its features' coefficients."""
        names = self.encoding.features
        return {
            group: {names[feature]: float(self.coefs[feature]) for feature in features.tolist()}
            for group, features in self._nonzero_groups()
        }

    def _nonzero_groups(self) -> Iterator[tuple[str, Integers]]:
        names, features, starts = self.groups
        nonzero = np.logical_or.reduceat(self.coefs[features] != 0, starts[:-1])
        for group in np.flatnonzero(nonzero).tolist():
            yield names[group], features[starts[group] : starts[group + 1]]


def labels_of(predictor: Floats, classes: Array) -> Array:
    """The likelier of two classes; the earlier on a tie."""
    return np.asarray(classes[(predictor > 0).astype(int)])
