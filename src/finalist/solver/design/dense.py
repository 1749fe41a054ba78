"""A dense design, in either memory order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel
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
    tall: bool
    sparse = False

    @classmethod
    def of(cls, X: Floats, weights: Floats, *, centred: bool, scaled: bool) -> Self:
        X = X.view() if X.flags.forc else np.ascontiguousarray(X)
        X.flags.writeable = False  # or Numba would compile once for each setting
        rows, shares = rows_and_shares(weights)
        # Moments about a row of the data lose no digits, and are exactly zero for a constant.
        origin = X[shares.argmax()].copy() if centred else np.zeros(X.shape[1])
        moments = _moments_by_column if X.flags.f_contiguous else _moments_by_row
        means, squares = np.zeros((2, len(origin)))
        moments(X, shares, origin, means, squares)
        with np.errstate(invalid="ignore", over="ignore"):
            means *= centred
            scaling = Scaling.of(origin + means, squares - means**2, scaled)
        return cls(X, rows, shares[rows], centred, scaling, len(rows) > X.shape[1])

    @property
    def lengths(self) -> Floats:
        return self.scaling.spreads * self.scaling.factors

    def columns(self, features: Integers) -> Floats:
        centres, _, factors = self.scaling
        columns = np.empty((len(features), len(self.rows)))
        _gather_columns(self.X, self.rows, features, centres, factors, columns)
        return columns

    def correlate(self, residuals: Floats) -> Floats:
        padded = np.zeros((len(residuals), len(self.X)))
        padded[:, self.rows] = residuals
        if self.centred:  # centring the residuals is centring the columns
            padded[:, self.rows] -= np.outer(padded.sum(axis=1), self.weights)
        products = padded @ self.X
        products *= self.scaling.factors
        return products

    def quick_correlate(self) -> Callable[[Floats], Floats]:
        if self.tall or self.X.size < _FEWEST_CELLS_TO_COPY:
            return self.correlate
        centres, _, factors = self.scaling
        if self.X.flags.f_contiguous:
            copy = np.empty((len(centres), len(self.rows)), np.float32)
            _gather_columns(self.X, self.rows, np.arange(len(copy)), centres, factors, copy)
            return lambda residuals: (copy @ residuals.astype(np.float32).T).T
        copy = np.empty((len(self.rows), len(centres)), np.float32)
        _gather_rows(self.X, self.rows, centres, factors, copy)
        return lambda residuals: residuals.astype(np.float32) @ copy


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
        centre = centres[feature]
        factor = factors[feature]
        for index in range(len(rows)):
            out[position, index] = (X[np.uintp(rows[index]), feature] - centre) * factor


@kernel
def _gather_rows(X: Floats, rows: Integers, centres: Floats, factors: Floats, out: Floats) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for feature in range(len(centres)):
            out[index, feature] = (X[row, feature] - centres[feature]) * factors[feature]
