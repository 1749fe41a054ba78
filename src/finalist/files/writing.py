"""Tables out."""

import io
import os
from pathlib import Path

import polars as pl
import polars.selectors as cs

from finalist.atomic import write_atomically
from finalist.errors import InputError

# A spreadsheet would run these. A bare sign or a signed number is harmless.
_FORMULA = r"^\s*[=@]|^[\t\r]|^\s*[-+].*[^\d.eE+-]"


def as_csv(frame: pl.DataFrame, separator: str = ",") -> str:
    """Text that would be a formula gets an apostrophe in front, so that it stays text."""
    frame = frame.with_columns((cs.categorical() | cs.enum()).cast(pl.String))
    text = pl.col(pl.String)
    guarded = pl.when(text.str.contains(_FORMULA)).then("'" + text).otherwise(text).name.keep()
    header = pl.DataFrame({"name": frame.columns}).select(guarded).to_series()
    renamed = frame.with_columns(guarded).rename(dict(zip(frame.columns, header, strict=True)))
    return renamed.write_csv(separator=separator)


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Parquet or TSV if the name says so, else CSV."""
    suffix = Path(path).suffix.lower()
    if suffix not in ("", ".csv", ".txt", ".tsv", ".parquet"):
        raise InputError(
            f"Cannot write a {suffix} file.", "End the name in .csv, .tsv or .parquet."
        )
    if suffix == ".parquet":
        frame.write_parquet(buffer := io.BytesIO())
        write_atomically(path, buffer.getvalue())
    else:
        write_atomically(path, as_csv(frame, "\t" if suffix == ".tsv" else ",").encode())
