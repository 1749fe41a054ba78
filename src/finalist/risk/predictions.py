"""From a set of predictions to their losses."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from finalist.arrays import (
    Array,
    Integers,
    as_labels,
    distinct_names,
    is_distributed,
    named_columns,
    one_per_row,
)
from finalist.errors import InputError, among, point_out
from finalist.risk.default_loss import default_loss, refuse_foreign_labels
from finalist.risk.distributed import DaskSource
from finalist.risk.losses import Loss, LossLike, as_loss
from finalist.risk.measure import Measure
from finalist.risk.named import default_names
from finalist.risk.source import Reader, Source, with_spans
from finalist.risk.target import Prediction, Target

_FEWEST_JUDGED = 100  # rows


class _Entry(NamedTuple):
    """The columns that make one candidate's prediction, and the classes that they speak for."""

    columns: list[str]
    classes: Array | None = None

    def prediction(self, table: Mapping[str, Array]) -> Prediction:
        columns = [as_labels(table[name], name) for name in self.columns]
        return Prediction(np.column_stack(columns) if columns[1:] else columns[0], self.classes)


@dataclass(frozen=True, eq=False)
class Scoring:
    """How columns of predictions become losses. It is settled once, and then serves any rows."""

    entries: dict[str, _Entry]
    loss: Loss
    threshold: float | None

    @classmethod
    def learn(
        cls, target: Target, table: dict[str, Array], loss: LossLike | None, threshold: float | None
    ) -> Self:
        scoring = cls(_entries(table, target), as_loss(loss or "zero-one"), threshold)
        if scoring.loss.reads == "labels":
            predicted = {name: scoring._prediction(name, target, table) for name in scoring.entries}
            if loss is None:
                scoring = replace(scoring, loss=default_loss(target, predicted))
            if scoring.loss.reads == "labels":
                refuse_foreign_labels(target, predicted)
        return scoring

    def columns_of(self) -> dict[str, list[str]]:
        return {name: entry.columns for name, entry in self.entries.items()}

    def losses(self, name: str, target: Target, table: Mapping[str, Array]) -> Array:
        return target.losses(self.loss, self._prediction(name, target, table), name)

    def of_source(self, source: Source, target: Target, y: Array | str) -> Source:
        """`y` is every row's outcome, or the column that has them. `target` knows the classes."""
        known = target.in_brief(self.loss, self.threshold)

        def wrapper_for(span: slice) -> Callable[[Reader], Reader]:
            outcomes = y if isinstance(y, str) else y[span]
            return partial(partial, self._blocks, source.names, known, outcomes, span)

        return source.converted(wrapper_for, list(self.entries))

    def _blocks(
        self,
        names: Sequence[str],
        known: Target,
        y: Array | str,
        part: slice,
        read: Reader,
        candidates: Integers,
    ) -> Iterator[list[Array]]:
        chosen = np.array(list(self.entries), object)[candidates]
        needed = [column for name in chosen for column in self.entries[name].columns]
        needed += [y] if isinstance(y, str) else []
        place = {name: position for position, name in enumerate(names)}
        for span, block in with_spans(read(np.array([place[name] for name in needed]))):
            table = dict(zip(needed, block, strict=True))
            with among(range(part.start + span.start, part.stop)):
                target = known.like(as_labels(table[y], "y") if isinstance(y, str) else y[span])
                losses = [self._where_present(name, target, table) for name in chosen]
            yield losses

    def _where_present(self, name: str, target: Target, table: Mapping[str, Array]) -> Array:
        """Masked predictions get masked losses."""
        own = {column: table[column] for column in self.entries[name].columns}
        if not any(isinstance(values, np.ma.MaskedArray) for values in own.values()):
            return self._checked_losses(name, target, own)
        rows = np.flatnonzero(~np.any(list(map(np.ma.getmaskarray, own.values())), axis=0))
        losses: Array = np.ma.MaskedArray(np.zeros(len(target.values)), mask=True)
        if len(rows):
            with among(rows):
                some = {column: np.asarray(values)[rows] for column, values in own.items()}
                losses[rows] = self._checked_losses(name, target.like(target.values[rows]), some)
        return losses

    def _checked_losses(self, name: str, target: Target, table: Mapping[str, Array]) -> Array:
        """The first rows of a sorted file may hide that a column holds no labels."""
        prediction = self._prediction(name, target, table)
        if self.loss.reads == "labels" and len(target.values) >= _FEWEST_JUDGED:
            refuse_foreign_labels(target, {name: prediction})
        return target.losses(self.loss, prediction, name)

    def _prediction(self, name: str, target: Target, table: Mapping[str, Array]) -> Prediction:
        prediction = self.entries[name].prediction(table)
        if self.threshold is None:
            return prediction
        return target.thresholded(prediction, self.threshold, name)


