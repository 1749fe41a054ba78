"""A checked sample, from which any subset of the rows can be fitted."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from finalist.arrays import Array, Floats, as_finite, as_weights, one_per_row
from finalist.errors import InputError
from finalist.models.sparse.encoding import Columns
from finalist.models.sparse.families import family_named


@dataclass(frozen=True, eq=False)
class Sample:
    X: Columns
    y: Floats
    """For classes, each row's position in `classes`."""
    classes: Array | None
    weights: Floats | None
    offset: Floats | None
    clusters: Any = None

    @classmethod
    def checked(
        cls, X: Any, y: Any, family: str, weights: Any, offset: Any, clusters: Any = None
    ) -> Self:
        if y is None:
            raise InputError("A fit requires y to be passed, but the target y is None.")
        columns = Columns.of(X)
        rows = columns.rows
        numbers, classes = family_named(family).read_target(one_per_row(y, rows, "y"))
        return cls(
            columns,
            numbers,
            classes,
            None if weights is None else as_weights(weights, rows, "sample_weight"),
            None if offset is None else checked_offset(offset, rows),
            clusters,
        )

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def row_offsets(self) -> Floats:
        return np.zeros(len(self.y)) if self.offset is None else self.offset


def checked_offset(offset: Any, rows: int) -> Floats:
    return as_finite(one_per_row(offset, rows, "offset"), "offset")
