"""Bounds on the mean of values in [0, 1], by betting against each possible mean.

A bettor who stakes the share λ·s on a value x, against the claim "the mean is at least t",
multiplies their wealth by 1 + λ·s·(t − x)/(1 − t). Here s ≤ 1 is the value's weight over the
largest weight. If the claim is true the wealth is not expected to grow, so by Markov's
inequality it reaches 1/level with probability at most `level`. The wealth is averaged over a
fixed grid of λ.

The log of that factor is concave in x, in s and in 1/(1 − t). So sharing a value between the
two nearest points of a grid, and interpolating between claims, can only lower the wealth:
both shortcuts err on the safe side, and only in the second order.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers

_STAKE_LEVELS = 16
_CACHED_COUNTS = 2**16
_STRIDE = 16
_HALVINGS = 30


class Tally(ABC):
    """What is kept of several columns of values: enough for a lower bound on each wealth.

    `most_units` sets the bets. It must be fixed before the values are seen; the bounds then
    hold however often they are looked at while the tally grows.
    """

    most_units: int

    def upper_bounds(self, level: float) -> Floats:
        """For each column, the least claim t at which the wealth reaches 1/level."""
        steps = 2 * _resolution(self.most_units)
        claims = np.sin(np.pi / 2 * np.arange(steps) / steps) ** 2  # dense near 0 and 1
        # Wealth grows with the claim, so a coarse look shows which stretch of them matters.
        standing = (_log_mean_exp(self._log_wealth(claims[::_STRIDE])) < -math.log(level)).sum(
            axis=1
        )
        claims = claims[max(standing.min() - 1, 0) * _STRIDE : max(standing.max(), 1) * _STRIDE + 1]
        wealth = self._log_wealth(claims)
        refuted = _log_mean_exp(wealth) >= -math.log(level)
        after = np.maximum(refuted.argmax(axis=1), 1)
        columns = np.arange(len(after))
        start, end = wealth[:, columns, after - 1], wealth[:, columns, after]
        share = np.ones(len(after))
        for halving in range(1, _HALVINGS):
            trial = share - 0.5**halving
            enough = _log_mean_exp(start + trial * (end - start)) >= -math.log(level)
            share = np.where(enough, trial, share)
        odds = (1 - share) / (1 - claims[after - 1]) + share / (1 - claims[after])
        return np.where(refuted.any(axis=1), 1 - 1 / odds, 1.0)

    def lower_bounds(self, level: float) -> Floats:
        """The twin of `upper_bounds`."""
        return 1 - self._mirrored().upper_bounds(level)

    def surely_below(self, claim: float, level: float) -> np.ndarray:
        """For each column, whether the wealth against `claim` reaches 1/level."""
        return _log_mean_exp(self._log_wealth(np.array([claim])))[:, 0] >= -math.log(level)

    @abstractmethod
    def _mirrored(self) -> Self:
        """For one minus each value."""

    @abstractmethod
    def _log_wealth(self, claims: Floats) -> Floats:
        """Bets × columns × claims."""


@dataclass(frozen=True)
class Histograms(Tally):
    """For each column, how many units have each (stake, value) on a grid."""

    counts: Floats  # columns × stakes × values; the values are evenly spaced from 0 to 1
    stakes: Floats
    most_units: int

    @classmethod
    def empty(cls, columns: int, most_units: int, stakes: Floats | None = None) -> Self:
        """A grid fine enough for `most_units` units, with stakes such as those given."""
        levels = np.ones(1) if stakes is None else np.unique(stakes)
        if len(levels) > _STAKE_LEVELS:
            spaced = np.geomspace(max(levels[0], levels[-1] / 256), levels[-1], _STAKE_LEVELS)
            levels = np.union1d(levels[:1], spaced)
        return cls(
            np.zeros((columns, len(levels), _resolution(most_units) + 1)), levels, most_units
        )

    def add(
        self, values: Floats, stakes: Floats | None = None, columns: Integers | None = None
    ) -> None:
        """Count a block of units × columns, or of units × the given `columns` only."""
        columns = np.arange(len(self.counts)) if columns is None else columns
        position = None
        if stakes is not None and len(self.stakes) > 1:
            position = np.interp(stakes, self.stakes, np.arange(len(self.stakes)))
        width = max(_CACHED_COUNTS // self.counts[0].size, 1)
        for start in range(0, len(columns), width):
            chunk = slice(start, start + width)
            self._add(values[:, chunk], position, columns[chunk])

    def _add(self, values: Floats, position: Floats | None, columns: Integers) -> None:
        """`position` places each unit's stake on the grid of stakes."""
        steps = self.counts.shape[2] - 1
        upper_share = np.multiply(values.T, steps, order="C")
        cells = np.minimum(upper_share.astype(np.intp), steps - 1)
        upper_share -= cells
        cells += columns[:, None] * self.counts[0].size
        if position is None:
            self._spread(cells, 1.0, upper_share)
            return
        level = np.minimum(position.astype(np.intp), len(self.stakes) - 2)
        cells += level * (steps + 1)
        for skip, mass in [(0, 1 - (position - level)), (steps + 1, position - level)]:
            self._spread(cells, mass, upper_share * mass, skip)

    def _spread(
        self, cells: Integers, mass: Floats | float, upper_mass: Floats, skip: int = 0
    ) -> None:
        counts = self.counts.reshape(-1)[skip:]
        np.add.at(counts, cells.ravel(), (mass - upper_mass).ravel())
        np.add.at(counts[1:], cells.ravel(), upper_mass.ravel())

    def __add__(self, other: "Histograms") -> "Histograms":
        return replace(self, counts=self.counts + other.counts)

    def _mirrored(self) -> Self:
        return replace(self, counts=self.counts[:, :, ::-1])

    def _log_wealth(self, claims: Floats) -> Floats:
        stake, value = np.nonzero(self.counts.any(axis=0))
        counts = self.counts[:, stake, value]
        values = value[:, None] / (self.counts.shape[2] - 1)
        gains = self.stakes[stake, None] * (claims - values) / (1 - claims)
        return np.stack([counts @ np.log1p(bet * gains) for bet in bets_for(self.most_units)])


