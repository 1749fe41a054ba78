"""A Parquet file that is read a block at a time, and is never in memory.

PyArrow reads it, since it can go page by page. Polars holds several whole row groups at once.
"""

import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import polars as pl

from finalist.arrays import Integers
from finalist.errors import InputError, point_out
from finalist.files import limits
from finalist.files.frames import is_parquet, row_number, sheet_of_frame
from finalist.files.sheet import Column, Sheet
from finalist.files.summaries import closing_summaries, is_summary_word
from finalist.risk.source import Source, rows_in_a_block

_FEWEST_CELLS, _FEWEST_ROWS = 10_000_000, 10_000  # a smaller file is read whole
_MOST_THREADS = 4
_MOST_OPEN_COLUMNS = 256  # over all threads: each holds a few pages, of about 1 MB
_PART_CELLS, _MOST_PARTS = 2**24, 16
_BUFFER_BYTES = 2**16
_HASHES_AT_ONCE = 2**24
_SAMPLED_ROWS = 20_000


@dataclass(frozen=True)
class RowGroups:
    """Some of a file's row groups. It can be sent to another machine."""

    path: Path
    size: int
    """Of the file, so that another of that name is not taken for it."""
    groups: Sequence[int]
    rows: range

    def batches(self, names: Sequence[str], stretch: int = 1) -> Iterator[tuple[range, Any]]:
        """Arrow's record batches, each after its rows' positions in the file."""
        if not self.path.is_file() or self.path.stat().st_size != self.size:
            raise InputError(
                f"{self.path} has changed, or is not the same file on every worker.",
                "A cluster must see the file at this very path.",
            )
        rows, wanted = self.rows, list(dict.fromkeys(names))
        with _opened(self.path) as file:
            step = min(stretch * rows_in_a_block(len(wanted)), 2**18)
            for batch in file.iter_batches(step, self.groups, wanted, use_threads=False):
                if count := min(len(batch), len(rows)):
                    yield rows[:count], batch.slice(0, count)
                rows = rows[count:]


