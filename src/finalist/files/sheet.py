"""A table read from a file, which can say where in the file a bad value stands."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from finalist.arrays import Array, Flags, Floats, Integers, refuse_first, refuse_mixed
from finalist.errors import CellError, InputError, suggestion
from finalist.files.cells import NUMBER_LIKE, TRUTHS

_LARGEST_EXACT = 2**53


class Column(NamedTuple):
    cells: pl.Series
    """As in the file."""
    numbers: Floats
    is_number: Flags


@dataclass(frozen=True, eq=False)
class Sheet:
    path: str
    columns: dict[str, Column]
    rows: int
    place_of: Callable[[int], str]
    """From a row's position to words such as "line 7"."""
    ignorable: bool = True
    """Whether options can leave its columns out, as they cannot those of a groups file."""

    def find(self, name: str) -> str:
        """The column called `name`, or else the only one that differs from it in letter case."""
        return find_name(name, self.columns, f"{self.path} has no column")

    def cells(self, name: str) -> Array:
        """A column as text, with "" where it is empty."""
        cells = self.columns[name].cells
        if cells.dtype.is_nested() or cells.dtype == pl.Binary:
            remedy = "Use `ignore=`." if self.ignorable else "Give each value a row of its own."
            raise InputError(f"{name!r} holds {cells.dtype}, not numbers or text.", remedy)
        return cells.cast(pl.String).fill_null("").to_numpy().astype(object)

    def text(self, name: str) -> Array:
        """A column as text, with no cell empty."""
        cells = self.cells(name)
        for row in np.flatnonzero(cells == "")[:1].tolist():
            if others := np.count_nonzero(cells == "") - 1:
                remedy = "Fill them in, or remove those rows."
                remedy += " To leave the column out, use `ignore=`." * self.ignorable
                raise CellError(row, name, f"The cell is empty, as are {others:,} more.", remedy)
            raise CellError(row, name, "The cell is empty.", "Fill it in, or remove that row.")
        return cells

    def is_words(self, name: str) -> bool:
        """Whether a column has some text, and nothing that is or looks like a number."""
        cells, numbers, is_number = self.columns[name]
        if (is_number & ~np.isnan(numbers)).any():
            return False
        if cells.dtype != pl.String:
            return not is_number.any() and cells.null_count() < self.rows
        return bool((cells != "").any()) and not cells.str.contains(NUMBER_LIKE).all()

    def values(self, name: str, remedy: str) -> Array:
        """A column as numbers or as text. `remedy` is offered for one that has both."""
        cells, numbers, is_number = self.columns[name]
        if not is_number.all():
            text = self.text(name)
            if not self.is_words(name):
                odd = ~is_number & cells.cast(pl.String).str.contains(NUMBER_LIKE).to_numpy()
                plainly = "Write numbers with one decimal mark, and no units or thousands marks."
                refuse_first(odd, text, name, "is not a plain number.", f"{plainly} {remedy}")
                refuse_mixed(text, is_number, name, remedy)
            return text
        if str(cells[0]).lower() in TRUTHS and np.isin(numbers, (0, 1)).all():
            return numbers.astype(bool)
        whole = (numbers == np.round(numbers)).all() and np.abs(numbers).max() < _LARGEST_EXACT
        return numbers.astype(np.int64) if whole else numbers

    def take(self, rows: Integers) -> "Sheet":
        """Those rows, which still know their place in the file."""
        columns = {
            name: Column(cells.gather(rows), numbers[rows], is_number[rows])
            for name, (cells, numbers, is_number) in self.columns.items()
        }
        return Sheet(self.path, columns, len(rows), lambda row: self.place_of(int(rows[row])))

    @contextmanager
    def locating(self, columns: Mapping[str, str | None] | None = None) -> Iterator[None]:
        """Restate errors about a cell in the file's terms. `columns` maps parameters to names."""
        try:
            yield
        except CellError as error:
            name = error.column or ""
            if name not in self.columns:
                name = (columns or {}).get(name) or name
            place = f"{self.path}, {self.place_of(error.row)}, column {name!r}"
            raise InputError(f"{place}: {error.problem}", error.remedy) from None


def find_name(name: str, known: Collection[str], lacking: str) -> str:
    """`lacking` opens the error if `name` is not known, even in another letter case."""
    if name in known:
        return name
    wanted = folded(name)
    alike = [each for each in known if folded(each) == wanted]
    if len(alike) != 1:
        raise InputError(f"{lacking} {name!r}.", suggestion(name, known))
    return alike[0]


def folded(name: str) -> str:
    """Without the differences of case, padding, width and composed accents."""
    return unicodedata.normalize("NFKC", name.strip()).casefold()


def is_id_name(name: str) -> bool:
    """Whole names only: ID1 and BID are genes."""
    return re.fullmatch(r"(.*[_ ])?(?i:id)|.*[a-z]I[Dd]", name) is not None