@dataclass(frozen=True)
class Powers(Tally):
    """For each column, Σ s xᵏ for k up to one, and Σ s² xᵏ for k up to two.

    With ξ = s (t − x)/(1 − t) ≥ −1, Fan's inequality is log(1 + λξ) ≥ λξ + (λ + log(1 − λ)) ξ².
    Many units make the best λ small, and the two sides then nearly equal.
    """

    staked: Floats  # 2 × columns
    squared: Floats  # 3 × columns
    most_units: int

    def _mirrored(self) -> Self:
        flip = np.array([[1, 0, 0], [1, -1, 0], [1, -2, 1]])
        return replace(self, staked=flip[:2, :2] @ self.staked, squared=flip @ self.squared)

    def _log_wealth(self, claims: Floats) -> Floats:
        (count, total), (zeroth, first, second) = self.staked[..., None], self.squared[..., None]
        gains = (claims * count - total) / (1 - claims)
        squares = (
            np.maximum(claims**2 * zeroth - 2 * claims * first + second, 0) / (1 - claims) ** 2
        )
        bets = bets_for(self.most_units)[:, None, None]
        bound = bets * gains + (bets + np.log1p(-bets)) * squares
        return np.maximum.accumulate(bound, axis=2)  # the wealth itself grows with the claim


def bets_for(units: int) -> Floats:
    """The grid of λ, down to about 1/√units."""
    return 0.9 * 0.5 ** np.arange(math.ceil(math.log2(units) / 2) + 1)


def _resolution(units: int) -> int:
    """About √units steps: a grid then costs 1/(8·units), against margins of 3/units or more."""
    return int(np.clip(2 ** math.ceil(math.log2(units) / 2), 64, 512))


def _log_mean_exp(logs: Floats) -> Floats:
    largest = logs.max(axis=0)
    return np.asarray(largest + np.log(np.exp(logs - largest).mean(axis=0)))
