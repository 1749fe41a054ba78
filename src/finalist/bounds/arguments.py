"""Checks on the arguments of bounds, and the search that inverts them."""

import math
from collections.abc import Callable
from numbers import Integral, Real

from finalist.errors import InputError

_MOST_ROWS = 10**18


def checked_delta(confidence: object) -> float:
    """δ = 1 − confidence."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(
            f"The confidence must be at least 0.5 and below 1, such as 0.95; got {confidence!r}."
        )
    return 1 - float(confidence)


def checked_tolerance(tolerance: object) -> float:
    if not isinstance(tolerance, Real) or not 0 <= float(tolerance) < math.inf:
        raise InputError(f"The tolerance must be a finite number, 0 or more; got {tolerance!r}.")
    return float(tolerance)


def checked_count(count: object, name: str, least: int = 1) -> int:
    """1e6 will do for a million."""
    whole = isinstance(count, Integral) or (isinstance(count, float) and count.is_integer())
    if not whole or int(count) < least:  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number, {least} or more; got {count!r}.")
    return int(count)  # type: ignore[call-overload, no-any-return]


def checked_margin(margin: object) -> float:
    if not isinstance(margin, Real) or not 0 < float(margin) <= 1:
        raise InputError(
            f"The margin is a share of the loss's range, above 0 and at most 1; got {margin!r}.",
            "For two points, give 0.02.",
        )
    return float(margin)


def fewest_rows(enough: Callable[[int], bool]) -> int:
    """The least m at which `enough` holds, given that it then goes on holding."""
    high = 1
    while not enough(high):
        high *= 2
        if high > _MOST_ROWS:
            raise InputError("That would take more than 10¹⁸ rows.", "Ask for a wider margin.")
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
