"""Say when a model that the user gets stands in for one with infinite coefficients.

In a fold such a model only scores badly, so nothing is said there.
"""

from typing import TYPE_CHECKING

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import listing, point_out
from finalist.models.sparse.fitter import Fitter
from finalist.models.sparse.posed import Posed
from finalist.models.sparse.scoring import predictors_of

if TYPE_CHECKING:
    from finalist.solver.problem import Solution

_CERTAIN = 1e-8  # of the mean curvature


def point_out_infinities(
    fitter: Fitter, rows: Integers, posed: Posed, solution: "Solution", steps: Floats
) -> None:
    """`solution` was fitted on `rows`, at these `steps`."""
    problem, classes, penalty = posed.problem, fitter.sample.classes, fitter.objective.penalty
    if classes is not None and (absent := np.isinf(solution.intercepts[0])).any():
        point_out(
            f"No training row has the class {listing(classes[absent])}, so it gets no chance."
        )
    curvature = problem.null.slopes.curvature / problem.design.weights
    if len(problem.free) and curvature.min() < _CERTAIN * curvature.mean():
        point_out(
            "The unpenalised columns predict some rows with certainty, so their coefficients may "
            "be infinite, with large ones standing in. Give their groups a small weight."
        )
    if solution.unbounded is not None:
        if solution.unbounded.any():
            point_out(
                f"A subset of size {steps[solution.unbounded].min():g} predicts some rows with "
                "certainty, as when classes are separable. Its best coefficients are infinite, so "
                "large ones stand in for them. Set `ridge=` above zero, or lower `max_size=`."
            )
    elif classes is not None and not penalty.convex and not penalty.ridge:
        weakest = steps.argmin(0, keepdims=True)
        scores = predictors_of(fitter, solution.at(weakest), rows)[0]
        guesses = scores.argmax(axis=1) if scores.shape[1] > 1 else scores[:, 0] > 0
        if (guesses == fitter.sample.y[rows]).all():
            point_out(
                f"By alpha {steps[weakest].item():.4g} the classes are separated, and this penalty "
                "does not stop coefficients from growing without end. Set `ridge=` above zero."
            )
