"""The design matrix, centred and scaled without being copied."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel

_CHUNK = 128
_GRAM_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Design:
    """The matrix (X[rows] − centres) · factors. Rows of weight zero are left out."""

    X: Floats
    rows: Integers
    weights: Floats
    """One for each of `rows`; they sum to one."""
    centred: bool
    centres: Floats
    spreads: Floats
    """The root mean square about the centre; not finite if the column holds NaN or infinity."""
    factors: Floats

    @classmethod
    def of(cls, X: Floats, weights: Floats, *, centred: bool, scaled: bool) -> Self:
        X = X.view() if X.flags.forc else np.ascontiguousarray(X)
        X.flags.writeable = False  # or Numba would compile once for each setting
        weights = weights / weights.max()
        weights /= weights.sum()
        rows = np.flatnonzero(weights)
        # Moments about a row of the data lose no digits, and are exactly zero for a constant.
        origin = X[weights.argmax()].copy() if centred else np.zeros(X.shape[1])
        moments = _moments_by_column if X.flags.f_contiguous else _moments_by_row
        means, squares = moments(X, weights, origin)
        means *= centred
        with np.errstate(invalid="ignore", over="ignore"):
            spreads = np.sqrt(np.maximum(squares - means**2, 0))
            sizes = spreads if scaled else np.ones(len(spreads))
            factors = np.divide(1, sizes, out=np.zeros(len(sizes)), where=spreads > 0)
        return cls(X, rows, weights[rows], centred, origin + means, spreads, factors)

    @property
    def order(self) -> Literal["C", "F"]:
        """X's layout. Each has kernels of its own to compile."""
        return "F" if self.X.flags.f_contiguous else "C"

    def columns(self, features: Integers) -> Floats:
        """Features × rows."""
        return _gather(self.X, self.rows, features, self.centres, self.factors)

    def multiply(self, features: Integers, coefs: Floats) -> Floats:
        """Points × rows, from points × `features`."""
        products = np.zeros((len(coefs), len(self.rows)))
        for start in range(0, len(features), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            first = coefs[:, chunk].any(axis=1).argmax()  # earlier points have yet to use them
            products[first:] += coefs[first:, chunk] @ self.columns(features[chunk])
        return products

    def gram(self, extra: Floats) -> Floats:
        """The weighted products of the columns, with `extra` as one more."""
        features = len(self.factors)
        gram, step = np.zeros((features + 1, features + 1)), max(_GRAM_CELLS // features, 256)
        for start in range(0, len(self.rows), step):
            span = slice(start, start + step)
            rows = self.rows[span]
            unbroken = rows[-1] - rows[0] < len(rows)
            chunk = np.empty((len(rows), features + 1), order=self.order)
            np.subtract(
                self.X[slice(rows[0], rows[-1] + 1) if unbroken else rows],
                self.centres,
                out=chunk[:, :-1],
            )
            chunk[:, -1] = extra[span]
            chunk *= np.sqrt(self.weights[span, None])
            gram += chunk.T @ chunk
        factors = np.append(self.factors, 1.0)
        return np.asarray(gram * factors * factors[:, None])

    def correlate(self, residuals: Floats) -> Floats:
        """Points × features, from points × rows. If `centred`, each residual must sum to zero."""
        padded = np.zeros((len(residuals), len(self.X)))
        padded[:, self.rows] = residuals
        if self.centred:  # a large centre would magnify the rounding left in that sum
            padded[:, self.rows] -= np.outer(residuals.sum(axis=1), self.weights)
        products = padded @ self.X
        products *= self.factors
        return products


@kernel
def _moments_by_column(X: Floats, weights: Floats, origin: Floats) -> tuple[Floats, Floats]:
    means = np.empty(len(origin))
    squares = np.empty(len(origin))
    for feature in range(len(origin)):
        mean = 0.0
        square = 0.0
        for row in range(len(weights)):
            value = X[row, feature] - origin[feature]
            mean += weights[row] * value
            square += weights[row] * value * value
        means[feature] = mean
        squares[feature] = square
    return means, squares


@kernel
def _moments_by_row(X: Floats, weights: Floats, origin: Floats) -> tuple[Floats, Floats]:
    means = np.zeros(len(origin))
    squares = np.zeros(len(origin))
    for row in range(len(weights)):
        weight = weights[row]
        for feature in range(len(origin)):
            value = X[row, feature] - origin[feature]
            means[feature] += weight * value
            squares[feature] += weight * value * value
    return means, squares


@kernel
def _gather(
    X: Floats, rows: Integers, features: Integers, centres: Floats, factors: Floats
) -> Floats:
    columns = np.empty((len(features), len(rows)))
    for position in range(len(features)):
        feature = features[position]
        centre = centres[feature]
        factor = factors[feature]
        for index in range(len(rows)):
            columns[position, index] = (X[np.uintp(rows[index]), feature] - centre) * factor
    return columns
