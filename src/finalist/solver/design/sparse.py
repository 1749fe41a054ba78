"""A sparse design, which stays sparse: the intercept takes up the means of its columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel
from finalist.solver.design import Scaling, rows_and_shares

_CROWDED = 0.5


@dataclass(frozen=True, eq=False)
class SparseDesign:
    """The matrix (X[rows] − centres) · factors, for X in canonical CSR or CSC form.

    Only columns that are mostly nonzero have a centre. The others' means are below their spreads,
    so they do little harm to the conditioning.
    """

    X: Any
    rows: Integers
    weights: Floats
    centred: bool
    scaling: Scaling
    height: float
    sparse = True

    @classmethod
    def of(cls, X: Any, weights: Floats, *, centred: bool, scaled: bool) -> Self:
        rows, shares = rows_and_shares(weights)
        cells = X.indptr, X.indices, X.data, X.format == "csc"
        origin, (count, share, mean, square) = np.zeros(X.shape[1]), np.zeros((4, X.shape[1]))
        if centred:  # moments about a row lose no digits, and are exactly zero for a constant
            origin = X[[shares.argmax()]].toarray()[0]
        _moments(*cells, shares, origin, count, share, mean, square)
        with np.errstate(invalid="ignore", over="ignore"):
            zeros = np.where(count == len(rows), 0.0, 1 - share)
            mean = (mean - zeros * origin) * centred
            variances = square + zeros * origin**2 - mean**2
            centres = np.where(share > _CROWDED, origin + mean, 0.0)
        scaling = Scaling.of(centres, np.where(count > 0, variances, 0 * square), scaled)
        return cls(X, rows, shares[rows], centred, scaling, len(rows) / X.shape[1])

    @property
    def lengths(self) -> Floats:
        return self.scaling.spreads * self.scaling.factors

    @property
    def stored(self) -> int:
        return int(self.X.nnz + len(self.rows) * np.count_nonzero(self.scaling.centres))

    def columns(self, features: Integers) -> Any:
        columns = self.X[:, features].T.tocsr()
        if len(self.rows) < columns.shape[1]:
            columns = columns[:, self.rows]
        if (centres := self.scaling.centres[features]).any():
            columns -= csr_array(centres[:, None]) @ csr_array(np.ones((1, len(self.rows))))
        columns.data *= np.repeat(self.scaling.factors[features], np.diff(columns.indptr))
        return columns

    def correlate(self, residuals: Floats) -> Floats:
        padded = np.zeros((self.X.shape[0], len(residuals)), self.X.dtype)
        padded[self.rows] = residuals.T
        products: Floats = self.X.T @ padded
        crowded = np.flatnonzero(self.scaling.centres)
        products[crowded] -= np.outer(self.scaling.centres[crowded], padded.sum(axis=0))
        products *= self.scaling.factors[:, None]
        return products.T

    def quick_correlate(self) -> Callable[[Floats], Floats]:
        centres, _, factors = self.scaling
        if centres.any() or (np.abs(np.log10(factors[factors > 0])) > 10).any():
            return self.correlate
        X = type(self.X)(
            (self.X.data.astype(np.float32), self.X.indices, self.X.indptr), self.X.shape
        )
        scaling = self.scaling._replace(factors=factors.astype(np.float32))
        return replace(self, X=X, scaling=scaling).correlate


@kernel
def _moments(
    starts: Integers,
    indices: Integers,
    values: Floats,
    by_column: bool,
    weights: Floats,
    origin: Floats,
    counts: Floats,
    shares: Floats,
    means: Floats,
    squares: Floats,
) -> None:
    """For each feature, sums over its stored cells."""
    for line in range(len(starts) - 1):
        for place in range(starts[line], starts[line + 1]):
            row = indices[place] if by_column else line
            feature = line if by_column else indices[place]
            weight, value = weights[row], values[place] - origin[feature]
            counts[feature] += weight > 0
            shares[feature] += weight
            means[feature] += weight * value
            squares[feature] += weight * value * value
