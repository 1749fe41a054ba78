"""What every method of bounding is asked, and what it answers. All figures are losses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.risk.table import LossTable

_LEADERS = 3


@dataclass(frozen=True, eq=False)
class Question:
    """A pick among the table's `columns`: the distinct candidates with a finite risk."""

    table: LossTable
    columns: Integers
    risks: Floats
    pick: int
    """A position in `columns`."""
    tolerance: float | Floats
    delta: float
    listed: int
    """How many distinct candidates the pick was made among, infinite ones included."""

    @cached_property
    def leaders(self) -> list[int]:
        """The pick, then the best few: the candidates that the others are compared with."""
        best = np.argsort(self.risks, kind="stable")[:_LEADERS].tolist()
        return list(dict.fromkeys([self.pick, *best]))

    @property
    def bound_level(self) -> float:
        return self.delta / self.listed

    @property
    def interval_level(self) -> float:
        return self.delta / (2 * self.listed)

    @property
    def pair_level(self) -> float:
        """The true best is fixed, so only its n − 1 comparisons can do harm."""
        return self.delta / max(self.listed - 1, 1)

    def regret(self, excess_bounds: Floats) -> float:
        """From an upper bound on the pick's risk less each candidate's."""
        return float(np.delete(excess_bounds, self.pick).max(initial=0.0))


@dataclass(frozen=True, eq=False)
class Evidence:
    """An answer to a Question; the arrays follow its `columns`."""

    method: str
    bound: float
    excess: Floats
    """Upper bounds on the pick's risk less each candidate's."""
    beaten: Flags
    lows: Floats
    highs: Floats
