"""A checked sample, from which any subset of the rows can be fitted."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from finalist.arrays import Array, Floats, as_finite, as_weights, one_per_row
from finalist.errors import InputError
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.families import family_named


@dataclass(frozen=True, eq=False)
class Sample:
    X: Columns
    y: Floats
    """For classes, each row's position in `classes`. For several targets, rows × targets."""
    classes: Array | None
    outputs: list[str] | None
    """The classes or targets, where each has coefficients of its own."""
    weights: Floats | None
    offset: Floats | None
    clusters: Any = None
    time: Any = None

    @classmethod
    def checked(
        cls,
        X: Any,
        y: Any,
        family: str,
        weights: Any = None,
        offset: Any = None,
        clusters: Any = None,
        time: Any = None,
    ) -> Self:
        if y is None:
            raise InputError("A fit requires y to be passed, but the target y is None.")
        columns = Columns.of(X)
        rows = columns.rows
        numbers, classes, outputs = family_named(family).read_target(y, rows)
        weights = None if weights is None else as_weights(weights, rows, "sample_weight")
        offset = None if offset is None else checked_offset(offset, rows, outputs)
        return cls(columns, numbers, classes, outputs, weights, offset, clusters, time)

    def of_rows(self, span: slice, X: Columns) -> "Sample":
        """What scoring those rows needs, given their X."""
        offset = None if self.offset is None else self.offset[span]
        return Sample(X, self.y[span], self.classes, self.outputs, None, offset)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def row_offsets(self) -> Floats:
        """Rows × outputs."""
        shape = len(self.y), len(self.outputs or [None])
        return np.broadcast_to(0.0, shape) if self.offset is None else self.offset.reshape(shape)


def checked_offset(offset: Any, rows: int, outputs: list[str] | None) -> Floats:
    if outputs is None:
        return as_finite(one_per_row(offset, rows, "offset"), "offset")
    if np.shape(offset) != (rows, len(outputs)):
        raise InputError(
            f"offset must have {rows:,} rows, and a column for each of {len(outputs):,} classes "
            f"or targets; its shape is {np.shape(offset)}."
        )
    return as_finite(offset, "offset")