@dataclass(frozen=True, eq=False)
class StreamedFile:
    name: str
    columns: Sequence[str]
    parts: Sequence[RowGroups]

    @classmethod
    def open(cls, path: Path, always: bool) -> Self | None:
        """None unless it is a Parquet file of many rows, and is large or `always` wanted."""
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            if not is_parquet(stream.read(8)):
                return None
        scan = pl.scan_parquet(path, glob=False)
        try:
            rows, columns = scan.select(pl.len()).collect().item(), scan.collect_schema().names()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None  # the reader of all files says what is wrong
        if rows <= _FEWEST_ROWS or not (always or rows * len(columns) > _FEWEST_CELLS):
            return None
        limits.check_shape(0, len(columns))
        with _opened(path.resolve()) as file:
            metadata = file.metadata
            sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        parts = _parts(path.resolve(), sizes, max(_PART_CELLS // len(columns), rows // _MOST_PARTS))
        return cls(os.fspath(path), columns, parts)._without_summaries()

    @property
    def rows(self) -> int:
        return self.parts[-1].rows.stop

    @cached_property
    def sample(self) -> Sheet:
        """The first rows, by which the columns' roles are settled."""
        batch = next(self.parts[0].batches(self.columns))[1].slice(0, _SAMPLED_ROWS)
        return replace(sheet_of_batch(batch, self.name), blocks_of=self._blocks_of)

    def whole(self, names: Collection[str]) -> Sheet:
        """Every row of a few columns."""
        frame = pl.scan_parquet(self.parts[0].path, glob=False).select(_exactly(names))
        return replace(sheet_of_frame(frame.head(self.rows).collect(), self.name), rows=self.rows)

    def source(self, reader: Any, names: Sequence[str]) -> Source:
        """`reader` takes one of the `parts`, and is then a Reader."""
        readers = [partial(reader, part) for part in self.parts]
        threads = min(os.cpu_count() or 1, _MOST_THREADS, max(_MOST_OPEN_COLUMNS // len(names), 1))
        return Source(readers, [len(part.rows) for part in self.parts], names, threads)

    def repeats(self, name: str, surely: bool = False) -> bool:
        """Whether a column has some value twice, and is no constant.

        Values are compared by their hashes, a share of them at a time so that memory is bounded.
        Unless it must be known `surely`, one share will do.
        """
        shares = math.ceil(self.rows / _HASHES_AT_ONCE)
        for share in range(shares if surely else 1):
            hashes = (each[each % shares == share] for each in self._hashes(name, surely))
            ordered = np.concatenate(list(hashes))
            ordered.sort()
            if (ordered[1:] == ordered[:-1]).any():
                return surely or bool(ordered[0] != ordered[-1])
        return False

    def _blocks_of(self, name: str) -> Iterator[Sheet]:
        for part in self.parts:
            for rows, batch in part.batches([name]):
                yield sheet_of_batch(batch, self.name, rows.start)

    def _hashes(self, name: str, as_keys: bool) -> Iterator[Integers]:
        for block in self._blocks_of(name):
            with block.locating():
                yield (block.keys(name) if as_keys else block.columns[name].cells).hash().to_numpy()

    def _without_summaries(self) -> Self:
        """Checking one takes a pass, so only a word such as "Total" in the last row prompts it."""
        scan = pl.scan_parquet(self.parts[0].path, glob=False).select(pl.col(pl.String))
        words = [cell for row in scan.tail(1).collect().rows() for cell in row if cell]
        if not any(map(is_summary_word, words)):
            return self
        sheet = Sheet(self.name, cast(dict[str, Column], _OnDemand(self)), self.rows, str)
        if not (count := closing_summaries(sheet)):
            return self
        stop = self.rows - count
        point_out(f"{self.name}: left out the summary from row {stop + 1} on.")
        parts = [replace(p, rows=range(p.rows.start, min(p.rows.stop, stop))) for p in self.parts]
        return replace(self, parts=[part for part in parts if part.rows])


@dataclass(frozen=True)
class _OnDemand(Mapping[str, Column]):
    """A file's columns, each read when it is asked for."""

    file: StreamedFile

    def __getitem__(self, name: str) -> Column:
        return self.file.whole([name]).columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.file.columns)

    def __len__(self) -> int:
        return len(self.file.columns)


def sheet_of_batch(batch: Any, name: str = "", start: int = 0) -> Sheet:
    try:
        frame = cast(pl.DataFrame, pl.from_arrow(batch))
        return sheet_of_frame(frame, name, lambda row: row_number(start + row))
    except pl.exceptions.PanicException as error:  # decimals of over 38 digits, for one
        raise InputError(f"{name}: A column has a type that cannot be read: {error}.") from error


def _exactly(names: Collection[str]) -> list[pl.Expr]:
    """Polars takes a name such as ^a$ for a pattern."""
    return [pl.col(f"^{pl.escape_regex(name)}$") for name in dict.fromkeys(names)]


def _parts(path: Path, sizes: list[int], rows_in_each: int) -> list[RowGroups]:
    starts, size = np.cumsum([0, *sizes]).tolist(), path.stat().st_size
    filled = (group for group, rows in enumerate(sizes) if rows)
    runs = (list(run) for _, run in groupby(filled, lambda group: starts[group] // rows_in_each))
    return [RowGroups(path, size, run, range(starts[run[0]], starts[run[-1] + 1])) for run in runs]


@lru_cache(maxsize=1)
def _metadata(path: Path, *version: int) -> Any:
    """It grows with the row groups, so the threads share one copy."""
    from pyarrow import parquet

    return parquet.read_metadata(path)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pyarrow import ArrowException, default_memory_pool, parquet

    try:
        metadata = _metadata(path, path.stat().st_mtime_ns, path.stat().st_size)
        options = {"metadata": metadata, "buffer_size": _BUFFER_BYTES, "pre_buffer": False}
        with parquet.ParquetFile(path, **options) as file:
            yield file
    except (ArrowException, OSError) as error:
        raise InputError(f"{path}: The Parquet file is cut off or damaged.") from error
    finally:
        default_memory_pool().release_unused()  # other threads could not reuse it
