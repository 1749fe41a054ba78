"""Least squares on tall data depends on the rows only through their moments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.datafits import Gaussian
from finalist.solver.design import Scaling
from finalist.solver.design.dense import DenseDesign, gathered
from finalist.solver.problem import Problem

_ROWS_PER_COLUMN = 3
_MOST_COLUMNS = 2000
_FEWEST_CELLS = 50_000
_TIGHTEST_GAP = 1e-9  # forming the products loses digits
_FAINTEST_SQUARE = 1e-9
_CHUNK_CELLS = 2**20


def compression_pays(rows: int, columns: int, max_gap: float) -> bool:
    tall = rows > _ROWS_PER_COLUMN * columns and rows * columns > _FEWEST_CELLS
    return tall and columns <= _MOST_COLUMNS and max_gap >= _TIGHTEST_GAP


@dataclass(frozen=True, eq=False)
class Moments:
    """Of the columns of X and then of y, over some rows. Those of separate rows add up."""

    weight: float
    means: Floats
    scatter: Floats
    """The weighted sums of products about the means."""

    @classmethod
    def of(cls, X: Floats, y: Floats, weights: Floats, rows: Integers) -> Self:
        """X is `readable`, and y is rows × outputs. Each of `rows` has weight."""
        # Moments about a row of the data lose no digits, and are exactly zero for a constant.
        heaviest = rows[weights[rows].argmax()]
        every, ones = np.arange(X.shape[1]), np.ones(X.shape[1])
        origin, width = np.append(X[heaviest], y[heaviest]), X.shape[1] + y.shape[1]
        products, split = np.zeros((width + 1, width + 1)), X.shape[1]
        step = max(_CHUNK_CELLS // width, 256)
        with np.errstate(invalid="ignore", over="ignore"):
            for start in range(0, len(rows), step):
                some = rows[start : start + step]
                chunk = gathered(X, some, every, origin[:split], ones)
                rest = np.vstack([(y[some] - origin[split:]).T, np.ones(len(some))])
                if (weights[some] != 1).any():
                    chunk *= np.sqrt(weights[some])
                    rest *= np.sqrt(weights[some])
                products[:split, :split] += chunk @ chunk.T
                products[split:] += np.hstack([rest @ chunk.T, rest @ rest.T])
            products[:, split:] = products[split:].T
            weight, sums = float(products[-1, -1]), products[-1, :-1]
            scatter = products[:-1, :-1] - np.outer(sums, sums / weight)
            return cls(weight, origin + sums / weight, scatter)

    def __add__(self, other: "Moments") -> "Moments":
        """Chan's update, which subtracts no sums of squares."""
        weight = self.weight + other.weight
        with np.errstate(invalid="ignore", over="ignore"):
            apart = other.means - self.means
            between = np.outer(apart, apart * (self.weight * other.weight / weight))
            means = self.means + apart * (other.weight / weight)
            return Moments(weight, means, self.scatter + other.scatter + between)

    def about(self, centred: bool) -> tuple[Floats, Floats]:
        """The centres, which are the means or zero, and the mean products about them."""
        if centred:
            return self.means, self.scatter / self.weight
        with np.errstate(invalid="ignore", over="ignore"):
            products = self.scatter / self.weight + np.outer(self.means, self.means)
        return np.zeros(len(self.means)), products


def nearly_collinear(products: Floats, features: Integers) -> bool:
    """Whether these columns, bar constants, have a direction too faint for products to hold."""
    varied = features[products.diagonal()[features] > 0]
    lengths = np.sqrt(products.diagonal()[varied])
    correlations = products[np.ix_(varied, varied)] / lengths / lengths[:, None]
    return bool(np.linalg.eigvalsh(correlations).min(initial=1) < _FAINTEST_SQUARE)


def compressed(products: Floats, scaling: Scaling, free: Integers) -> Problem:
    """A problem with these mean products of X and y, on no more rows than they have columns.

    Its rows are R with RᵀR = [X y]ᵀ W [X y]. It has no intercept: centring took care of that.
    """
    from scipy.linalg.lapack import dpstrf

    features = len(scaling.factors)
    lengths = np.sqrt(np.maximum(products.diagonal(), 0))
    units = np.where(lengths > 0, lengths, 1.0)  # so that a small column is not taken for none
    factor, pivots, rank, _ = dpstrf(products / units / units[:, None])
    rank = max(rank, 1)
    root = np.triu(factor[:rank])[:, np.argsort(pivots)] * lengths * np.sqrt(rank)
    X = np.asfortranarray(root[:, :features] * scaling.factors)
    design = DenseDesign.of(X, np.ones(rank), centred=False, scaled=False)
    design = replace(design, height=_ROWS_PER_COLUMN)  # at least
    y = root[:, features:].T.copy()
    return Problem(design, Gaussian(y, design.weights), np.zeros_like(y), free)
