"""The candidates' means, and how they move from one resample to the next."""

import math
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr

from finalist.arrays import Floats, Integers
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError
from finalist.risk.pooling import Units
from finalist.risk.table import LossTable
from finalist.risk.units import resampling_units, units_by
from finalist.selection.resampling import draw_counts

_CHUNK_CELLS = 2**19
_BLOCKS_SHORT = 2


class Resampled(NamedTuple):
    means: Floats
    errors: Floats
    """Candidates × resamples: each resample's mean less the sample's."""
    freedom: float = math.inf
    """The degrees of freedom of a variance taken from `errors`."""
    shortfall: float = 1.0
    """The share of the true variance that such a variance is expected to reach."""

    def as_normal(self, statistic: float) -> float:
        """A t statistic on the scale of the resamples, which take its variance as known."""
        if self.freedom == math.inf:
            return statistic
        return float(-ndtri(stdtr(self.freedom, -statistic * math.sqrt(self.shortfall))))


def resampled_means(
    table: LossTable,
    columns: Integers,
    resamples: int | ArrayLike,
    block_length: int | None,
    random: np.random.Generator,
) -> Resampled:
    """Resamples that the user drew are taken as they come, with no allowance for few units."""
    time = table.sampling.time
    if block_length is not None and time is None:
        raise InputError("A block length needs rows in time order.", "Give the table `time=`.")
    if not isinstance(resamples, Integral):
        positions = _checked_positions(resamples, table)
        means, units = _centred(units_by(table, columns, np.arange(table.rows)))
        counts = (np.bincount(drawn, minlength=table.rows)[None] for drawn in positions)
        return Resampled(means, _means_of(counts, units))
    count = checked_count(resamples, "resamples", 20)
    if time is None:
        means, units = _centred(resampling_units(table, columns))
        errors = _means_of(_drawn(count, len(units.losses), random), units)
        return Resampled(means, errors, *_allowance(units))
    means, units = _centred(units_by(table, columns, time))
    times = len(units.losses)
    length = (
        math.isqrt(times) if block_length is None else checked_count(block_length, "block_length")
    )
    if length > max(times // 2, 1):
        raise InputError(f"A block may span at most half of the {times:,} times; got {length:,}.")
    # Overlapping blocks are worth half as many again as disjoint ones.
    return Resampled(means, _block_means(units, count, length, random), 1.5 * times / length - 1)


def _allowance(units: Units) -> tuple[float, float]:
    """Satterthwaite's degrees of freedom, and the variance left by centring, for units alike."""
    weights = np.ones(len(units.losses)) if units.weights is None else units.weights
    second, third, fourth = (float(np.sum((weights / weights.sum()) ** k)) for k in (2, 3, 4))
    return max(second**2 / fourth - 1, 1.0), max(1 - 2 * third / second + second, 0.0)


def _centred(units: Units) -> tuple[Floats, Units]:
    """The losses are a private copy, so they are centred in place."""
    losses, weights = units
    means = losses.mean(axis=0) if weights is None else weights @ losses / weights.sum()
    losses -= means
    return means, units


def _drawn(resamples: int, units: int, random: np.random.Generator) -> Iterator[Floats]:
    step = max(_CHUNK_CELLS // units, 1)
    for start in range(0, resamples, step):
        yield draw_counts((min(step, resamples - start), units), units, random, np.float64)


def _means_of(counts: Iterable[np.ndarray], units: Units) -> Floats:
    weighted = (each if units.weights is None else each * units.weights for each in counts)
    means = [each @ units.losses / each.sum(axis=1, keepdims=True) for each in weighted]
    return np.ascontiguousarray(np.concatenate(means).T)


def _block_means(units: Units, resamples: int, length: int, random: np.random.Generator) -> Floats:
    """The circular block bootstrap, from running sums.

    Each resample is two blocks short, which matters less and less as the series grows. That
    makes up for the variance lost by centring on the sample, and at the blocks' ends.
    """
    losses, weights = units
    assert weights is not None
    times = len(losses)
    terms = np.column_stack([losses * weights[:, None], weights])
    running = np.concatenate([terms, terms[:length]])
    np.cumsum(running, axis=0, out=running)
    blocks = running[length:] - running[:-length]
    sums = np.zeros((resamples, terms.shape[1]))
    for _ in range(max(times // length - _BLOCKS_SHORT, 1)):
        sums += blocks[random.integers(times, size=resamples)]
    return np.ascontiguousarray((sums[:, :-1] / sums[:, -1:]).T)


def _checked_positions(resamples: ArrayLike, table: LossTable) -> Integers:
    positions, weights = np.asarray(resamples), table.sampling.weights
    sound = positions.ndim == 2 and positions.size > 0 and positions.dtype.kind in "iu"
    if not sound or positions.min() < 0 or positions.max() >= table.rows:
        raise InputError(
            "resamples must be a whole number, or an array of resamples × row positions, "
            f"from 0 to {table.rows - 1}."
        )
    if weights is not None and not weights.all():
        raise InputError("Your own resamples need every row to have weight.", "Drop those without.")
    return positions.astype(np.intp, copy=False)
