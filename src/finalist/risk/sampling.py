"""How the rows were sampled, and so which of them form one independent unit."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from finalist.arrays import (
    Floats,
    Integers,
    as_labels,
    as_weights,
    one_per_row,
    refuse_first,
)
from finalist.errors import InputError

Average = Literal["rows", "clusters"]

FEWEST_UNITS = 30
"""With fewer, a bootstrap promises nothing."""
TOO_FEW_TO_RESAMPLE = 3
"""With no more, not even approximate contenders are named."""
SHORTEST_BLOCK = 8
_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:.*|/.*)?)?|-?Q\d|-?W\d\d)?")


@dataclass(frozen=True, eq=False)
class Sampling:
    """Weights, clusters and time order. A unit is a row, a cluster or a block of time."""

    rows: int
    weights: Floats | None = None
    max_weight: float | None = None
    clusters: Integers | None = None
    average: Average = "rows"
    time: Integers | None = None
    """Each row's rank among the distinct times."""
    largest_cluster: int = 1
    """Where these rows were drawn from a larger sample, the size of its largest cluster."""
    joins_copies: bool = False
    """Whether rows were put in one cluster for being copies of each other."""

    @classmethod
    def checked(
        cls,
        rows: int,
        weights: Any = None,
        max_weight: float | None = None,
        clusters: Any = None,
        average: Average = "rows",
        time: Any = None,
    ) -> Self:
        """Build from what a user passed."""
        if average not in ("rows", "clusters"):
            raise InputError(f"average must be 'rows' or 'clusters'; got {average!r}.")
        if average == "clusters" and clusters is None:
            raise InputError("There are no clusters to average.", "Give `clusters=`.")
        if average == "clusters" and weights is not None:
            raise InputError(
                "Averaging by cluster sets the weights itself.", "Drop `weights=` or `average=`."
            )
        if clusters is not None and time is not None:
            raise InputError(
                "No method covers both clusters and time order.",
                "Give `time=` alone for rows that share periods, or `clusters=` alone for "
                "independent series.",
            )
        if weights is not None:
            weights = as_weights(weights, rows, "weights").copy()
        if max_weight is not None:
            _check_max_weight(weights, max_weight)
        clusters, time = _ranks(clusters, rows, "clusters"), _ranks(time, rows, "time")
        return cls(rows, weights, max_weight, clusters, average, time)

    @cached_property
    def unit_of_row(self) -> Integers | None:
        """None when each row is a unit. T distinct times make about √T blocks.

        The bootstrap needs 30 of them, so it gets that many as soon as each can span 8 times.
        """
        if self.time is None:
            return self.clusters
        times = int(self.time.max()) + 1
        fewest = FEWEST_UNITS if times >= FEWEST_UNITS * SHORTEST_BLOCK else 1
        return self.time * max(round(math.sqrt(times)), fewest) // times

    @cached_property
    def row_divisors(self) -> Integers | None:
        """The size of each row's cluster, where clusters count equally."""
        if self.clusters is None or self.average == "rows":
            return None
        return np.bincount(self.clusters)[self.clusters]

    @cached_property
    def row_weights(self) -> Floats | None:
        """Each row's weight in a risk, at most one; None when all are equal."""
        if self.row_divisors is not None:
            return 1 / self.row_divisors
        return None if self.weights is None else self.weights / self.weights.max()

    @cached_property
    def unit_weights(self) -> Floats | None:
        """The sum of `row_weights` in each unit."""
        if self.unit_of_row is None:
            return self.row_weights
        if self.average == "clusters":
            return np.ones(int(self.unit_of_row.max()) + 1)
        return np.bincount(self.unit_of_row, self.row_weights).astype(float)

    @property
    def units(self) -> int:
        """The number of independent units that carry weight."""
        return self.rows if self.unit_weights is None else int(np.count_nonzero(self.unit_weights))

    @property
    def effective_rows(self) -> float:
        """(Σw)² / Σw². It may warn against a bound, but can never earn one."""
        weights = self.row_weights
        return self.rows if weights is None else float(weights.sum() ** 2 / (weights**2).sum())

    @property
    def largest_unit_weight(self) -> float | None:
        """A limit on `unit_weights` that no loss has a say in; None if there is none."""
        size = 1
        if self.clusters is not None and self.average == "rows":
            size = max(int(np.bincount(self.clusters).max()), self.largest_cluster)
        if self.weights is None:
            return size
        return None if self.max_weight is None else size * self.max_weight / self.weights.max()


def _check_max_weight(weights: Floats | None, max_weight: float) -> None:
    if weights is None:
        raise InputError("A largest weight is given, but no weights.", "Give `weights=`.")
    if not 0 < max_weight < math.inf:
        raise InputError(f"The largest weight must be positive and finite; got {max_weight!r}.")
    problem = f"is above the declared largest weight, {max_weight:g}."
    refuse_first(weights > max_weight, weights, "weights", problem, "Correct `max_weight=`.")


def _ranks(labels: Any, rows: int, name: str) -> Integers | None:
    if labels is None:
        return None
    values = as_labels(one_per_row(labels, rows, name), name)
    distinct, ranks = np.unique(values, return_inverse=True)
    if name == "time" and values.dtype.kind in "US":
        # Only ISO dates sort as text, and 01/02/2024 could be in January or February.
        odd = np.array([not _ISO_DATE.fullmatch(each) for each in distinct.astype(str).tolist()])
        problem = "is text, and not an ISO date such as 2024-01-31."
        refuse_first(odd[ranks], values, name, problem, "Give numbers or dates.")
    return ranks
