"""What the numbers in a loss table mean."""

import math
from dataclasses import dataclass, replace
from typing import Self

from finalist.errors import InputError


@dataclass(frozen=True)
class Measure:
    """A loss or a score: its name, its direction and the values that it can take."""

    name: str = "loss"
    higher_is_better: bool = False
    range: tuple[float, float] | None = None
    pass_fail: bool = False
    """Only 0 and 1 can occur."""
    assumed: bool = False
    """Whether the range was taken for granted, because only 0 and 1 were seen."""

    @property
    def sign(self) -> float:
        """The factor between the user's values and losses."""
        return -1.0 if self.higher_is_better else 1.0

    @property
    def loss_range(self) -> tuple[float, float]:
        """The least and the largest loss, infinite where nothing is known."""
        low, high = self.range or (-math.inf, math.inf)
        return (-high, -low) if self.higher_is_better else (low, high)

    @property
    def bounded(self) -> bool:
        low, high = self.loss_range
        return math.isfinite(high - low)

    def within(self, declared: tuple[float, float] | None) -> Self:
        """This measure with the range that a user declared, if any."""
        if declared is None:
            return self
        try:
            low, high = map(float, declared)
        except (TypeError, ValueError):
            low = high = math.nan
        if not low < high:
            raise InputError(f"A range is two numbers, the lower first; got {declared!r}.")
        return replace(self, range=(low, high), pass_fail=self.pass_fail and (low, high) == (0, 1))
