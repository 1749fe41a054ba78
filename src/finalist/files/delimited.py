"""Text with separators, as a grid of cells: the header is found and empty rows are dropped."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import polars as pl
from charset_normalizer import from_bytes

from finalist.errors import InputError

_SEPARATORS = "\t;,|"  # a tie goes to the one less likely to be part of a cell
_GLANCE = 30  # records


def decoded(content: bytes) -> str | None:
    """With every line ending in a line feed; None if it is not text."""
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Valid UTF-8 is UTF-8, even where another reading looks more like prose.
    reading = max(readings, key=lambda each: each.encoding == "utf_8", default=None)
    if reading is None or "\0" in (text := str(reading)):
        return None
    return io.StringIO(text, newline=None).read()


@dataclass(frozen=True)
class Delimited:
    text: str
    """From the header on."""
    separator: str
    skipped: int
    """The number of lines above the header."""

    @classmethod
    def of(cls, content: bytes) -> Self:
        if (text := decoded(content)) is None:
            raise InputError("This is not a CSV, TSV or Parquet file.", "Save it as one of those.")
        csv.field_size_limit(2**31 - 1)
        separator = max(_SEPARATORS, key=lambda each: cls(text, each, 0)._regularity())
        glance = list(islice(cls(text, separator, 0).records(), _GLANCE))
        if not glance:
            raise InputError("The file is empty.")
        # A title fills few of the cells. A pandas index leaves the header's first one empty.
        filled = [sum(bool(c.strip()) for c in cells[1:]) + 1 for _, cells in glance]
        line = next(
            line for (line, _), n in zip(glance, filled, strict=True) if 2 * n > max(filled)
        )
        return cls(text.split("\n", line - 1)[-1], separator, line - 1)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record that is not empty, after the line of the file that it starts on."""
        reader = csv.reader(io.StringIO(self.text), delimiter=self.separator)
        start = 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield self.skipped + start, cells
            start = reader.line_num + 1

    def line_of(self, row: int) -> int:
        """The line of a row of data, which counts from zero."""
        return next(islice(self.records(), row + 1, None))[0]

    def cells(self) -> tuple[pl.Series, int]:
        """Every cell without its surrounding spaces, column after column; and the width."""
        try:
            grid = pl.read_csv(
                self.text.encode(), separator=self.separator, has_header=False, infer_schema=False
            )
        except pl.exceptions.PolarsError as error:
            raise self._malformed() from error
        cells = pl.concat(grid.get_columns(), rechunk=True).str.strip_chars().fill_null("")
        return cells, grid.width

    def _regularity(self) -> tuple[int, int]:
        """How many records share the commonest number of cells above one, and that number."""
        widths = Counter(len(cells) for _, cells in islice(self.records(), _GLANCE))
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    def _malformed(self) -> InputError:
        records = self.records()
        width = len(next(records)[1])
        for line, cells in records:
            if len(cells) > width:
                return InputError(
                    f"Line {line} has {len(cells)} cells, but the header has {width}.",
                    f"Put quotes round any cell that holds {self.separator!r}.",
                )
        lines = enumerate(self.text.split("\n"), self.skipped + 1)
        odd = next((f" on line {number}" for number, line in lines if line.count('"') % 2), "")
        return InputError(
            f"A quotation mark{odd} is out of place.",
            'Put quotes round the whole cell, and write a quote inside it as "".',
        )
