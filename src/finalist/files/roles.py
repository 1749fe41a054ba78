"""Which of a file's columns are candidates or features."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from finalist.arrays import Floats
from finalist.errors import InputError, listing, point_out
from finalist.files.sheet import Sheet, find_name, is_id_name

_INDEX_NAME = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")
_COUNTER_NAME = re.compile(r"index|level_0|idx|row|no\.?|#|example|item", re.IGNORECASE)
_FEWEST_COUNTED = 10  # a shorter run of 0, 1, 2, ... could well be data


@dataclass(frozen=True)
class ColumnChoice:
    """The user's own say. Each entry is a name, or several with commas between."""

    id: str | None = None
    ignore: Sequence[str] = ()
    only: Sequence[str] = ()
    categorical: Sequence[str] = ()

    def offered(self, sheet: Sheet, reserved: Iterable[str | None] = ()) -> list[str]:
        """The columns on offer, in the order of `only` or else of the file."""
        taken = {*reserved, *find_all(sheet, self.ignore), self.id and sheet.find(self.id)}
        return [name for name in find_all(sheet, self.only) or sheet.columns if name not in taken]

    def apply(
        self,
        sheet: Sheet,
        reserved: Iterable[str | None],
        *,
        vouched_for: Collection[str] = (),
        is_foreign_text: Callable[[str], bool] = lambda name: False,
    ) -> list[str]:
        """As `offered`, less row counters, ids and foreign text, which are listed in a warning."""
        names = self.offered(sheet, reserved)
        left_out = defaultdict(list)
        doubted = [] if self.only else [name for name in names if name not in vouched_for]
        for name in doubted:
            if is_id_name(name):
                left_out["an id"].append(name)
            elif _is_counter(sheet, name):
                left_out["a row counter"].append(name)
            elif is_foreign_text(name):
                left_out["text"].append(name)
        for reason, group in left_out.items():
            point_out(f"Left out as {reason}: {listing(group, len(group))}.")
        dropped = {name for group in left_out.values() for name in group}
        if not (kept := [name for name in names if name not in dropped]):
            raise InputError(
                f"{sheet.path} has no columns left to use.", "Name some in `columns=`."
            )
        if serial := [
            name for name in doubted if name not in dropped and _is_numbering(sheet, name)
        ]:
            point_out(
                f"Used, though it numbers the rows: {listing(serial)}. For an id, use `ignore=`."
            )
        return kept

    def repeating_ids(
        self,
        sheet: Sheet,
        used: Collection[str | None],
        repeats: Callable[[str], bool] | None = None,
    ) -> list[str]:
        """Ids that are not in use, and stand on more than one row. `repeats` sees past a sample."""
        repeats = repeats or (lambda name: 1 < sheet.columns[name].cells.n_unique() < sheet.rows)
        return [name for name in self.ids(sheet) if name not in used and repeats(name)]

    def ids(self, sheet: Sheet) -> list[str]:
        given = self.id and sheet.find(self.id)
        return [name for name in sheet.columns if name == given or is_id_name(name)]


def find_all(sheet: Sheet, entries: Iterable[str]) -> list[str]:
    """The columns that `entries` name."""
    return find_names(entries, sheet.columns, f"{sheet.path} has no column")


def find_names(entries: Iterable[str], known: Collection[str], lacking: str) -> list[str]:
    """Entries are split at commas, but a known name that itself has one stays whole."""
    parts = ([entry] if entry in known else entry.split(",") for entry in entries)
    return list(
        dict.fromkeys(find_name(name, known, lacking) for part in parts for name in part if name)
    )


def _is_counter(sheet: Sheet, name: str) -> bool:
    """A column named like one may have been shuffled or filtered since it was numbered."""
    if _INDEX_NAME.fullmatch(name):
        return True

    def everywhere() -> Iterator[Floats]:
        return (block.columns[name].numbers for block in sheet.throughout(name))

    numbers = sheet.columns[name].numbers
    from_the_start = numbers[0] in (0, 1) and sheet.rows >= _FEWEST_COUNTED
    if from_the_start and _counts_up([numbers]) and _counts_up(everywhere()):
        return True
    if not _COUNTER_NAME.fullmatch(name):
        return False
    numbers = np.concatenate(list(everywhere()))
    return bool((numbers == np.round(numbers)).all() and len(np.unique(numbers)) == len(numbers))


def _counts_up(blocks: Iterable[Floats]) -> bool:
    last: Floats = np.empty(0)
    for numbers in blocks:
        joined = np.append(last, numbers)
        if (joined[1:] != joined[:-1] + 1).any():
            return False
        last = numbers[-1:]
    return True


def _is_numbering(sheet: Sheet, name: str) -> bool:
    """Consecutive whole numbers in any order: a serial number, or a year or a rank."""
    numbers = sheet.columns[name].numbers
    if (
        sheet.rows < _FEWEST_COUNTED
        or float(numbers.max()) - float(numbers.min()) != sheet.rows - 1
    ):
        return False
    return bool((np.diff(np.sort(numbers)) == 1).all())
