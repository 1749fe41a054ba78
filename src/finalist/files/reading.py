"""The one reader of tables: CSV, TSV and Parquet."""

import io
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from finalist.arrays import distinct_names, is_number
from finalist.errors import InputError, point_out
from finalist.files.cells import read_numbers
from finalist.files.delimited import Delimited
from finalist.files.sheet import Column, Sheet
from finalist.files.summaries import closing_summaries


def read_sheet(path: str | os.PathLike[str], *, examples: bool = True) -> Sheet:
    """Read a table with a header. If its rows are `examples`, closing summaries are left out."""
    content, name = Path(path).read_bytes(), os.fspath(path)
    try:
        if content.startswith(b"PAR1"):
            sheet = _from_parquet(content, name)
        else:
            sheet = _from_text(Delimited.of(content), name, examples)
    except InputError as error:
        raise InputError(f"{name}: {error.problem}", error.remedy) from None
    if sheet.rows == 0:
        raise InputError(f"{name} has a header, but no rows.")
    return replace(sheet, ignorable=examples)


def _from_parquet(content: bytes, path: str) -> Sheet:
    try:
        frame = pl.read_parquet(io.BytesIO(content))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError("The Parquet file is cut off or damaged.") from error
    columns = {}
    for cells in frame.iter_columns():
        if cells.dtype == pl.String:
            numbers = read_numbers(cells)
        elif cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            numbers = cells.cast(pl.Float64)
        else:
            numbers = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
        columns[cells.name] = Column(cells, numbers.to_numpy(), numbers.is_not_null().to_numpy())
    return Sheet(path, columns, frame.height, lambda row: f"row {row + 1}")


def _from_text(source: Delimited, path: str, examples: bool) -> Sheet:
    cells, width = source.cells()
    positions = np.arange(len(cells)).reshape(width, -1)
    filled = (cells != "").to_numpy()[positions]
    positions = positions[filled.any(axis=1)][:, filled.any(axis=0)]
    header = cells.gather(positions[:, 0]).to_list()
    _check_header(header, path)
    names = distinct_names(name or f"Unnamed: {index}" for index, name in enumerate(header))
    positions = positions[:, 1:]
    if source.skipped:
        point_out(f"{path}: the header is taken to be line {source.skipped + 1}.")

    rows = positions.shape[1]
    cells = cells.gather(positions.ravel())
    parsed = read_numbers(cells)
    numbers, readable = parsed.to_numpy(), parsed.is_not_null().to_numpy()
    spans = (slice(index * rows, (index + 1) * rows) for index in range(len(names)))
    columns = {
        name: Column(cells.slice(span.start, rows), numbers[span], readable[span])
        for name, span in zip(names, spans, strict=True)
    }
    sheet = Sheet(path, columns, rows, lambda row: f"line {source.line_of(row)}")
    if examples and (count := closing_summaries(sheet)):
        point_out(f"{path}: left out the summary from {sheet.place_of(rows - count)} on.")
        return sheet.take(np.arange(rows - count))
    return sheet


def _check_header(header: list[str], path: str) -> None:
    """Whole numbers that differ may well be names: checkpoints, or a pandas default."""
    if not all(is_number(name) for name in header):
        return
    if len(set(header)) < len(header):
        raise InputError("The first line holds numbers, not names.", "Add a header.")
    if not all(name.isdigit() for name in header):
        point_out(f"{path}: the first line is all numbers, yet is taken as the header.")
