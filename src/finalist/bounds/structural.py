"""Structural risk minimisation: choose among nested classes by their bounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import as_finite, refuse_first
from finalist.bounds.arguments import checked_delta, checked_margin, fewest_rows
from finalist.bounds.finite import hoeffding
from finalist.bounds.vc import uniform_convergence
from finalist.errors import InputError


@dataclass(frozen=True)
class StructuralChoice:
    """The class with the least bound, the first on a tie. All of `bounds` hold together."""

    index: int
    bound: float
    bounds: tuple[float, ...]


def structural_risk(
    sample_errors: ArrayLike,
    rows: int,
    *,
    sizes: Sequence[int] | None = None,
    vc_dimensions: Sequence[int] | None = None,
    confidence: float = 0.95,
) -> StructuralChoice:
    """Add to each class's sample error its margin at δ / (the number of classes).

    The classes are fixed beforehand, smallest first, and given by `sizes` or `vc_dimensions`.
    """
    margins = _margins(sizes, vc_dimensions, confidence)
    if np.shape(sample_errors) != (len(margins),):
        raise InputError(f"Give one sample error for each of the {len(margins)} classes.")
    errors = as_finite(sample_errors, "sample_errors")
    refuse_first((errors < 0) | (errors > 1), errors, "sample_errors", "is outside [0, 1].")
    bounds = errors + [margin(rows) for margin in margins]
    return StructuralChoice(int(bounds.argmin()), float(bounds.min()), tuple(bounds.tolist()))


def structural_risk_rows(
    margin: float,
    *,
    sizes: Sequence[int] | None = None,
    vc_dimensions: Sequence[int] | None = None,
    confidence: float = 0.95,
) -> tuple[int, ...]:
    """For each class, the fewest rows at which `structural_risk` adds at most `margin`."""
    checked_margin(margin)

    def rows_for(margin_at: Callable[[int], float]) -> int:
        return fewest_rows(lambda rows: margin_at(rows) <= margin)

    return tuple(map(rows_for, _margins(sizes, vc_dimensions, confidence)))


def _margins(
    sizes: Sequence[int] | None, vc_dimensions: Sequence[int] | None, confidence: float
) -> list[Callable[[int], float]]:
    """For each class, its margin as a function of the number of rows."""
    given = vc_dimensions if sizes is None else sizes
    if given is None or len(given) == 0 or (sizes is not None and vc_dimensions is not None):
        raise InputError("Describe the classes by one of `sizes=` or `vc_dimensions=`.")
    if any(later < earlier for earlier, later in pairwise(given)):
        raise InputError(f"Nested classes cannot shrink along the list; got {list(given)}.")
    each = 1 - checked_delta(confidence) / len(given)
    if sizes is None:
        return [partial(uniform_convergence, vc_dimension=d, confidence=each) for d in given]
    return [partial(hoeffding, candidates=size, confidence=each) for size in given]
