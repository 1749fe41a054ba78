"""Rademacher complexity: how well a list of candidates can follow random signs."""

import math

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Floats, as_finite, refuse_first
from finalist.bounds.arguments import checked_count, checked_delta, checked_margin, fewest_rows
from finalist.errors import InputError

_CHUNK_CELLS = 2**21


def rademacher_complexity(
    losses: ArrayLike, *, draws: int = 1000, random_state: int | np.random.Generator | None = 0
) -> float:
    """E maxⱼ Σᵢ σᵢ lossᵢⱼ / m over random signs σ, for a table of rows × candidates.

    It is exact when `draws` covers all 2ᵐ signs, and otherwise the mean of that many draws.
    """
    values = _matrix(losses)
    rows, random = len(values), np.random.default_rng(random_state)
    values = values - values.mean(axis=1, keepdims=True)  # the same expectation, with less noise
    exact = rows < checked_count(draws, "draws").bit_length()
    count, total = 2**rows if exact else int(draws), 0.0
    step = max(_CHUNK_CELLS // max(values.shape), 16)
    for start in range(0, count, step):
        numbers = np.arange(start, min(start + step, count))[:, None]
        bits = (
            numbers >> np.arange(rows) & 1
            if exact
            else random.integers(2, size=(len(numbers), rows))
        )
        total += float(((2.0 * bits - 1) @ values).max(axis=1).sum())
    return max(total / (count * rows), 0.0)


def rademacher(
    losses: ArrayLike,
    *,
    confidence: float = 0.95,
    draws: int = 1000,
    random_state: int | np.random.Generator | None = 0,
) -> float:
    """No candidate's risk exceeds its mean loss by more than this, for losses in [0, 1].

    It is 2 R + (3 + 4/√draws) √(ln(3/δ) / 2m), with R the table's `rademacher_complexity`.
    McDiarmid's inequality is used three times at δ/3: for the largest deviation, for R on these
    rows, and for the draws of signs.
    """
    values = _matrix(losses)
    refuse_first((values < 0) | (values > 1), values, "losses", "is outside [0, 1].")
    complexity = rademacher_complexity(values, draws=draws, random_state=random_state)
    return 2 * complexity + _slack(len(values), draws, confidence)


def rademacher_rows(
    margin: float, candidates: int, *, confidence: float = 0.95, draws: int = 1000
) -> int:
    """Rows enough for `rademacher` on any such list, by Massart's R ≤ √(ln n / 2m)."""
    checked_margin(margin)
    log_count = math.log(checked_count(candidates, "candidates"))
    return fewest_rows(
        lambda rows: math.sqrt(2 * log_count / rows) + _slack(rows, draws, confidence) <= margin
    )


def _slack(rows: int, draws: int, confidence: float) -> float:
    deviation = math.sqrt(math.log(3 / checked_delta(confidence)) / (2 * rows))
    return (3 + 4 / math.sqrt(checked_count(draws, "draws"))) * deviation


def _matrix(losses: ArrayLike) -> Floats:
    values = as_finite(losses, "losses")
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"losses must be rows × candidates; got shape {values.shape}.")
    return values
