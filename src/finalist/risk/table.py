"""The loss table: rows × ordered, named candidates."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self, get_args

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
    as_numbers,
    distinct_names,
    named_columns,
    one_per_row,
    refuse_first,
)
from finalist.errors import InputError, suggestion
from finalist.risk.costs import mean_costs
from finalist.risk.losses import LossLike
from finalist.risk.measure import Measure
from finalist.risk.predictions import default_names, prediction_losses
from finalist.risk.sampling import Average, Sampling

Origin = Literal["held-out", "cross-validated", "training"]

_BLOCK_CELLS = 2**18  # 2 MB of float64, so that a block's temporaries stay in cache


class LossTable:
    """The loss of each candidate on each row. Lower is better; +∞ is a legal loss.

    Parameters
    ----------
    losses
        An array of rows × candidates, a data frame, or a mapping from name to column, with
        the candidates in order of preference. An array is not copied.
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
    ) -> None:
        if origin not in get_args(Origin):
            raise InputError(f"origin must be one of {get_args(Origin)}; got {origin!r}.")
        self.values, self.names = _named_matrix(losses, names)
        self.origin = origin
        self.sampling = Sampling.checked(self.rows, weights, max_weight, clusters, average, time)
        self.copy_of = np.arange(len(self.names)) if copy_of is None else np.asarray(copy_of)
        self.costs: Floats | None = None
        self.measure = (measure or Measure()).within(range)
        self.magnitudes = self._check_values()
        self.pass_fail_assumed = self.measure.range is None and self._only_zeros_and_ones()
        if self.pass_fail_assumed:
            self.measure = replace(self.measure, range=(0.0, 1.0), pass_fail=True)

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
        return len(self.values)

    def blocks(self, columns: Integers) -> Iterator[tuple[slice | Integers, Floats]]:
        """Yield row positions and those rows' losses, leaving out rows of weight zero."""
        weights = self.sampling.row_weights
        every_column = np.array_equal(columns, np.arange(len(self.names)))
        for span in self._spans(len(columns)):
            rows = span if weights is None else span.start + np.flatnonzero(weights[span])
            values = self.values[span] if every_column else self.values[span, columns]
            values = values if weights is None else values[weights[span] > 0]
            if len(values):
                yield rows, np.multiply(values, self.measure.sign, dtype=float, order="C")

    def ordered_by(self, costs: Any) -> Self:
        """The same table with its candidates in ascending order of mean cost.

        `costs` has a number for each candidate, or one for each row and candidate: as a mapping
        or data frame by name, or as an array in the table's order. Ties keep their order.
        """
        means = mean_costs(costs, self.names, self.sampling)
        order = np.argsort(means, kind="stable")
        _, first, copy_of = np.unique(self.copy_of[order], True, True)
        table = copy(self)
        table.values, table.names = self.values[:, order], tuple(self.names[j] for j in order)
        table.costs, table.magnitudes, table.copy_of = (
            means[order],
            self.magnitudes[order],
            first[copy_of],
        )
        return table

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The losses: a score's are its distance below the top of its range, or below zero."""
        top = self.measure.range[1] if self.measure.range and self.measure.bounded else 0.0
        losses = top - self.values.astype(float) if self.measure.higher_is_better else self.values
        return np.array(losses, dtype)

    def __repr__(self) -> str:
        return f"<LossTable: {self.measure.name}, {self.rows:,} rows × {len(self.names):,}>"

    def _spans(self, columns: int) -> Iterator[slice]:
        size = max(_BLOCK_CELLS // max(columns, 1), 16)
        return (slice(start, start + size) for start in range(0, self.rows, size))

    def _check_values(self) -> Floats:
        """Refuse impossible values, and return each column's largest size on rows with weight."""
        least, most = self.values.min(axis=0).astype(float), self.values.max(axis=0).astype(float)
        low, high = self.measure.range or (-np.inf, np.inf)
        impossible = -self.measure.sign * np.inf
        sound = (least >= low) & (most <= high) & (least != impossible) & (most != impossible)
        for index in np.flatnonzero(~sound):
            column, name = self.values[:, index].astype(float), self.names[index]
            undefined = np.isnan(column) | (column == impossible)
            problem = f"is not a possible {self.measure.name} (NaN and {impossible:+} never are)."
            refuse_first(undefined, column, name, problem, "Mend or remove that row.")
            problem = f"is outside the range of the {self.measure.name}, {low:g} to {high:g}."
            outside = (column < low) | (column > high)
            refuse_first(outside, column, name, problem, "Correct the value or `range=`.")
        if self.sampling.weights is not None and not self.sampling.weights.all():
            blocks = self.blocks(np.arange(len(self.names)))
            return np.asarray(np.max([np.abs(losses).max(axis=0) for _, losses in blocks], axis=0))
        return np.asarray(np.maximum(np.abs(least), np.abs(most)))

    def _only_zeros_and_ones(self) -> bool:
        blocks = (self.values[span] for span in self._spans(len(self.names)))
        return all(((block == 0) | (block == 1)).all() for block in blocks)


def checked_table(table: object) -> LossTable:
    if not isinstance(table, LossTable):
        raise InputError(
            f"A LossTable is needed; got {type(table).__name__}.",
            "Wrap losses in LossTable(...), or scores in LossTable.from_scores(...).",
        )
    return table


def _named_matrix(table: Any, names: Iterable[object] | None) -> tuple[Array, tuple[str, ...]]:
    if columns := named_columns(table):
        names = None if names is None else distinct_names(names)
        if names and not columns.keys().isdisjoint(names):  # a choice of columns, not new names
            for name in (name for name in names if name not in columns):
                raise InputError(f"There is no column {name!r}.", suggestion(name, columns))
            columns = {name: columns[name] for name in names}
        rows = len(np.atleast_1d(next(iter(columns.values()))))
        stacked = [as_numbers(one_per_row(c, rows, repr(n)), n) for n, c in columns.items()]
        table, names = np.array(stacked).T, columns if names is None else names
    try:
        matrix = np.asarray(table)
    except ValueError as error:
        raise InputError("Every row must have one value for each candidate.") from error
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(
            f"A table is rows × candidates, with at least one of each; got shape {matrix.shape}.",
            "For one mean loss for each candidate, use finalist.erm.",
        )
    count = matrix.shape[1]
    labels = distinct_names(default_names(count) if names is None else names)
    if len(labels) != count:
        raise InputError(f"There are {len(labels):,} names for {count:,} candidates (columns).")
    if matrix.dtype.kind not in "biuf":
        matrix = np.array([as_numbers(c, n) for n, c in zip(labels, matrix.T, strict=True)]).T
    return matrix, tuple(labels)
