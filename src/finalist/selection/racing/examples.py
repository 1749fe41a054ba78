"""The rows of a race, and the call that evaluates one candidate on some of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from finalist.arrays import Array, Floats, Integers, as_numbers, named_columns, row_count, take_rows
from finalist.errors import CellError, InputError, PredictorError, among
from finalist.risk.evaluate import predict
from finalist.risk.losses import Loss
from finalist.risk.target import Target
from finalist.selection.racing.fingerprint import fingerprint


class MiscountError(InputError):
    """A candidate gave too few or too many values, so none can be matched to its row."""


@dataclass(frozen=True, eq=False)
class Examples:
    """With a target and a loss, candidates give predictions; without, their own losses."""

    X: Any
    target: Target | None
    loss: Loss | None

    @property
    def rows(self) -> int:
        return row_count(self.X)

    def evaluate(self, model: Any, name: str, rows: Integers) -> Iterator[Floats]:
        """Yield the values for `rows` in order: one at a time if `model` is a generator."""
        batch = take_rows(self.X, rows)
        if self.target is None or self.loss is None:
            with among(rows):
                yield from _own_values(model, name, batch, len(rows))
        else:
            yield self.target.losses_on(
                rows, self.loss, predict(model, name, batch, self.loss), name
            )

    def fingerprints(self) -> dict[str, str | None]:
        """Of the data, and of the loss. The library's own losses go by name and parameters."""
        data = [named_columns(self.X) or self.X, self.target and self.target.values]
        if self.loss is None or self.target is None:
            return {"data": fingerprint(data), "loss": None}
        loss = [self.loss.measure.name, self.loss.function, self.target.positive]
        return {"data": fingerprint(data), "loss": fingerprint(loss)}


def _own_values(model: Any, name: str, batch: Any, count: int) -> Iterator[Floats]:
    miscount = MiscountError(
        f"{name!r} must give one value for each of the {count} rows in a batch."
    )
    given = 0
    for part, due in _parts(model, name, batch, count):
        try:
            values = as_numbers(part, name)
        except CellError as error:
            raise error.at_row(min(given + error.row, count - 1)) from None
        given += due
        if values.shape not in {(due,), (due, 1)} or given > count:
            raise miscount
        yield values.ravel()
    if given < count:
        raise miscount


def _parts(model: Any, name: str, batch: Any, count: int) -> Iterator[tuple[Array, int]]:
    """What the model gives, each part with the number of values that it must hold."""
    try:
        result = model(batch)
        if isinstance(result, Iterator):
            yield from ((np.array([value]), 1) for value in result)
        else:
            yield np.asarray(result), count
    except Exception as error:
        raise PredictorError.of(name, error) from error
