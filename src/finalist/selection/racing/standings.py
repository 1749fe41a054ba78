"""Who is still in a race, and what the rows so far prove. Losses are scaled to [0, 1].

All statements rest on one event: no paired bound against the true best ever fails. Its n − 1
comparisons are each made at δ/(n − 1), and betting bounds may be looked at any number of times.
"""

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.bounds.betting import Histograms

_LEADERS = 8


class Standings:
    def __init__(self, rows: int, candidates: int, tolerance: float, delta: float) -> None:
        self._rows, self._tolerance = rows, min(tolerance, 1.0)
        self._level = delta / max(candidates - 1, 1)
        self._losses = np.zeros((rows, candidates))
        self._sums = np.zeros(candidates)
        self._paired: dict[int, tuple[int, Histograms]] = {}
        self.own = Histograms.empty(candidates, rows)
        self.alive: Integers = np.arange(candidates)
        self.seen = np.zeros(candidates, int)

    @property
    def rows(self) -> int:
        """How many rows those still in have all been evaluated on."""
        return int(self.seen[self.alive[0]])

    def add(self, losses: Floats) -> None:
        """Take the next rows × those still in, and drop whoever is surely beaten."""
        self._losses[self.rows : self.rows + len(losses), self.alive] = losses
        self._sums[self.alive] += losses.sum(axis=0)
        self.own.add(losses, columns=self.alive)
        self.seen[self.alive] += len(losses)
        self.alive = self.alive[~self._beaten_by(self._tolerance)]

    def settled(self) -> bool:
        """Whether the first still in is surely within the tolerance of all the others."""
        claim = min((1 + self._tolerance) / 2, 1 - 1e-12)
        within = self._against(int(self.alive[0])).surely_below(claim, self._level)
        return bool(within[self.alive[1:]].all())

    def contenders(self) -> Integers:
        return np.asarray(self.alive[~self._beaten_by(0.0)])

    def regret(self, pick: int) -> float:
        excess = 2 * self._against(pick).upper_bounds(self._level) - 1
        return float(excess[self.alive[self.alive != pick]].max(initial=0.0))

    def _beaten_by(self, margin: float) -> np.ndarray:
        leaders = self.alive[np.argsort(self._sums[self.alive], kind="stable")[:_LEADERS]]
        tests = [self._against(int(k)).surely_below((1 - margin) / 2, self._level) for k in leaders]
        self._paired = {
            k: v for k, v in self._paired.items() if k in self.alive[:1] or k in leaders
        }
        return np.asarray(np.any(tests, axis=0)[self.alive])

    def _against(self, leader: int) -> Histograms:
        """The leader's losses less each rival's, brought up to date for those still in."""
        start, histograms = self._paired.get(leader) or (
            0,
            Histograms.empty(len(self.seen), self._rows),
        )
        fresh = self._losses[start : self.rows]
        histograms.add((1 + fresh[:, [leader]] - fresh[:, self.alive]) / 2, columns=self.alive)
        self._paired[leader] = self.rows, histograms
        return histograms
