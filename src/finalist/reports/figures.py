"""How names and numbers are written in a terminal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from finalist.selection.result import Selection


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns flush right, but for the last, which holds names of any width."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    return ["  ".join([*map(str.rjust, row, widths), row[-1]]).rstrip() for row in rows]


@dataclass(frozen=True)
class Figures:
    """Rates of passing or failing are percentages. All else has enough digits for its margin."""

    percent: bool
    digits: int

    @classmethod
    def of(cls, selection: Selection) -> Self:
        if selection.pass_fail:
            return cls(True, max(math.ceil(math.log10(selection.rows)) - 2, 1))
        margin = 0.0 if selection.bound is None else abs(selection.bound - selection.estimate)
        ratio = abs(selection.estimate) / margin if 0 < margin < math.inf else 1.0
        return cls(False, min(2 + math.ceil(math.log10(max(ratio, 100))), 15))

    def level(self, value: float) -> str:
        if self.percent:
            return f"{100 * value:.{self.digits}f}%"
        return (
            f"{value:,.0f}" if 10**self.digits <= abs(value) < 1e15 else f"{value:.{self.digits}g}"
        )

    def difference(self, value: float) -> str:
        return f"{100 * value:.{self.digits}f} points" if self.percent else f"{value:.3g}"

    def tolerance(self, value: float | str) -> str:
        """As the user gave it."""
        if isinstance(value, str):
            return "one standard error"
        if not self.percent:
            return f"{value:.6g}"
        return f"{100 * value:.4g} point{'' if value == 0.01 else 's'}"
