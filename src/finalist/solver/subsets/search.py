"""Local search for the best subset of every size at once.

The best fit of each size proposes its best swap to its own size, its best addition to the next
and its best deletion to the one before, until no proposal is an improvement. Moves are priced on
a shortlist. One matrix product then checks a batch of fits against every feature, and the groups
that pull hardest join the shortlist.
"""

from finalist.solver.subsets.fits import Fit, Fitting, Support

_SIZES_PER_CHECK = 5


class Search:
    """`best[k]` is the best fit found with at most k groups."""

    def __init__(self, fitting: Fitting, largest: int) -> None:
        self.fitting = fitting
        self.best = [fitting.fit((0,), None)] * (largest + 1)
        self._tried: set[Support] = set()
        self._explored: set[Support] = set()
        self._checked: set[Support] = set()

    def to_beat(self, size: int) -> float:
        """A lower objective than this is an improvement, and not mere rounding."""
        return self.best[size].objective - self.fitting.margin

    def offer(self, fit: Fit) -> None:
        for size in range(fit.size, len(self.best)):
            if not fit.objective < self.to_beat(size):
                break
            self.best[size] = fit

    def run(self) -> None:
        """Go on until each size's fit has been explored with the groups that pull on it most."""
        reach = 0
        while True:
            reach += _SIZES_PER_CHECK
            while fit := self._first_unexplored(reach):
                self._explore(fit)
            if not self._check(self.best[: reach + 1]) and reach >= len(self.best):
                return

    def _first_unexplored(self, reach: int) -> Fit | None:
        for fit in self.best[:reach]:
            if fit.support not in self._explored:
                return fit
        return None

    def _explore(self, fit: Fit) -> None:
        self._explored.add(fit.support)
        for change, leaving, entering in self.fitting.best_moves(fit):
            size = fit.size + (entering > 0) - (leaving > 0)
            if size < len(self.best) and fit.objective + change < self.to_beat(size):
                support = tuple(sorted({*fit.support} - {leaving} | {0, entering}))
                if support not in self._tried:
                    self._tried.add(support)
                    self.offer(self.fitting.fit(support, fit))

    def _check(self, fits: list[Fit]) -> bool:
        """Whether any of these must be explored again, with newcomers to the shortlist."""
        shortlist = self.fitting.shortlist
        unchecked = {fit.support: fit for fit in fits if fit.support not in self._checked}
        if not unchecked or shortlist.is_complete:
            return False
        self._checked.update(unchecked)
        fits, step = list(unchecked.values()), shortlist.fits_per_batch
        batches = (fits[start : start + step] for start in range(0, len(fits), step))
        wanting = shortlist.admit_leaders(map(self.fitting.residuals, batches))
        self._explored -= {support for support, new in zip(unchecked, wanting, strict=True) if new}
        return bool(wanting.any())
