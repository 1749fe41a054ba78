"""Bounds for a class of 0/1 losses with VC dimension d, on m independent rows."""

import math

import numpy as np
from scipy.special import betaln, logsumexp

from finalist.bounds.arguments import checked_count, checked_delta, checked_margin, fewest_rows
from finalist.errors import InputError


def sauer_shelah(rows: int, vc_dimension: int) -> int:
    """Σ C(m, i) for i ≤ d, exactly: the most ways in which the class can label m rows."""
    rows, dimension = _checked(rows, vc_dimension)
    term = total = 1
    for size in range(min(dimension, rows)):
        term = term * (rows - size) // (size + 1)
        total += term
    return total


def log_sauer_shelah(rows: int, vc_dimension: int) -> float:
    """The logarithm of `sauer_shelah`, for any size."""
    rows, dimension = _checked(rows, vc_dimension)
    peak = min(dimension, rows // 2)
    reach = 20 * math.isqrt(peak) + 64  # terms further from the largest are lost in rounding
    sizes = np.arange(max(peak - reach, 0), min(peak + reach, dimension, rows) + 1, dtype=float)
    return float(logsumexp(-betaln(rows - sizes + 1, sizes + 1))) - math.log(rows + 1)


def log_sauer_shelah_power(rows: int, vc_dimension: int) -> float:
    """The logarithm of (em/d)^d, the looser form, which holds for m ≥ d ≥ 1."""
    rows, dimension = _checked(rows, vc_dimension)
    if not rows >= dimension >= 1:
        raise InputError(f"(em/d)^d needs m ≥ d ≥ 1; got m = {rows} and d = {dimension}.")
    return dimension * (1 + math.log(rows) - math.log(dimension))


def sauer_shelah_rows(labellings: int, vc_dimension: int) -> int:
    """The fewest rows that such a class could label in this many ways."""
    wanted = checked_count(labellings, "labellings")
    if checked_count(vc_dimension, "vc_dimension", 0) == 0 and wanted > 1:
        raise InputError("A class of VC dimension 0 labels any rows in one way only.")
    return fewest_rows(lambda rows: sauer_shelah(rows, vc_dimension) >= wanted)


def log_uniform_convergence(rows: int, margin: float, vc_dimension: int) -> float:
    """The logarithm of 4 Π(2m) exp(−ε²m/8), with Π the Sauer–Shelah bound.

    It bounds the chance that some frequency is ε or more from its probability, for m ≥ 2/ε².
    """
    if checked_count(rows, "rows") * checked_margin(margin) ** 2 < 2 * (1 - 1e-12):
        raise InputError(f"This bound needs 2/ε² = {2 / margin**2:,.6g} rows; got {rows:,}.")
    return _log_multiplier(rows, vc_dimension) - margin**2 * rows / 8


def uniform_convergence(rows: int, vc_dimension: int, *, confidence: float = 0.95) -> float:
    """The ε at which that chance is δ: every frequency is within this of its probability.

    m ≥ 2/ε² then holds of itself.
    """
    log_odds = _log_multiplier(rows, vc_dimension) - math.log(checked_delta(confidence))
    return math.sqrt(8 * log_odds / rows)


def uniform_convergence_rows(margin: float, vc_dimension: int, *, confidence: float = 0.95) -> int:
    """The fewest rows at which `uniform_convergence` is at most `margin`."""
    checked_margin(margin)
    return fewest_rows(
        lambda rows: uniform_convergence(rows, vc_dimension, confidence=confidence) <= margin
    )


def _log_multiplier(rows: int, vc_dimension: int) -> float:
    return math.log(4) + log_sauer_shelah(2 * checked_count(rows, "rows"), vc_dimension)


def _checked(rows: int, vc_dimension: int) -> tuple[int, int]:
    return checked_count(rows, "rows"), checked_count(vc_dimension, "vc_dimension", 0)
