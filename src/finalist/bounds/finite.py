"""Textbook bounds for a list of n candidates, with losses in [0, 1] on m independent rows."""

import math

from finalist.bounds.arguments import (
    checked_count,
    checked_delta,
    checked_margin,
    checked_tolerance,
    fewest_rows,
)
from finalist.errors import InputError


def hoeffding(rows: int, candidates: int, *, confidence: float = 0.95) -> float:
    """√(ln(2n/δ) / 2m): every candidate's mean loss is within this of its risk."""
    log_count = math.log(2 * checked_count(candidates, "candidates"))
    log_odds = log_count - math.log(checked_delta(confidence))
    return math.sqrt(log_odds / (2 * checked_count(rows, "rows")))


def hoeffding_rows(margin: float, candidates: int, *, confidence: float = 0.95) -> int:
    """The fewest rows at which `hoeffding` is at most `margin`."""
    checked_margin(margin)
    return fewest_rows(lambda rows: hoeffding(rows, candidates, confidence=confidence) <= margin)


def agnostic(
    rows: int, candidates: int, *, tolerance: float = 0.0, confidence: float = 0.95
) -> float:
    """2 √(ln(2n/δ) / 2m) + η: the pick's risk is within this of the best in the list."""
    return 2 * hoeffding(rows, candidates, confidence=confidence) + checked_tolerance(tolerance)


def agnostic_rows(
    margin: float, candidates: int, *, tolerance: float = 0.0, confidence: float = 0.95
) -> int:
    """The fewest rows at which `agnostic` is at most `margin`."""
    if checked_margin(margin) <= checked_tolerance(tolerance):
        raise InputError(f"The margin, {margin:g}, must exceed the tolerance, {tolerance:g}.")
    return fewest_rows(
        lambda rows: (
            agnostic(rows, candidates, tolerance=tolerance, confidence=confidence) <= margin
        )
    )


def realizable(
    rows: int, candidates: int, *, sample_error: float, confidence: float = 0.95
) -> float:
    """ln(n/δ) / m: the risk of a candidate that made no error on the rows is at most this."""
    if sample_error != 0:
        raise InputError(
            f"The realizable bound needs a sample error of zero; got {sample_error!r}.",
            "Use finalist.select, or the agnostic bound.",
        )
    log_count = math.log(checked_count(candidates, "candidates"))
    return (log_count - math.log(checked_delta(confidence))) / checked_count(rows, "rows")


def realizable_rows(margin: float, candidates: int, *, confidence: float = 0.95) -> int:
    """The fewest rows without an error at which `realizable` is at most `margin`."""
    checked_margin(margin)
    return fewest_rows(
        lambda rows: realizable(rows, candidates, sample_error=0, confidence=confidence) <= margin
    )