def prediction_losses(
    y: Any, predictions: Any, loss: LossLike | None, threshold: float | None, positive: Any
) -> tuple[Any, Measure]:
    """Each candidate's losses by name, or a Source of them; and what they measure."""
    target = Target.checked(y, positive)
    if is_distributed(predictions):
        if hasattr(y, "iloc") and hasattr(predictions, "iloc"):
            _point_out_other_row_orders(_index_alone(y), _index_alone(predictions))
        source = DaskSource.of(predictions, default_names)
        one_per_row(target.values, source.rows, "y")
        first = dict(zip(source.names, source.first_block(), strict=True))
        head = target.like(target.values[: len(first[source.names[0]])])
        scoring = Scoring.learn(head, _columns(first), loss, threshold)
        return scoring.of_source(source, target, target.values), scoring.loss.measure
    _point_out_other_row_orders(y, predictions)
    table = _columns(predictions)
    scoring = Scoring.learn(target, table, loss, threshold)
    losses = {name: scoring.losses(name, target, table) for name in scoring.entries}
    return losses, scoring.loss.measure


def _point_out_other_row_orders(y: Any, predictions: Any) -> None:
    columns = predictions.values() if isinstance(predictions, Mapping) else [predictions]
    indexes = [each.index for each in (y, *columns) if hasattr(each, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        point_out("The pandas indexes differ, but rows are matched by position. Check their order.")


def _index_alone(frame: Any) -> Any:
    return (frame.index.compute() if is_distributed(frame) else frame.index).to_series()


def _columns(predictions: Any) -> dict[str, Array]:
    columns = named_columns(predictions)
    if columns is None:
        array = np.asarray(predictions)
        if array.ndim not in (2, 3):
            raise InputError(
                "predictions must be a mapping, a data frame, or an array of rows × candidates "
                f"(× classes); got shape {array.shape}."
            )
        columns = dict(zip(default_names(array.shape[1]), array.swapaxes(0, 1), strict=True))
    if not columns:
        raise InputError("There are no predictions.")
    return {name: as_labels(values, name) for name, values in columns.items()}


def _entries(columns: dict[str, Array], target: Target) -> dict[str, _Entry]:
    """Make one candidate of the columns "model:class". A name such as "llama:7b" stays whole."""
    classes_of: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, values in columns.items():
        model, _, suffix = name.rpartition(":")
        label = target.class_named(suffix.strip())
        if model and label is not None and values.ndim == 1 and values.dtype.kind in "biuf":
            classes_of[model][name] = label
    names, candidates = [], []
    for name in columns:
        model = name.rpartition(":")[0]
        classes = classes_of.get(model, {})
        if name not in classes or not _are_class_columns(classes, columns, target):
            names.append(name)
            candidates.append(_Entry([name]))
        elif name == next(iter(classes)):
            names.append(model)
            candidates.append(_class_columns(classes, target))
    return dict(zip(distinct_names(names), candidates, strict=True))


def _are_class_columns(classes: dict[str, Any], columns: dict[str, Array], target: Target) -> bool:
    """Tell "net:1" and "net:2" as classes from the same names as checkpoints."""
    if not np.isin(list(classes.values()), target.classes).any():
        return False
    values = np.array([columns[name] for name in classes])
    if ((values >= 0) & (values <= 1)).mean() < 0.9:
        return False
    whole = (values == np.round(values)).all()
    return bool(target.is_text or not whole or (values.sum(axis=0) == 1).all())


def _class_columns(classes: dict[str, Any], target: Target) -> _Entry:
    names = sorted(classes, key=classes.__getitem__)
    labels = np.array([classes[name] for name in names])
    if len(names) == 1 and target.binary_classes is not None:
        later = labels[0] == target.binary_classes[1]
        return _Entry(names, target.binary_classes[:: 1 if later else -1])
    return _Entry(names, labels)
