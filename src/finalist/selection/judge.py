"""How a family hands the losses of its list to `select`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.bounds.arguments import checked_delta
from finalist.errors import among
from finalist.risk.measure import Measure
from finalist.risk.source import Source
from finalist.risk.splits import Splits
from finalist.risk.table import LossTable, Origin
from finalist.selection.result import Selection
from finalist.selection.rule import Tolerance, checked_rule
from finalist.selection.select import select


@dataclass(frozen=True, eq=False)
class Judge:
    """Its settings are checked when it is made, before any time is spent on fitting."""

    splits: Splits
    measure: Measure
    tolerance: Tolerance
    confidence: float
    random: np.random.Generator

    def __post_init__(self) -> None:
        checked_rule(self.tolerance)
        checked_delta(self.confidence)

    def select(
        self,
        losses: Floats | Source,
        names: Sequence[str],
        rows: Integers,
        origin: Origin,
        copy_of: Sequence[int] | None = None,
    ) -> Selection:
        """`losses` are on these `rows` of the sample, whose weights and clusters go with them."""
        sampling = self.splits.sampling_of(rows)
        with among(rows):
            table = LossTable(
                losses,
                names,
                origin=origin,
                measure=self.measure,
                copy_of=copy_of,
                sampling=sampling,
            )
        return select(
            table, tolerance=self.tolerance, confidence=self.confidence, random_state=self.random
        )
