"""A table read from a file, which can say where in the file a bad value stands."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from finalist.arrays import Array, Flags, Floats, Integers, refuse_first, refuse_mixed
from finalist.errors import CellError, InputError, point_out, suggestion
from finalist.files.cells import MISSING, NUMBER_LIKE, TRUTHS
from finalist.files.spelling import first_slip, folded

_LARGEST_EXACT = 2**53
_MOST_PROOFREAD = 1000  # a column with more different values is no set of categories


class Column(NamedTuple):
    cells: pl.Series
    """As in the file."""
    numbers: Floats
    is_number: Flags

    @classmethod
    def of(cls, cells: pl.Series, numbers: pl.Series) -> "Column":
        # is_not_null runs a query, which costs more than a short column's cells.
        gaps = numbers.null_count()
        present = numbers.is_not_null().to_numpy() if gaps else np.ones(len(numbers), bool)
        return cls(cells, numbers.to_numpy(), present)

    def span(self, start: int, length: int) -> "Column":
        """Without a copy."""
        rows = slice(start, start + length)
        return Column(self.cells.slice(start, length), self.numbers[rows], self.is_number[rows])

    def take(self, rows: Integers) -> "Column":
        return Column(self.cells.gather(rows), self.numbers[rows], self.is_number[rows])

    @property
    def is_simple(self) -> bool:
        """Whether each cell is a number, a date or text."""
        return not (self.cells.dtype.is_nested() or self.cells.dtype in (pl.Binary, pl.Duration))


@dataclass(frozen=True, eq=False)
class Sheet:
    path: str
    columns: dict[str, Column]
    rows: int
    place_of: Callable[[int], str]
    """From a row's position to words such as "line 7"."""
    ignorable: bool = True
    """Whether options can leave its columns out, as they cannot those of a groups file."""
    path_of: Callable[[int], str] | None = None
    """Each row's own file, where they come from several."""
    blocks_of: Callable[[str], Iterator["Sheet"]] | None = None
    """Where these are only the first rows of a file: all of a column, a block at a time."""

    def throughout(self, name: str) -> Iterator["Sheet"]:
        """Sheets that hold every row of the column between them."""
        return self.blocks_of(name) if self.blocks_of else iter([self])

    def find(self, name: str) -> str:
        """The column called `name`, or else the only one that differs from it in letter case."""
        if name not in self.columns and len(alike := self._alike.get(folded(name), [])) == 1:
            return alike[0]
        return find_name(name, self.columns, f"{self.path} has no column")

    def has(self, name: str) -> bool:
        """In any letter case."""
        return folded(name) in self._alike

    def where(self, row: int) -> str:
        """Such as "runs.csv, line 7"."""
        return f"{self.path_of(row) if self.path_of else self.path}, {self.place_of(row)}"

    def cells(self, name: str) -> Array:
        """A column as text, with "" where it is empty."""
        return self._spelt(name).to_numpy()

    def text(self, name: str) -> Array:
        """A column as text, with no cell empty."""
        return self.filled(name).to_numpy()

    def keys(self, name: str) -> pl.Series:
        """As `text`, where 1 and 1.0 are one. 007 and 1.10 stay, for they may be codes."""
        return self.filled(name).str.replace(r"^(-?\d+)\.0+$", "$1")

    def labels(self, name: str) -> Array:
        """As `keys`, for categories."""
        self.proofread(name)
        return self.keys(name).to_numpy()

    def proofread(self, name: str) -> None:
        """Point out a slip of the pen that would make one category two."""
        cells = self.filled(name).rename("cell")
        if cells.n_unique() > _MOST_PROOFREAD:
            return
        if slip := first_slip(dict(cells.value_counts().sort("cell").rows())):
            point_out(
                f"{self.where((cells == slip.stray).arg_true()[0])}, column {name!r}: {slip}. "
                "If they are meant as one, spell them alike."
            )

    def words(self, name: str) -> set[str]:
        """The different values of a column, in lower case."""
        return set(self._spelt(name).unique().str.to_lowercase())

    def missing(self, name: str, labels: Collection[str] = ()) -> Flags:
        """Empty cells, NaN, NA and the like, unless they are among the lower-case `labels`."""
        _, numbers, is_number = self.columns[name]
        if is_number.all():
            return np.asarray(np.isnan(numbers))
        marks = [mark for mark in MISSING if mark not in labels]
        return self._spelt(name).str.to_lowercase().is_in(marks).to_numpy()

    def is_words(self, name: str) -> bool:
        """Whether a column has some text, and nothing that is or looks like a number."""
        cells, numbers, is_number = self.columns[name]
        if (is_number & ~np.isnan(numbers)).any():
            return False
        if cells.dtype != pl.String:
            return not is_number.any() and cells.null_count() < self.rows
        return not cells.filter(~self.missing(name)).str.contains(NUMBER_LIKE).all()

    def values(self, name: str, remedy: str) -> Array:
        """A column as numbers or as text. `remedy` is offered for one that has both."""
        cells, numbers, is_number = self.columns[name]
        if not is_number.all():
            if not self.is_words(name):
                text = self.text(name)
                odd = ~is_number & cells.cast(pl.String).str.contains(NUMBER_LIKE).to_numpy()
                plainly = "Write numbers with one decimal mark, and no units or thousands marks."
                refuse_first(odd, text, name, "is not a plain number.", f"{plainly} {remedy}")
                refuse_mixed(text, is_number, name, remedy)
            return self.labels(name)
        if str(cells[0]).lower() in TRUTHS and np.isin(numbers, (0, 1)).all():
            return numbers.astype(bool)
        whole = (numbers == np.round(numbers)).all() and np.abs(numbers).max() < _LARGEST_EXACT
        return numbers.astype(np.int64) if whole else numbers

    def take(self, rows: Integers) -> "Sheet":
        """Those rows, which still know their place in the file."""
        place_of, path_of = self.place_of, self.path_of
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            rows=len(rows),
            place_of=lambda row: place_of(int(rows[row])),
            path_of=(lambda row: path_of(int(rows[row]))) if path_of else None,
        )

    def head(self, rows: int) -> "Sheet":
        columns = {name: column.span(0, rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, rows=rows)

    def with_columns(self, columns: Mapping[str, Column]) -> "Sheet":
        """With these added, or in place of those of the same name."""
        return replace(self, columns={**self.columns, **columns})

    def only(self, names: Collection[str]) -> "Sheet":
        """Those of `names` that it has."""
        return replace(self, columns={n: self.columns[n] for n in names if n in self.columns})

    @contextmanager
    def locating(self, columns: Mapping[str, str | None] | None = None) -> Iterator[None]:
        """Restate errors about a cell in the file's terms. `columns` maps parameters to names."""
        try:
            yield
        except CellError as error:
            name = error.column or ""
            if name not in self.columns:
                name = (columns or {}).get(name) or name
            place = f"{self.where(error.row)}, column {name!r}"
            raise InputError(f"{place}: {error.problem}", error.remedy) from None

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(folded(name), []).append(name)
        return names

    def _spelt(self, name: str) -> pl.Series:
        """An accent may be stored with its letter or after it, and the text is the same."""
        column = self.columns[name]
        if not column.is_simple:
            remedy = "Use `ignore=`." if self.ignorable else "Give each value a row of its own."
            raise InputError(f"{name!r} holds {column.cells.dtype}, not numbers or text.", remedy)
        cells = column.cells.cast(pl.String).fill_null("")
        is_ascii = cells.str.len_bytes().equals(cells.str.len_chars())
        return cells if is_ascii else cells.str.normalize("NFC")

    def filled(self, name: str) -> pl.Series:
        """As `text`, but with no Python object for each cell."""
        cells = self._spelt(name)
        empty = (cells == "").arg_true()
        if len(empty) > 1:
            remedy = "Fill them in, or remove those rows."
            remedy += " To leave the column out, use `ignore=`." * self.ignorable
            problem = f"The cell is empty, as are {len(empty) - 1:,} more."
            raise CellError(empty[0], name, problem, remedy)
        if len(empty):
            raise CellError(empty[0], name, "The cell is empty.", "Fill it in, or remove that row.")
        return cells


def find_name(name: str, known: Collection[str], lacking: str) -> str:
    """`lacking` opens the error if `name` is not known, even in another letter case."""
    if name in known:
        return name
    wanted = folded(name)
    alike = [each for each in known if folded(each) == wanted]
    if len(alike) != 1:
        raise InputError(f"{lacking} {name!r}.", suggestion(name, known))
    return alike[0]


def is_id_name(name: str) -> bool:
    """Whole names only: ID1 and BID are genes."""
    return re.fullmatch(r"(.*[_ ])?(?i:id)|.*[a-z]I[Dd]", name) is not None
