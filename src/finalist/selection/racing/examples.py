"""The rows of a race, and the call that evaluates one candidate on some of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from finalist.arrays import Array, Floats, Integers, as_numbers, named_columns, row_count, take_rows
from finalist.errors import CellError, InputError, PredictorError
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
        try:
            if self.target is None or self.loss is None:
                yield from _own_values(model, name, batch, len(rows))
            else:
                target = replace(self.target, values=self.target.values[rows], whole=self.target)
                prediction = predict(model, name, batch, self.loss)
                yield as_numbers(target.losses(self.loss, prediction, name), name)
        except CellError as error:
            raise error.at_row(int(rows[error.row])) from None

    def fingerprints(self) -> dict[str, str | None]:
        """Of the data, and of the loss. The library's own losses go by name and parameters."""
        data = [named_columns(self.X) or self.X, self.target and self.target.values]
        if self.loss is None or self.target is None:
            return {"data": fingerprint(data), "loss": None}
        loss = [self.loss.measure.name, self.loss.function, self.target.positive]
        return {"data": fingerprint(data), "loss": fingerprint(loss)}


def _own_values(model: Any, name: str, batch: Any, count: int) -> Iterator[Floats]:
    given = 0
    for part in _parts(model, name, batch):
        try:
            values = as_numbers(part, name)
        except CellError as error:
            raise error.at_row(min(given + error.row, count - 1)) from None
        given += values.size
        if values.shape not in {(values.size,), (values.size, 1)} or given > count:
            break
        yield values.ravel()
    else:
        if given == count:
            return
    raise MiscountError(f"{name!r} must give one value for each of the {count} rows in a batch.")


def _parts(model: Any, name: str, batch: Any) -> Iterator[Array]:
    try:
        result = model(batch)
        if isinstance(result, Iterator):
            yield from (np.array([value]) for value in result)
            return
        values = np.asarray(result)
    except Exception as error:
        raise PredictorError.of(name, error) from error
    if values.size != row_count(batch):  # a wrong count must not be recorded in part
        values = values[..., None, None]
    yield values
