"""From a streamed file's batches to arrays, by the rules that hold for any sheet."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pyarrow import types

from finalist.arrays import Array, Flags, Integers, as_numbers
from finalist.errors import CellError, among
from finalist.files.parquet import RowGroups, sheet_of_batch
from finalist.files.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Decoding:
    names: Sequence[str]
    text: Collection[str]
    """The columns that hold labels. The others hold numbers."""
    labels: Collection[str] = ()
    """In lower case: these do not mark a missing value."""
    gappy: Collection[str] = ()
    """The columns that may have missing values, and come as masked arrays."""
    stretch: int = 2
    """Blocks this many times as long cost less time, and more memory."""

    def blocks(self, part: RowGroups, columns: Integers) -> Iterator[list[Array]]:
        names = [self.names[column] for column in columns]
        for rows, batch in part.batches(names, self.stretch):
            with among(rows):
                block = [self._array(batch, name) for name in names]
            yield block

    def blanks(self, part: RowGroups, columns: Integers) -> Iterator[list[Flags]]:
        names = [self.names[column] for column in columns]
        for _, batch in part.batches(names):
            yield [self._blank(batch, name) for name in names]

    def _blank(self, batch: Any, name: str) -> Flags:
        if (numbers := _plain_numbers(batch.column(name))) is not None:
            return np.asarray(numbers != numbers)
        return sheet_of_batch(batch.select([name])).missing(name, self.labels)

    def _array(self, batch: Any, name: str) -> Array:
        if name not in self.gappy:
            return self._complete(batch, name)
        present = ~self._blank(batch, name)
        if not present.any():
            return np.ma.MaskedArray(np.zeros(len(batch)), mask=True)
        with among(np.flatnonzero(present)):
            values = self._complete(batch.select([name]).filter(present), name)
        return np.ma.MaskedArray(values[np.cumsum(present) - 1], mask=~present)

    def _complete(self, batch: Any, name: str) -> Array:
        numbers = _plain_numbers(batch.column(name))
        if numbers is not None and name not in self.text:
            return numbers
        sheet = sheet_of_batch(batch.select([name]))
        if name in self.text:
            return self._labels(sheet, name)
        return as_numbers(sheet.values(name, "If these are labels, use `categorical=`."), name)

    def _labels(self, sheet: Sheet, name: str) -> Array:
        keys = sheet.keys(name)
        if self.labels:
            for row in np.flatnonzero(sheet.missing(name, self.labels))[:1].tolist():
                raise CellError(row, name, f"{keys[row]!r} marks a missing value.")
            keys = keys.str.slice(0, self._longest)
        return np.asarray(keys.to_numpy().astype(str))

    @cached_property
    def _longest(self) -> int:
        """NumPy pads all text to the longest, and none this long can be a label in any case."""
        return 3 * max(map(len, self.labels)) + 1


def _plain_numbers(cells: Any) -> Array | None:
    kinds = types.is_floating, types.is_integer, types.is_boolean
    if cells.null_count or not any(is_kind(cells.type) for is_kind in kinds):
        return None
    return np.from_dlpack(cells.cast("uint8") if types.is_boolean(cells.type) else cells)
