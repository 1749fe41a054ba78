"""The one reader of tables. A file's first bytes say what it is, whatever its name."""

import gzip
import io
import os
import re
import sys
import zlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from finalist.errors import InputError, point_out
from finalist.files import limits
from finalist.files.delimited import decoded, sheet_of_text
from finalist.files.frames import is_parquet, sheet_of_array, sheet_of_parquet
from finalist.files.json_lines import is_json, sheet_of_json
from finalist.files.sheet import Sheet
from finalist.files.summaries import closing_summaries
from finalist.files.workbook import sheet_of_workbook

STANDARD_INPUT = "-"

_SAVE = "Save the table as CSV, TSV, Parquet, JSON Lines, xlsx or .npy."
_UNPACK = "Unpack it first; only gzip is read as it is."
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": ("an old .xls workbook, or one with a password", "Save it as .xlsx."),
    rb"BZh\d1AY": ("packed with bzip2", _UNPACK),
    rb"\xfd7zXZ": ("packed with xz", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("packed with Zstandard", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"(?s).{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
    rb"\x80[\x02-\x05]": ("a pickle, which could run code if opened", _SAVE),
    rb"ARROW1\0": ("an Arrow or Feather file", _SAVE),
    rb"\x89HDF": ("an HDF5 file", _SAVE),
    rb"SQLite format 3\0": ("a SQLite database", _SAVE),
    rb"%PDF-": ("a PDF document", _SAVE),
    rb"version https://git-lfs": ("a Git LFS pointer, not the data", "Run git lfs pull."),
    rb"(?i)\s*<(!doctype|html|\?xml)": ("a web page or XML", _SAVE),
}


def read_sheet(path: str | os.PathLike[str], *, examples: bool = True) -> Sheet:
    """Read a table with a header. If its rows are `examples`, closing summaries are left out."""
    name = "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)
    try:
        sheet = _sheet_of(_unpacked(content_of(path)), name, split_worksheet(path)[1], examples)
    except InputError as error:
        raise InputError(f"{name}: {error.problem}", error.remedy) from None
    if sheet.rows == 0:
        raise InputError(f"{name} has a header, but no rows.")
    if examples and (count := closing_summaries(sheet)):
        point_out(f"{name}: left out the summary from {sheet.place_of(sheet.rows - count)} on.")
        sheet = sheet.head(sheet.rows - count)
    return replace(sheet, ignorable=examples)


def read_text(path: str | os.PathLike[str]) -> str:
    """A file of text that is no table."""
    try:
        return _text_of(_unpacked(content_of(path)), "It is not text.", "")
    except InputError as error:
        raise InputError(f"{path}: {error.problem}", error.remedy) from None


def content_of(path: str | os.PathLike[str]) -> bytes:
    """The bytes as they are stored. Standard input is read once, however often it is asked for."""
    if os.fspath(path) == STANDARD_INPUT:
        return _drained(sys.stdin.buffer)
    file = split_worksheet(path)[0]
    limits.check_bytes(file.stat().st_size)
    with file.open("rb") as stream:
        return _within_limit(stream)


def split_worksheet(path: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """book.xlsx#Results is the sheet Results of book.xlsx."""
    named = re.fullmatch(r"(.*\.xls[xm](?:\.gz)?)#([^/\\]+)", os.fspath(path), re.IGNORECASE)
    return (Path(named[1]), named[2]) if named else (Path(path), None)


@lru_cache(maxsize=1)
def _drained(stream: BinaryIO) -> bytes:
    if stream.isatty():
        raise InputError("Nothing is piped in.", "Name a file, or pipe a table to the command.")
    return _within_limit(stream)


def _within_limit(stream: BinaryIO) -> bytes:
    """A pipe does not say how long it is."""
    content = io.BytesIO()
    while block := stream.read(2**24):
        content.write(block)
        limits.check_bytes(content.tell())
    return content.getvalue()


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            limits.check_bytes(stream.seek(limits.MOST_BYTES + 1))  # measures, and keeps nothing
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("The gzip file is cut off or damaged.") from error


def _sheet_of(content: bytes, path: str, worksheet: str | None, examples: bool) -> Sheet:
    if is_parquet(content):
        return sheet_of_parquet(content, path)
    if content.startswith(b"\x93NUMPY"):
        return sheet_of_array(content, path)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return sheet_of_workbook(content, path, worksheet, examples)
    for signature, (kind, remedy) in _OTHER_FORMATS.items():
        if re.match(signature, content):
            raise InputError(f"This is {kind}.", remedy)
    problem = "It holds NUL or other bytes that are not text in UTF-8, UTF-16 or Windows-1252."
    text = _text_of(content, problem, f"{_SAVE} For text, choose UTF-8.")
    if text.startswith("```"):  # copied from a chat or a README
        text = re.sub(r"(?m)^```\w*$", "", text)
    if is_json(text):
        return sheet_of_json(text, path)
    content = text.encode()
    del text  # one copy of a large file is enough
    return sheet_of_text(content, path, examples)


def _text_of(content: bytes, problem: str, remedy: str) -> str:
    if (text := decoded(content)) is None:
        raise InputError(problem, remedy)
    return text
