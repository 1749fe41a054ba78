"""Tables whose columns have types: Parquet and NumPy files."""

import io
import re
from collections.abc import Callable

import numpy as np
import polars as pl
from polars.exceptions import PanicException, PolarsError

from finalist.errors import InputError
from finalist.files import limits
from finalist.files.cells import read_numbers
from finalist.files.sheet import Column, Sheet


def row_number(row: int) -> str:
    return f"row {row + 1}"


def sheet_of_frame(
    frame: pl.DataFrame, path: str, place_of: Callable[[int], str] = row_number
) -> Sheet:
    """Text that spells numbers is read as it would be in a CSV file."""
    # Polars would take a name such as * or ^a$ for a pattern.
    columns = {cells.name: _column(cells.alias("")) for cells in frame.iter_columns()}
    return Sheet(path, columns, frame.height, place_of)


def _column(cells: pl.Series) -> Column:
    if isinstance(cells.dtype, pl.BaseExtension):  # pandas' periods, for one
        cells = cells.ext.storage()
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().fill_null("")
        numbers = read_numbers(cells)
    elif cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        numbers = cells.cast(pl.Float64)
    else:
        numbers = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    return Column.of(cells, numbers)


def is_parquet(content: bytes) -> bool:
    return bool(re.match(rb"PAR1[\0-\x08\x0e-\x1f]", content))  # PAR1 alone is also a gene


def sheet_of_parquet(content: bytes, path: str) -> Sheet:
    from pyarrow import ArrowException, parquet

    try:
        footer = parquet.read_metadata(io.BytesIO(content))
        limits.check_shape(footer.num_rows, footer.num_columns)
        groups = map(footer.row_group, range(footer.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        scan = pl.scan_parquet(io.BytesIO(content))
        if pl.String in scan.collect_schema().dtypes():  # text that repeats is stored once
            lengths = scan.select(pl.col(pl.String).str.len_bytes().cast(pl.Int64).sum())
            limits.check_bytes(sum(lengths.collect(engine="streaming").row(0)))
        return sheet_of_frame(scan.collect(), path)
    except (ArrowException, PolarsError, PanicException, OSError) as error:
        raise InputError(
            "The Parquet file is cut off or damaged, or has a type that cannot be read."
        ) from error


def sheet_of_array(content: bytes, path: str) -> Sheet:
    """Columns are named by the array's fields, or else column_1, column_2, ..."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(
            "The .npy file is damaged, or holds Python objects, which could run code if opened.",
            "Save an array of numbers or of text.",
        ) from error
    fields = array.dtype.names
    if array.ndim not in ((1,) if fields else (1, 2)):
        raise InputError(f"The array must be rows × columns; its shape is {array.shape}.")
    limits.check_shape(len(array), len(fields) if fields else int(np.prod(array.shape[1:])))
    if fields:
        columns = {name: array[name] for name in fields}
    else:
        columns = {f"column_{n}": each for n, each in enumerate(np.atleast_2d(array.T), 1)}
    for name, values in columns.items():
        if values.ndim != 1 or values.dtype.kind not in "biufUM":
            raise InputError(f"{name!r} holds {values.dtype}, not single numbers or text.")
    if not columns:
        raise InputError("The array has no columns.")
    native = {"f": np.float64, "i": np.int64, "u": np.uint64, "b": np.bool_}
    frame = pl.DataFrame({n: c.astype(native.get(c.dtype.kind, str)) for n, c in columns.items()})
    return sheet_of_frame(frame, path)
