"""Text with separators between its cells."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl
from charset_normalizer import from_bytes

from finalist.errors import InputError
from finalist.files import limits
from finalist.files.grid import GLANCE, header_position, sheet_of_grid
from finalist.files.sheet import Sheet

_SEPARATORS = "\t;,|"  # a tie goes to the one less likely to be part of a cell


def decoded(content: bytes) -> str | None:
    """With every line ending in a line feed; None if it is not text."""
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Valid UTF-8 is UTF-8, even where another reading looks more like prose.
    reading = max(readings, key=lambda each: each.encoding == "utf_8", default=None)
    if reading is None or "\0" in (text := str(reading)):
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def sheet_of_text(content: bytes, path: str, examples: bool) -> Sheet:
    """`content` is UTF-8, with line feeds."""
    lines = content.count(b"\n")
    limits.check_cells(lines + max(content.count(each.encode()) for each in _SEPARATORS))
    csv.field_size_limit(2**31 - 1)
    whole = max((_Delimited(content, each) for each in _SEPARATORS), key=_Delimited.regularity)
    glance = list(islice(whole.filled_records(), GLANCE))
    line, header = glance[header_position([cells for _, cells in glance])]
    limits.check_shape(lines - line, len(header))
    table = _Delimited(content.split(b"\n", line - 1)[-1], whole.separator, line - 1)
    titled = line != glance[0][0]
    return sheet_of_grid(table.grid(), path, table.place_of, titled=titled, examples=examples)


@dataclass(frozen=True)
class _Delimited:
    content: bytes
    """In UTF-8."""
    separator: str
    skipped: int = 0
    """The number of the file's lines that come before `content`."""

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record, after the line of the file that it starts on."""
        lines = map(bytes.decode, io.BytesIO(self.content))
        reader = csv.reader(lines, delimiter=self.separator)
        start = 1
        for cells in reader:
            yield self.skipped + start, cells
            start = reader.line_num + 1

    def filled_records(self) -> Iterator[tuple[int, list[str]]]:
        return (record for record in self.records() if any(map(str.strip, record[1])))

    def place_of(self, record: int) -> str:
        return f"line {next(islice(self.records(), record, None))[0]}"

    def grid(self) -> pl.DataFrame:
        # Without a mark, Polars would take a header such as x^2 for the start of zlib data.
        marked = codecs.BOM_UTF8 * self.content.startswith(b"x") + self.content
        try:
            return pl.read_csv(
                marked, separator=self.separator, has_header=False, infer_schema=False
            )
        except pl.exceptions.PolarsError as error:
            raise self._malformed() from error

    def regularity(self) -> tuple[int, int]:
        """How many records share the commonest number of cells above one, and that number."""
        widths = Counter(len(cells) for _, cells in islice(self.filled_records(), GLANCE))
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    def _malformed(self) -> InputError:
        records = self.filled_records()
        width = len(next(records)[1])
        for line, cells in records:
            if len(cells) > width:
                return InputError(
                    f"Line {line} has {len(cells)} cells, but the header has {width}.",
                    f"Put quotes round any cell that holds {self.separator!r}.",
                )
        lines = enumerate(io.BytesIO(self.content), self.skipped + 1)
        odd = next((f" on line {number}" for number, line in lines if line.count(b'"') % 2), "")
        return InputError(
            f"A quotation mark{odd} is out of place.",
            'Put quotes round the whole cell, and write a quote inside it as "".',
        )
