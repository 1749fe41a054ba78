"""The loss table: rows × ordered, named candidates."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
)
from finalist.errors import InputError
from finalist.risk.blocks import Blocks, as_matrix, within
from finalist.risk.costs import mean_costs
from finalist.risk.losses import LossLike
from finalist.risk.measure import Measure
from finalist.risk.named import source_of
from finalist.risk.pooling import Units, needs_buckets
from finalist.risk.predictions import prediction_losses
from finalist.risk.sampling import Average, Sampling
from finalist.risk.source import Reader, Summary
from finalist.risk.survey import Survey

Origin = Literal["held-out", "cross-validated", "training"]


class LossTable:
    """The loss of each candidate on each row. Lower is better; +∞ is a legal loss.

    Parameters
    ----------
    losses
        An array of rows × candidates, a data frame, or a mapping from name to column, with
        the candidates in order of preference. An array is not copied, and must not change
        afterwards. A Dask array or data frame stays where it is, and is read part by part.
    names
        By default the column names, or "candidate 1", "candidate 2", ... Names that the columns
        already have choose and order those columns.
    range
        The least and largest loss that any row *could* have. It earns a finite-sample bound.
        Without it, a table of nothing but 0 and 1 is taken as pass/fail.
    weights, max_weight
        A weight for each row, and the largest that any row could have.
    clusters, average
        A label for each row; rows with one label may depend on each other. The risk is the
        mean over "rows", or over "clusters" with equal weight for each.
    time
        A number or date for each row, when rows depend on their neighbours in time.
    origin
        "held-out" if no candidate was trained or tuned on these rows. Losses that are
        "cross-validated" or from "training" get no bound.
    measure
        The name and direction of the values; the other constructors set it.
    copy_of
        For each candidate, the first position of that very same predictor; `evaluate` sets it.
    sampling
        Weights, clusters and time that have been checked already.
    caveats
        Sentences to add to a result's assumptions.
    """

    def __init__(
        self,
        losses: Any,
        names: Iterable[object] | None = None,
        *,
        range: tuple[float, float] | None = None,
        weights: Any = None,
        max_weight: float | None = None,
        clusters: Any = None,
        average: Average = "rows",
        time: Any = None,
        origin: Origin = "held-out",
        measure: Measure | None = None,
        copy_of: Sequence[int] | None = None,
        sampling: Sampling | None = None,
        caveats: Sequence[str] = (),
    ) -> None:
        if origin not in get_args(Origin):
            raise InputError(f"origin must be one of {get_args(Origin)}; got {origin!r}.")
        self._source, self._order, self.names = source_of(losses, names)
        self.origin, self.caveats = origin, tuple(caveats)
        self.sampling = sampling or Sampling.checked(
            self.rows, weights, max_weight, clusters, average, time
        )
        self.copy_of = np.arange(len(self.names)) if copy_of is None else np.asarray(copy_of)
        self.costs: Floats | None = None
        self.measure = (measure or Measure()).within(range)
        self._surveyed = np.arange(len(self.names))
        pooled = needs_buckets(self.sampling.units, len(self.names))
        survey = partial(Survey.of, self.measure, self.names, pooled)
        self._survey = self._total(self._surveyed, survey, self.sampling.unit_of_row, True)
        if self._survey.zeros_and_ones:
            self.measure = replace(self.measure, range=(0.0, 1.0), pass_fail=True, assumed=True)

    @classmethod
    def from_scores(
        cls, scores: Any, names: Iterable[object] | None = None, **options: Any
    ) -> Self:
        """A table where higher is better. `range`, tolerances and results are in score units."""
        return cls(scores, names, measure=Measure("score", higher_is_better=True), **options)

    @classmethod
    def from_predictions(
        cls,
        y: Any,
        predictions: Any,
        *,
        loss: LossLike | None = None,
        threshold: float | None = None,
        positive: Any = None,
        names: Iterable[object] | None = None,
        **options: Any,
    ) -> Self:
        """Score `predictions` (a mapping, a frame or an array of rows × candidates) against `y`.

        Class probabilities are columns named "model:class", or an array of rows × classes with
        the classes in sorted order. `threshold` turns numbers into a two-class target's labels:
        at or above it, the `positive` one, which a lone column of probabilities is also for. It
        is the larger number, or "yes", "true" and the like, unless given. Without `loss`, labels
        get zero-one and probabilities get Brier; anything else is an error.
        """
        losses, measure = prediction_losses(y, predictions, loss, threshold, positive)
        return cls(losses, names, measure=measure, **options)

    @property
    def rows(self) -> int:
        return self._source.rows

    @property
    def values(self) -> Array:
        """Rows × candidates, as they came, and all in memory."""
        return as_matrix(self._source.whole(self._order), self.names)

    @property
    def sums(self) -> Floats:
        """Each candidate's losses, times `sampling.row_weights`."""
        return self.measure.sign * self._survey.sums[self._surveyed]

    @property
    def magnitudes(self) -> Floats:
        """The size of each candidate's largest value, on rows with weight."""
        return self._survey.magnitudes[self._surveyed]

    def buckets(self, columns: Integers) -> Units | None:
        """Where there are too many units to resample: their mean losses in random buckets."""
        buckets = self._survey.buckets
        return buckets.units(self._surveyed[columns], self.measure.sign) if buckets else None

    def summed(
        self, columns: Integers, summarise: Callable[[Blocks], Summary], tags: Array | None = None
    ) -> Summary:
        """One pass over the rows with weight: the sum of each part's summary.

        `summarise` may run on another thread or machine. `tags` has a value for each row.
        """
        return self._total(columns, summarise, tags, False)

    def ordered_by(self, costs: Any) -> Self:
        """The same table with its candidates in ascending order of mean cost.

        `costs` has a number for each candidate, or one for each row and candidate: as a mapping
        or data frame by name, or as an array in the table's order. Ties keep their order.
        """
        means = mean_costs(costs, self.names, self.sampling)
        order = np.argsort(means, kind="stable")
        _, first, copy_of = np.unique(self.copy_of[order], True, True)
        table = copy(self)
        table._order, table._surveyed = self._order[order], self._surveyed[order]
        table.names = tuple(self.names[j] for j in order)
        table.costs, table.copy_of = means[order], first[copy_of]
        return table

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The losses: a score's are its distance below the top of its range, or below zero."""
        top = self.measure.range[1] if self.measure.range and self.measure.bounded else 0.0
        losses = top - self.values.astype(float) if self.measure.higher_is_better else self.values
        return np.array(losses, dtype)

    def __repr__(self) -> str:
        return f"<LossTable: {self.measure.name}, {self.rows:,} rows × {len(self.names):,}>"

    def _total(
        self,
        columns: Integers,
        summarise: Callable[[Blocks], Summary],
        tags: Array | None,
        raw: bool,
    ) -> Summary:
        shared = self._order[columns], [self.names[j] for j in columns], self.measure.sign

        def task_for(span: slice) -> Callable[[Reader], Summary]:
            by_row = within(self.sampling.row_weights, span), within(tags, span)
            return partial(Blocks(*shared, span.start, *by_row, raw).summary, summarise)

        return self._source.total(task_for)


def checked_table(table: object) -> LossTable:
    if not isinstance(table, LossTable):
        raise InputError(
            f"A LossTable is needed; got {type(table).__name__}.",
            "Wrap losses in LossTable(...), or scores in LossTable.from_scores(...).",
        )
    return table
