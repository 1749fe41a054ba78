"""The intercept and the unpenalised features, which are always at their best."""

from typing import NamedTuple, Self

import numpy as np

from finalist.arrays import Floats
from finalist.solver.compiled import kernel
from finalist.solver.datafits import Datafit, Slopes

_MOST_STEPS = 100
_MOST_HALVINGS = 60
RANK_TOLERANCE = 1e-11
"""Among columns of unit length, a shorter direction is taken for rounding."""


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
        vectors, sizes, basis = np.linalg.svd(units, full_matrices=False)
        real = sizes > RANK_TOLERANCE
        recipe = (vectors[:, real] / sizes[real]).T / lengths
        return cls(basis[real] / np.sqrt(weights), recipe)


def settle(
    datafit: Datafit, basis: Floats, predictor: Floats, slopes: Slopes, precision: float
) -> float:
    """Move `predictor` along `basis` to the least loss; return that, and write the slopes there.

    Duality gaps rely on the residual being orthogonal to the basis, to `precision`.
    """
    loss, imbalance = _evaluate(datafit, basis, predictor, slopes)
    rounding = 1e-13 + 1e-16 * predictor.size  # of the loss, which is a long sum
    for _ in range(_MOST_STEPS):
        if not (imbalance > precision and loss < np.inf):
            break
        start, step = predictor.copy(), _newton_step(basis, slopes) @ basis
        last_loss, last_imbalance = loss, imbalance
        for _ in range(_MOST_HALVINGS):
            np.add(start, step, out=predictor)
            loss, imbalance = _evaluate(datafit, basis, predictor, slopes)
            if loss <= last_loss * (1 + rounding):
                break
            step /= 2
        if imbalance >= last_imbalance and loss >= last_loss * (1 - rounding):
            break
    return loss


def _newton_step(basis: Floats, slopes: Slopes) -> Floats:
    """Outputs × vectors."""
    gradients = slopes.residual @ basis.T
    if len(basis) == 1 and not len(slopes.coupling):
        return gradients / (slopes.curvature @ np.square(basis).T)
    hessians = np.array([(basis * curvature) @ basis.T for curvature in slopes.curvature])
    hessians += np.eye(len(basis)) * (1e-14 * hessians.max())
    if not len(slopes.coupling):
        return np.linalg.solve(hessians, gradients[..., None])[..., 0]
    links = (slopes.coupling[:, None] * basis).reshape(gradients.size, -1)
    joint = -links @ links.T
    outputs = np.arange(len(gradients))
    joint.reshape(gradients.shape * 2)[outputs, :, outputs] += hessians
    return np.linalg.solve(joint, gradients.ravel()).reshape(gradients.shape)


@kernel
def _evaluate(
    datafit: Datafit, basis: Floats, predictor: Floats, slopes: Slopes
) -> tuple[float, float]:
    """The loss, and its largest slope along the basis over the residual's absolute sum."""
    loss = datafit.evaluate(predictor, slopes)
    residual = slopes.residual
    mass = 0.0
    largest = 0.0
    for output in range(len(residual)):
        for row in range(residual.shape[1]):
            mass += abs(residual[output, row])
        for vector in range(len(basis)):
            slope = 0.0
            for row in range(residual.shape[1]):
                slope += basis[vector, row] * residual[output, row]
            largest = max(largest, abs(slope))
    return loss, largest / mass
