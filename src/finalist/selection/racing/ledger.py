"""The evaluations made so far. None is ever paid for twice."""

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.errors import CellError
from finalist.risk.measure import Measure
from finalist.selection.racing.checkpoint import Checkpoint
from finalist.selection.racing.examples import Examples, MiscountError


class Ledger:
    """`values` is rows × candidates, in the user's units, with NaN where nothing is known."""

    def __init__(
        self,
        examples: Examples,
        models: dict[str, Any],
        measure: Measure,
        order: Integers,
        checkpoint: str | os.PathLike[str] | None,
    ) -> None:
        self._examples, self._models, self._measure = examples, list(models.items()), measure
        self.values = np.full((examples.rows, len(models)), np.nan)
        identity = checkpoint and {
            "candidates": sorted(models),
            **examples.fingerprints(),
            # Trying other orders until one pleases would void the bounds.
            "random_state": sha256(order.astype("<i8").tobytes()).hexdigest(),
        }
        self._checkpoint = Checkpoint(checkpoint, identity or {})
        column_of = {name: column for column, name in enumerate(models)}
        for name, rows, values in self._checkpoint.resume():
            recorded = np.array(values, dtype=float)
            self.values[rows, column_of[name]] = np.where(
                self._possible(recorded), recorded, np.nan
            )
        self.paid = int(np.count_nonzero(~np.isnan(self.values)))

    def fill(self, column: int, rows: Integers) -> None:
        """Evaluate a candidate on those of `rows` that it lacks."""
        name, model = self._models[column]
        lacking = rows[np.isnan(self.values[rows, column])]
        try:
            if len(lacking):
                self._enter(column, lacking, self._examples.evaluate(model, name, lacking))
        except MiscountError:
            self._checkpoint.record(name, lacking.tolist(), [None] * len(lacking))
            raise

    def affordable(self, columns: Integers, rows: Integers, budget: int) -> Integers:
        """The first of `rows`, as many as these candidates can all be evaluated on."""
        costs = np.isnan(self.values[np.ix_(rows, columns)]).sum(axis=1).cumsum()
        return rows[: np.count_nonzero(costs <= max(budget - self.paid, 0))]

    def _enter(self, column: int, rows: Integers, parts: Iterable[Floats]) -> None:
        name = self._models[column][0]
        for values in parts:
            done, rows = np.split(rows, [len(values)])
            # Even one outside the range is kept, in case it is the range that needs mending.
            finite = np.isfinite(values)
            self._checkpoint.record(name, done[finite].tolist(), values[finite].tolist())
            for bad in np.flatnonzero(~self._possible(values))[:1].tolist():
                raise CellError(int(done[bad]), name, *self._complaint(float(values[bad])))
            self.values[done, column] = values
            self.paid += len(done)

    def _possible(self, values: Floats) -> Flags:
        low, high = self._measure.range or (0, 1)
        inside = (values >= low) & (values <= high)
        return inside & ((values == low) | (values == high)) if self._measure.pass_fail else inside

    def _complaint(self, value: float) -> tuple[str, str]:
        if not np.isfinite(value):
            return f"{value} is not a finite {self._measure.name}.", "Mend that candidate."
        if self._measure.pass_fail:
            return f"{value!r} is neither 0 nor 1.", "Declare the possible values with `range=`."
        return f"{value!r} is outside {self._measure.range}.", "Correct the value or `range=`."
