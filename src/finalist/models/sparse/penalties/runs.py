"""Contiguous runs on a line of columns, or boxes on a grid of them."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from finalist.bounds.arguments import checked_count
from finalist.errors import InputError, suggestion
from finalist.models.sparse.penalties.blocks import SumOverGroups
from finalist.models.sparse.penalties.grouping import Grouping, grouping_of


@dataclass(frozen=True)
class Runs(SumOverGroups):
    """`LatentGroupL2` with a group for each sliding window. `runs` documents the fields."""

    shape: int | Sequence[int] | None
    length: int | Sequence[int]
    _: KW_ONLY
    unpenalised: Sequence[str] = ()

    _latent = True

    def __post_init__(self) -> None:
        if self.shape is not None:
            self._box(_sides(self.shape, "shape"))

    def grouping(self, columns: Sequence[str]) -> Grouping:
        free = dict.fromkeys(self.unpenalised, 0.0)
        for name in [name for name in free if name not in columns][:1]:
            raise InputError(f"There is no column {name!r}.", suggestion(str(name), columns))
        line = [position for position, name in enumerate(columns) if name not in free]
        grid = [len(line)] if self.shape is None else _sides(self.shape, "shape")
        if math.prod(grid) != len(line):
            raise InputError(
                f"The runs are laid out over {_spelt(grid)} columns, but there are {len(line):,}.",
                "Change that shape, or leave other columns out, or name them in `unpenalised=`.",
            )
        box = self._box(grid)
        windows = sliding_window_view(np.reshape(line, grid), tuple(box))
        groups = {
            " to ".join(dict.fromkeys([columns[window[0]], columns[window[-1]]])): window
            for window in windows.reshape(-1, math.prod(box)).tolist()
        }
        groups |= {name: [name] for name in free}
        return grouping_of(groups, free or None, None, columns, may_overlap=True)

    def _box(self, grid: list[int]) -> list[int]:
        box = _sides(self.length, "A run's length") * (1 if np.ndim(self.length) else len(grid))
        if len(box) != len(grid) or np.greater(box, grid).any():
            raise InputError(f"A run of {_spelt(box)} does not fit in {_spelt(grid)} columns.")
        return box


def _sides(sides: int | Sequence[int], name: str) -> list[int]:
    return [checked_count(side, name) for side in np.ravel(sides).tolist()]


def _spelt(sides: list[int]) -> str:
    return " × ".join(f"{side:,}" for side in sides)
