"""Bootstrap resamples of a table's units, as matrix products."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from finalist.arrays import Floats, Integers
from finalist.risk.units import resampling_units
from finalist.selection.evidence import Question
from finalist.selection.rule import first_within

_DRAWS = 10_000_000  # resamples × units, within the limits below
_PRODUCTS = 2_000_000_000  # and that times candidates
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 1000, 4000


@dataclass(frozen=True, eq=False)
class Resamples:
    """The units, and how often each resample draws each of them."""

    losses: Floats
    weights: Floats | None
    draws: Floats
    in_time_order: bool

    @classmethod
    def draw(cls, question: Question, random: np.random.Generator, *, for_tails: bool) -> Self:
        losses, weights = resampling_units(question.table, question.columns)
        in_time_order = question.table.sampling.time is not None
        order = (
            np.arange(len(losses)) if in_time_order else _own_order(losses, weights, question.pick)
        )
        most = _MOST_RESAMPLES if for_tails else _FEWEST_RESAMPLES
        count = int(
            np.clip(min(_DRAWS // len(order), _PRODUCTS // losses.size), _FEWEST_RESAMPLES, most)
        )
        draws = draw_counts((count, len(order)), len(order), random)
        even = weights is None or weights.min() == weights.max()
        return cls(
            losses[order], None if even or weights is None else weights[order], draws, in_time_order
        )

    def halved(self, random: np.random.Generator) -> Self:
        """As many resamples, each of half the size."""
        count, units = self.draws.shape
        return replace(self, draws=draw_counts((count, units), (units + 1) // 2, random))

    @cached_property
    def shares(self) -> Floats:
        """Each unit's share of the total weight."""
        weights = np.ones(len(self.losses)) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())


def _own_order(losses: Floats, weights: Floats | None, pick: int) -> Integers:
    """An order that shuffling a file's rows does not change, so that it cannot move the figures."""
    keys = [losses @ np.sin(np.arange(1.0, losses.shape[1] + 1)), losses[:, pick]]
    keys = keys if weights is None else [weights, *keys]
    rounded = [key.astype(np.float32) for key in keys]  # a unit's sum depends on the order too
    return np.asarray(np.lexsort([*keys, *rounded]))


def draw_counts(
    shape: tuple[int, int], size: int, random: np.random.Generator, dtype: DTypeLike = np.float32
) -> Floats:
    """Resamples × units: how often each unit comes up in `size` draws with replacement."""
    counts, units = np.empty(shape, dtype), shape[1]
    for part in np.array_split(counts, min(1 + counts.size // 2**16, len(counts))):
        drawn = random.integers(units, size=(len(part), size))
        drawn += units * np.arange(len(part))[:, None]
        part[:] = np.bincount(drawn.ravel(), minlength=part.size).reshape(part.shape)
    return counts


def winners_luck(question: Question, resamples: Resamples) -> float:
    """How much worse each resample's pick does than ours, on the units that it left out.

    Our pick's loss on those units averages to its estimate. Adding this difference to the
    estimate therefore gives the winners' out-of-resample loss, with far less noise.
    """
    losses = resamples.losses
    weights = np.ones(len(losses)) if resamples.weights is None else resamples.weights
    excess = np.ascontiguousarray(losses.T) - losses[:, question.pick]
    total = left_out_weight = 0.0
    for draws in np.array_split(resamples.draws, 4):
        weighted = draws * weights
        risks = weighted @ losses / weighted.sum(axis=1, keepdims=True)
        left_out = (draws == 0) * weights
        total += float(np.vdot(left_out, excess[first_within(risks, question.tolerance)]))
        left_out_weight += float(left_out.sum())
    return total / left_out_weight if left_out_weight else 0.0
