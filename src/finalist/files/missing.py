"""Candidates that lack some of the examples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from finalist.arrays import Flags, Integers
from finalist.errors import InputError, listing, point_out
from finalist.risk.measure import Measure

Missing = Literal["drop-rows", "drop-candidates", "worst"]


class Kept(NamedTuple):
    examples: Flags
    candidates: Flags
    caveats: list[str]
    """What that does to the result's meaning."""


def worst_value(measure: Measure) -> float:
    """The bad end of the range. The worst value seen would be no limit on an unseen one."""
    return measure.sign * measure.loss_range[1]


@dataclass(frozen=True, eq=False)
class Gaps:
    incomplete: Flags
    """For each example, whether some candidate lacks it."""
    counts: Integers
    """For each candidate, how many it lacks."""
    names: Sequence[str]
    describe: Callable[[int], str]
    """Which examples a candidate lacks, and where in the files."""

    def settle(self, choice: Missing | None, measure: Measure) -> Kept:
        """What stays under the user's choice, which gaps make necessary."""
        examples, candidates = self.incomplete, self.counts > 0
        every_example, every_candidate = np.ones_like(examples), np.ones_like(candidates)
        if not examples.any():
            return Kept(every_example, every_candidate, [])
        short = listing(compress(self.names, candidates))
        match choice:
            case None:
                self._refuse(
                    "Fill them in, leave such candidates out with `ignore=`, or give `missing=` "
                    "drop-rows, drop-candidates or worst."
                )
            case "drop-rows":
                if examples.all():
                    self._refuse("No example has every candidate, so drop-rows leaves nothing.")
                done = (
                    f"Left out {examples.sum():,} of {len(examples):,} examples, "
                    f"which are missing for {short}."
                )
                meaning = "The result holds only for examples that every candidate would answer."
                kept = ~examples, every_candidate
            case "drop-candidates":
                if candidates.all():
                    self._refuse("No candidate is complete, so drop-candidates leaves nothing.")
                done = f"Left out for missing examples: {short}."
                meaning = (
                    "The result says nothing about those, "
                    "and which candidates have gaps must not depend on how they did here."
                )
                kept = every_example, ~candidates
            case "worst":
                worst = worst_value(measure)
                done = (
                    f"Counted {self.counts.sum():,} missing values of {short} as the worst "
                    f"{measure.name}, {worst:g}{', for want of a range' * math.isinf(worst)}."
                )
                meaning = "The figures include failures to answer, as often as they occur here."
                kept = every_example, every_candidate
        point_out(done)
        return Kept(*kept, [f"{done} {meaning}"])

    def _refuse(self, remedy: str) -> NoReturn:
        counts = self.counts
        first, *others = np.flatnonzero(counts).tolist()
        also = f" So do {listing(self.names[j] for j in others)}." if others else ""
        raise InputError(
            f"{self.names[first]!r} lacks {counts[first]:,} of {len(self.incomplete):,} examples: "
            f"{self.describe(first)}.{also}",
            remedy,
        )
