"""The best intercept for a given predictor."""

import numpy as np

from finalist.arrays import Floats
from finalist.solver.compiled import kernel
from finalist.solver.datafits import Datafit
from finalist.solver.vectors import total

_MOST_STEPS = 100


@kernel
def settle_intercept(
    datafit: Datafit, free: bool, predictor: Floats, residual: Floats, curvature: Floats
) -> None:
    """Shift `predictor` until the residual sums to zero, if `free`, and differentiate there.

    Newton's method, kept inside a bracket. The duality gap relies on that sum.
    """
    low = -np.inf
    high = np.inf
    shift = 0.0
    step = np.inf
    for _ in range(_MOST_STEPS):
        datafit.differentiate(predictor, residual, curvature)
        size = 0.0
        for row in range(len(residual)):
            size += abs(residual[row])
        last_step = step
        step = total(residual) / total(curvature)
        if not free or abs(total(residual)) <= 1e-14 * size or step == last_step:
            return
        low = shift if step > 0 else low
        high = high if step > 0 else shift
        if not low < shift + step < high:
            step = (low + high) / 2 - shift
        if not np.isfinite(step):
            return
        shift += step
        for row in range(len(predictor)):
            predictor[row] += step
