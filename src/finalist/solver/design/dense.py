"""A dense design, in either memory order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.columns import DenseColumns
from finalist.solver.compiled import bare_kernel, kernel
from finalist.solver.design import Scaling, rows_and_shares

_FEWEST_CELLS_TO_COPY = 500_000


@dataclass(frozen=True, eq=False)
class DenseDesign:
    """The matrix (X[rows] − centres) · factors."""

    X: Floats
    rows: Integers
    weights: Floats
    centred: bool
    scaling: Scaling
    height: float
    sparse = False

    @classmethod
    def of(cls, X: Floats, weights: Floats, *, centred: bool, scaled: bool) -> Self:
        X = readable(X)
        rows, shares = rows_and_shares(weights)
        # Moments about a row of the data lose no digits, and are exactly zero for a constant.
        origin = X[shares.argmax()].copy() if centred else np.zeros(X.shape[1])
        moments = _moments_by_column if X.flags.f_contiguous else _moments_by_row
        means, squares = np.zeros((2, len(origin)))
        moments(X, shares, origin, means, squares)
        with np.errstate(invalid="ignore", over="ignore"):
            means *= centred
            scaling = Scaling.of(origin + means, squares - means**2, scaled)
        return cls(X, rows, shares[rows], centred, scaling, len(rows) / X.shape[1])

    @property
    def lengths(self) -> Floats:
        return self.scaling.spreads * self.scaling.factors

    @property
    def stored(self) -> int:
        return len(self.rows) * len(self.scaling.factors)

    def columns(self, features: Integers) -> Floats:
        centres, _, factors = self.scaling
        return gathered(self.X, self.rows, features, centres[features], factors[features])

    def correlate(self, residuals: Floats) -> Floats:
        padded = np.zeros((len(residuals), len(self.X)))
        padded[:, self.rows] = residuals
        if self.centred:  # centring the residuals is centring the columns
            padded[:, self.rows] -= np.outer(padded.sum(axis=1), self.weights)
        products = padded @ self.X
        products *= self.scaling.factors
        return products

    def quick_correlate(self) -> Callable[[Floats], Floats]:
        if self.height > 1 or self.X.size < _FEWEST_CELLS_TO_COPY:
            return self.correlate
        centres, _, factors = self.scaling
        copy = gathered(self.X, self.rows, np.arange(len(centres)), centres, factors, np.float32)
        if not copy.flags.c_contiguous:
            return lambda residuals: residuals.astype(np.float32) @ copy.T

        def correlate(residuals: Floats) -> Floats:
            products = np.empty((len(copy), len(residuals)), np.float32)
            vectors = DenseColumns(np.ascontiguousarray(residuals, np.float32))
            _correlate_each(copy, vectors, np.arange(len(residuals)), products)
            return products.T

        return correlate


def readable(X: Floats) -> Floats:
    """X as the kernels take it: in one block, and read-only, or Numba would compile for both."""
    X = X.view() if X.flags.forc else np.ascontiguousarray(X)
    X.flags.writeable = False
    return X


def gathered(
    X: Floats,
    rows: Integers,
    features: Integers,
    centres: Floats,
    factors: Floats,
    dtype: type = np.float64,
) -> Floats:
    """(x − centre) · factor as features × rows, copied in the order that X lies in memory."""
    by_column = X.flags.f_contiguous
    out: Floats = np.empty((len(features), len(rows)), dtype, order="C" if by_column else "F")
    gather = _gather_columns if by_column else _gather_rows
    gather(X, rows, features, centres, factors, out if by_column else out.T)
    return out


@kernel
def _moments_by_column(
    X: Floats, weights: Floats, origin: Floats, means: Floats, squares: Floats
) -> None:
    for feature in range(len(origin)):
        mean = 0.0
        square = 0.0
        for row in range(len(weights)):
            value = X[row, feature] - origin[feature]
            mean += weights[row] * value
            square += weights[row] * value * value
        means[feature] = mean
        squares[feature] = square


@kernel
def _moments_by_row(
    X: Floats, weights: Floats, origin: Floats, means: Floats, squares: Floats
) -> None:
    for row in range(len(weights)):
        weight = weights[row]
        for feature in range(len(origin)):
            value = X[row, feature] - origin[feature]
            means[feature] += weight * value
            squares[feature] += weight * value * value


@kernel
def _gather_columns(
    X: Floats, rows: Integers, features: Integers, centres: Floats, factors: Floats, out: Floats
) -> None:
    for position in range(len(features)):
        feature = features[position]
        centre = centres[position]
        factor = factors[position]
        for index in range(len(rows)):
            out[position, index] = (X[np.uintp(rows[index]), feature] - centre) * factor


@kernel
def _gather_rows(
    X: Floats, rows: Integers, features: Integers, centres: Floats, factors: Floats, out: Floats
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for position in range(len(features)):
            value = X[row, np.uintp(features[position])]
            out[index, position] = (value - centres[position]) * factors[position]


@bare_kernel
def _correlate_each(columns: Floats, vectors: DenseColumns, slots: Integers, out: Floats) -> None:
    """For a few vectors, BLAS spends longer rearranging the columns than this takes."""
    for feature in range(len(columns)):
        vectors.correlate(slots, columns[feature], out[feature])
