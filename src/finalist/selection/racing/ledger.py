"""The evaluations made so far. None is ever paid for twice."""

import os
from hashlib import sha256
from typing import Any

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.errors import CellError
from finalist.risk.measure import Measure
from finalist.selection.racing.checkpoint import Checkpoint
from finalist.selection.racing.examples import Examples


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
            "data": examples.fingerprint(),
            "loss": examples.loss and examples.loss.measure.name,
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

    def fill(self, column: int, rows: Integers) -> None:
        """Evaluate a candidate on those of `rows` that it lacks."""
        name, model = self._models[column]
        lacking = rows[np.isnan(self.values[rows, column])]
        for values in self._examples.evaluate(model, name, lacking) if len(lacking) else ():
            done, lacking = np.split(lacking, [len(values)])
            # Even one outside the range is kept, in case it is the range that needs mending.
            finite = np.isfinite(values)
            self._checkpoint.record(name, done[finite].tolist(), values[finite].tolist())
            for bad in np.flatnonzero(~self._possible(values))[:1].tolist():
                raise CellError(int(done[bad]), name, *self._complaint(float(values[bad])))
            self.values[done, column] = values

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
