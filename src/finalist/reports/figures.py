"""How names and numbers are written for people."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from finalist.selection.result import Selection


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def width_of(text: str) -> int:
    """In a terminal's cells: two for a Chinese character, and none for an accent."""
    if text.isascii():
        return len(text)
    spacing = (each for each in text if not unicodedata.combining(each))
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in spacing)


def shortened(text: str, room: int) -> str:
    """Cut out the middle, since names differ most at their ends."""
    if width_of(text) <= room:
        return text
    cuts = (text[: (kept + 1) // 2] + "…" + text[len(text) - kept // 2 :] for kept in range(room))
    return max((cut for cut in cuts if width_of(cut) <= room), key=len, default="…")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns flush right, but for the last, which holds names of any width."""
    widths = [max(width_of(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    return ["  ".join([*map(_padded, row, widths), row[-1]]).rstrip() for row in rows]


def _padded(cell: str, width: int) -> str:
    return " " * (width - width_of(cell)) + cell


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

    def gap(self, value: float) -> str:
        """As `difference`, but never rounded to nothing."""
        tiny = self.percent and 100 * value < 10**-self.digits
        return f"{100 * value:.1g} points" if tiny else self.difference(value)

    def tolerance(self, value: float | str) -> str:
        """As the user gave it."""
        if isinstance(value, str):
            return "one standard error"
        if not self.percent:
            return f"{value:.6g}"
        return f"{100 * value:.4g} point{'' if value == 0.01 else 's'}"
