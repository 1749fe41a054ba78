"""The design matrix: dense or sparse, centred and scaled without being copied."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from finalist.arrays import Floats, Integers


class Scaling(NamedTuple):
    """A design's column is (x − centre) · factor."""

    centres: Floats
    spreads: Floats
    """The root mean square about the mean (about zero, without an intercept). It is exactly zero
    for a constant, and not finite if the column holds NaN or infinity."""
    factors: Floats

    @classmethod
    def of(cls, centres: Floats, variances: Floats, scaled: bool) -> Self:
        with np.errstate(invalid="ignore", over="ignore"):
            spreads = np.sqrt(np.maximum(variances, 0))
            sizes = spreads if scaled else np.ones(len(spreads))
            factors = np.divide(1, sizes, out=np.zeros(len(sizes)), where=spreads > 0)
        return cls(centres, spreads, factors)


class Design(Protocol):
    """Rows × features. Rows of weight zero are left out."""

    @property
    def weights(self) -> Floats:
        """One for each row; they sum to one."""

    @property
    def lengths(self) -> Floats:
        """Each column's spread."""

    @property
    def centred(self) -> bool:
        """Whether there is an intercept. Even so, most columns of a sparse design keep a mean."""

    @property
    def sparse(self) -> bool: ...

    @property
    def height(self) -> float:
        """How many rows the data have for each feature."""

    @property
    def stored(self) -> int:
        """At most how many values all the `columns` hold."""

    def columns(self, features: Integers) -> Any:
        """Features × rows: an array, or for a sparse design a CSR array."""

    def correlate(self, residuals: Floats) -> Floats:
        """Vectors × features, from vectors × rows."""

    def quick_correlate(self) -> Callable[[Floats], Floats]:
        """As `correlate`, in single precision where that repays a copy of half X's size."""


def dense_columns(design: Design, features: Integers) -> Floats:
    """For a few features only."""
    columns = design.columns(features)
    return np.asarray(columns.toarray() if design.sparse else columns)


def rows_and_shares(weights: Floats) -> tuple[Integers, Floats]:
    """The rows that have weight, and every row's share of it."""
    shares = weights / weights.max()
    shares /= shares.sum()
    return np.flatnonzero(shares), shares
