"""The intercept and the unpenalised features, which are always at their best."""

from typing import NamedTuple, Self

import numpy as np

from finalist.arrays import Floats
from finalist.solver.compiled import kernel, leaf
from finalist.solver.datafits import Datafit, Slopes, evaluate, hessian_product
from finalist.solver.vectors import add_multiple, dot

_MOST_STEPS = 100
_MOST_HALVINGS = 60
_RANK_TOLERANCE = 1e-9


class FreeSpace(NamedTuple):
    """The predictors that cost no penalty."""

    basis: Floats
    """Vectors × rows, orthonormal under the rows' weights."""
    recipe: Floats
    """Vectors × the columns that they were made from."""

    @classmethod
    def spanned_by(cls, columns: Floats, weights: Floats) -> Self:
        lengths = np.sqrt(columns**2 @ weights)
        lengths[lengths == 0] = np.inf
        units = columns * np.sqrt(weights) / lengths[:, None]
        vectors, sizes, _ = np.linalg.svd(units, full_matrices=False)
        real = sizes > _RANK_TOLERANCE
        recipe = (vectors[:, real] / sizes[real]).T / lengths
        return cls(recipe @ columns, recipe)


def settle(
    datafit: Datafit, basis: Floats, predictor: Floats, slopes: Slopes, precision: float
) -> float:
    """Move `predictor` along `basis` to the least loss; return that, and write the slopes there.

    Duality gaps rely on the residual being orthogonal to the basis, to `precision`.
    """
    loss, size = evaluate(datafit, predictor, slopes), np.inf
    direction = np.empty_like(predictor)
    for _ in range(_MOST_STEPS):
        last_size, size = size, _newton_direction(basis, slopes, precision, direction)
        if not size > precision:
            break
        last_loss, start = loss, predictor.copy()
        for _ in range(_MOST_HALVINGS):
            np.add(start, direction, out=predictor)
            loss = evaluate(datafit, predictor, slopes)
            if loss <= last_loss * (1 + 1e-13):
                break
            direction /= 2
        if size >= last_size and loss >= last_loss:  # only rounding is left
            break
    return loss


@kernel
def _newton_direction(basis: Floats, slopes: Slopes, precision: float, direction: Floats) -> float:
    """Return the gradient's length, as a share of the residual's absolute sum.

    If that is above `precision`, write Newton's step, found by conjugate gradients.
    """
    outputs, rows = direction.shape
    remainder = np.empty(outputs * len(basis))
    _project(basis, slopes.residual, remainder)
    mass = 0.0
    for output in range(outputs):
        for row in range(rows):
            mass += abs(slopes.residual[output, row])
            direction[output, row] = 0.0
    first = size = dot(remainder, remainder)
    if not first**0.5 > precision * mass:
        return 0.0
    search = np.zeros(len(remainder))
    product = np.empty(len(remainder))
    image, bent, scratch = np.empty((outputs, rows)), np.empty((outputs, rows)), np.zeros(rows)
    previous = size
    for _ in range(2 * len(remainder)):
        for output in range(outputs):
            for row in range(rows):
                image[output, row] = 0.0
            for vector in range(len(basis)):
                index = output * len(basis) + vector
                search[index] = remainder[index] + size / previous * search[index]
                add_multiple(search[index], basis[vector], image[output])
        hessian_product(slopes, image, bent, scratch)
        _project(basis, bent, product)
        length = size / dot(search, product)
        if not 0 < length < np.inf:
            break
        for output in range(outputs):
            add_multiple(length, image[output], direction[output])
        add_multiple(-length, product, remainder)
        previous, size = size, dot(remainder, remainder)
        if size <= 1e-8 * first:
            break
    return float(first**0.5 / mass)


@leaf
def _project(basis: Floats, vectors: Floats, out: Floats) -> None:
    for output in range(len(vectors)):
        for vector in range(len(basis)):
            out[output * len(basis) + vector] = dot(basis[vector], vectors[output])
