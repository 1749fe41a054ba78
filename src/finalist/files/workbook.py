"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from typing import TYPE_CHECKING

import polars as pl

from finalist.errors import InputError, listing, point_out
from finalist.files import limits
from finalist.files.grid import GLANCE, header_position, sheet_of_grid
from finalist.files.sheet import Sheet, find_name

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def sheet_of_workbook(content: bytes, path: str, wanted: str | None, examples: bool) -> Sheet:
    """The worksheet that is `wanted`, or else the only one that holds a table."""
    from fastexcel import FastExcelError, read_excel

    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        book = read_excel(content)
        names = book.sheet_names
        names = [find_name(wanted, names, "The workbook has no sheet")] if wanted else names
        grids = {name: _as_shown(book, name) for name in names}
        name = _only_table({n: grid for n, grid in grids.items() if not grid.is_empty()}, path)
        grid = _with_every_digit(grids[name], book, name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FastExcelError) as error:
        raise InputError("The workbook or zip archive is cut off or damaged.") from error
    filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    glance = filled.arg_true().head(GLANCE)
    position = header_position(grid[glance].rows())
    top = glance[position]
    return sheet_of_grid(
        grid.slice(top),
        path,
        lambda row: f"row {top + row + 1}",
        titled=position > 0,
        examples=examples,
    )


def _as_shown(book: "ExcelReader", name: str) -> pl.DataFrame:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    return sheet.to_polars().fill_null("")


def _with_every_digit(shown: pl.DataFrame, book: "ExcelReader", name: str) -> pl.DataFrame:
    """As text, fastexcel rounds numbers to nine decimals, which makes 1e-12 nothing."""
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = []
    for text, numbers in zip(shown, exact, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(value=False)
        columns.append(text.zip_with(~rounded, numbers.cast(pl.String)))
    return pl.DataFrame(columns)


def _only_table(grids: dict[str, pl.DataFrame], path: str) -> str:
    tables = [name for name, grid in grids.items() if not _is_notes(grid)] or list(grids)
    if not tables:
        raise InputError("The workbook is empty.")
    if len(tables) > 1:
        raise InputError(
            f"Several sheets hold a table: {listing(tables, 20)}.",
            f"Name one after the file, as in '{path}#{tables[0]}'.",
        )
    if others := [name for name in grids if name != tables[0]]:
        point_out(f"{path}: read the sheet {tables[0]!r}; {listing(others)} has only text.")
    return tables[0]


def _is_notes(grid: pl.DataFrame) -> bool:
    """One column of words, as on a cover sheet."""
    return grid.width == 1 and grid.to_series().cast(pl.Float64, strict=False).is_null().all()


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse other archives, and small workbooks that would fill the memory."""
    names = archive.namelist()
    if "xl/workbook.xml" not in names:
        if "content.xml" in names or "xl/workbook.bin" in names:
            raise InputError("This is an .ods or .xlsb workbook.", "Save it as .xlsx.")
        raise InputError(
            f"This is a zip archive, which holds {listing(names, 3) or 'nothing'}.",
            "Unpack it first; only gzip is read as it is.",
        )
    size = sum(entry.file_size for entry in archive.infolist())
    limits.check_bytes(size)
    shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in names else b""
    lengths = dict(enumerate(map(len, shared.split(b"</si>"))))
    for name in names:
        xml = archive.read(name)  # fails if the entry is larger than it claims
        if name.startswith("xl/worksheets/"):
            limits.check_cells(_cells_spanned(xml), limits.MOST_WORKBOOK_CELLS)
            uses = re.findall(rb't="s"[^>]*><v>(\d{1,9})<', xml)
            size += sum(lengths.get(int(index), 0) for index in uses)
    limits.check_bytes(size)


def _cells_spanned(xml: bytes) -> int:
    """From A1 to the last row and column that have a value, however far from the rest."""
    with_value = rb' r="%b"[^>]*(?<!/)>'
    rows = set(re.findall(with_value % rb"[A-Z]+(\d{1,9})", xml))
    columns = set(re.findall(with_value % rb"([A-Z]{1,9})\d+", xml))
    numbers = (sum((c - 64) * 26**n for n, c in enumerate(reversed(each))) for each in columns)
    return max(map(int, rows), default=0) * int(max(numbers, default=0))
