"""The outcomes, and how a prediction of each kind is read against them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
    as_finite,
    as_labels,
    as_numbers,
    is_number,
    one_per_row,
    refuse_first,
)
from finalist.errors import CellError, InputError, among, listing, point_out
from finalist.risk.losses import Loss, class_positions

_SUM_TOLERANCE = 0.02  # probabilities are often saved to two or three decimals
_POSITIVE_WORDS = {"yes", "y", "true", "t", "positive", "pos", "pass", "1"}
_MOST_FOLDED_CLASSES = 20
_TO_LABELS = "Give `threshold=` to turn numbers into labels, or choose another `loss=`."


class Prediction(NamedTuple):
    """One value for each row, or rows × classes. `classes` names the columns where known."""

    values: Array
    classes: Array | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """The true outcome of each row."""

    values: Array
    whole: "Target | None" = None
    """Where these are only some of the rows: all of them, which settle what the classes are."""

    positive: Any = None
    """The class that a lone probability, margin or thresholded number speaks for."""

    @classmethod
    def checked(cls, y: Any, positive: Any = None) -> "Target":
        values = as_labels(y, "y")
        if values.ndim == 0 or len(values) == 0:
            raise InputError("y must have one value for each row, and at least one row.")
        target = cls(values[:, 0] if values.shape[1:] == (1,) else values)
        if positive is None:
            return target
        label, classes = target.class_named(str(positive)), target.binary_classes
        if classes is None or label not in classes.tolist():
            raise InputError(
                f"The positive class must be one of a target's two; got {positive!r}.",
                f"The target has {listing(target.classes)}.",
            )
        return replace(target, positive=label)

    @cached_property
    def classes(self) -> Array:
        return np.unique(self.values) if self.whole is None else self.whole.classes

    @cached_property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "US"

    @cached_property
    def binary_classes(self) -> Array | None:
        """The two classes, in sorted order; None unless the target is binary."""
        if not self.is_text and np.isin(self.classes, (0, 1)).all():
            return np.array([0, 1])
        return self.classes if len(self.classes) == 2 else None

    def losses(self, loss: Loss, prediction: Prediction, name: str) -> Array:
        """One loss for each row. Errors name the candidate."""
        if prediction.values.shape[:1] != self.values.shape[:1]:
            raise InputError(
                f"{name!r} must predict each of {len(self.values):,} rows; "
                f"its predictions have shape {prediction.values.shape}."
            )
        if loss.reads != "anything":
            one_per_row(self.values, len(self.values), "y")
        try:
            arguments = self._arguments(loss, prediction, name)
            with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
                losses = loss.function(*arguments)
        except CellError as error:
            raise error.in_column(name) from None
        except Exception as error:
            error.add_note(f"while scoring the candidate {name!r}")
            raise
        return one_per_row(losses, len(self.values), f"The loss of {name!r}")

    def in_brief(self, loss: Loss, threshold: float | None) -> "Target":
        """All that `like` needs: small enough to send with every part of the rows."""
        classes = loss.reads not in ("numbers", "anything") or threshold is not None
        return replace(self, values=self.classes if classes else self.values[:1], whole=None)

    def like(self, values: Array) -> "Target":
        """For some of its rows, which have these outcomes."""
        return replace(self, values=values, whole=self)

    def losses_on(self, rows: Integers, loss: Loss, prediction: Prediction, name: str) -> Floats:
        """As `losses`, for a prediction of these rows only."""
        some = self.like(self.values[rows])
        with among(rows):
            return as_numbers(some.losses(loss, prediction, name), name)

    def _arguments(self, loss: Loss, prediction: Prediction, name: str) -> tuple[Array, Array]:
        match loss.reads:
            case "labels":
                return self.values, self._labels(loss, prediction, name)
            case "probabilities":
                probabilities, classes = self._probabilities(prediction, name)
                return class_positions(self.values, classes), probabilities
            case "numbers":
                return as_finite(self.values, "y"), self._numbers(prediction, name)
            case "margins":
                positive = self.values == self._two_classes(prediction, "The hinge loss")[1]
                return np.where(positive, 1.0, -1.0), self._numbers(prediction, name)
            case "anything":
                return self.values, prediction.values

    def thresholded(self, prediction: Prediction, threshold: float, name: str) -> Prediction:
        """The positive class where the number is at least `threshold`, else the other."""
        if not np.isfinite(threshold):
            raise InputError(f"The threshold must be a finite number; got {threshold!r}.")
        if prediction.values.shape[1:] == (2,):
            columns = self._column_classes(prediction, name).tolist()
            positive = self._two_classes(Prediction(prediction.values), "A threshold")[1]
            prediction = Prediction(prediction.values[:, columns.index(positive)])
        classes = self._two_classes(prediction, "A threshold")
        return Prediction(classes[(self._numbers(prediction, name) >= threshold).astype(int)])

    def _two_classes(self, prediction: Prediction, purpose: str) -> Array:
        """The positive one last."""
        classes = self.binary_classes if prediction.classes is None else prediction.classes
        if classes is None or len(classes) != 2 or not np.isin(self.values, classes).all():
            raise InputError(
                f"{purpose} needs a target with two classes; it has {listing(self.classes)}."
            )
        if prediction.classes is not None:
            return classes
        if self.positive is not None:
            return classes if classes[1] == self.positive else classes[::-1]
        positive = [str(label).lower() in _POSITIVE_WORDS for label in classes]
        if self.is_text and sum(positive) != 1:
            raise InputError(
                f"{purpose} could speak for either class: {listing(classes)}.",
                "Name the one that high values stand for with `positive=`.",
            )
        return classes[::-1] if positive[0] and self.is_text else classes

    def _numbers(self, prediction: Prediction, name: str) -> Floats:
        numbers = as_numbers(one_per_row(prediction.values, len(self.values), repr(name)), name)
        refuse_first(np.isnan(numbers), numbers, name, "is not a prediction (NaN).")
        return numbers

    def _labels(self, loss: Loss, prediction: Prediction, name: str) -> Array:
        if prediction.values.ndim == 2 and prediction.values.shape[1] > 1:
            probabilities, classes = self._probabilities(prediction, name)
            prediction = Prediction(classes[probabilities.argmax(axis=1)])
        labels = as_labels(prediction.values, name).reshape(-1)
        if not self.is_text and labels.dtype.kind in "US":
            labels = as_numbers(labels, name)
        if self.is_text and labels.dtype.kind == "U":
            labels = self._respelt(labels, name)
        refuse_first(~self.could_be_labels(labels), labels, name, "is not a label.", _TO_LABELS)
        if loss.classes is not None:
            for values, column in ((self.values, "y"), (labels, name)):
                unknown = ~np.isin(values, loss.classes)
                refuse_first(unknown, values, column, f"is none of {listing(loss.classes)}.")
        return labels

    def _respelt(self, labels: Array, name: str) -> Array:
        """Among a few classes, "Yes" means "yes". In a quiz's many, case may be the point."""
        spelling = {
            str(label).casefold(): label for label in self.classes[:_MOST_FOLDED_CLASSES].tolist()
        }
        if len(spelling) < len(self.classes):
            return labels
        distinct, positions = np.unique(labels, return_inverse=True)
        respelt = np.array([spelling.get(each.casefold(), each) for each in distinct.tolist()])
        if (respelt != distinct).any():
            point_out(
                f"{name!r}: letter case is ignored in {listing(distinct[respelt != distinct])}."
            )
        return np.asarray(respelt[positions])

    def could_be_labels(self, values: Array) -> np.ndarray:
        """Text for a target of text; for one of numbers, its classes and other whole numbers."""
        if self.is_text or values.dtype.kind in "USO":
            return np.full(values.shape, self.is_text == (values.dtype.kind in "USO"))
        if values.dtype.kind != "f":
            return np.full(values.shape, True)
        whole = np.isfinite(values) & (values == np.round(values))
        return np.asarray(whole if whole.all() else whole | np.isin(values, self.classes))

    def _probabilities(self, prediction: Prediction, name: str) -> tuple[Floats, Array]:
        values = as_numbers(prediction.values, name).reshape(len(self.values), -1)
        outside = ~((values >= 0) & (values <= 1))
        refuse_first(outside, values, name, "is not a probability between 0 and 1.")
        if values.shape[1] == 1:
            classes = self._two_classes(prediction, "A single column of probabilities")
            return np.hstack([1 - values, values]), classes
        classes = self._column_classes(prediction, name)
        problem = f"is a class that {name!r} gives no probability for."
        refuse_first(~np.isin(self.values, classes), self.values, "y", problem)
        sums = values.sum(axis=1)
        off = np.abs(sums - 1) > _SUM_TOLERANCE
        refuse_first(off, sums, name, "is the sum of the class probabilities; it must be 1.")
        return values / sums[:, None], classes

    def _column_classes(self, prediction: Prediction, name: str) -> Array:
        count = prediction.values.shape[1]
        if prediction.classes is not None:
            return prediction.classes
        if len(self.classes) == count:
            return self.classes
        if not self.is_text and np.isin(self.classes, np.arange(count)).all():
            return np.arange(count)
        raise InputError(
            f"{name!r} has {count} columns of probabilities for {len(self.classes)} classes.",
            "Name the columns 'model:class'.",
        )

    def class_named(self, text: str) -> Any:
        """The label that `text`, from a column name, stands for; None if it cannot be one."""
        if self.is_text:
            return text
        return float(text) if is_number(text) else {"false": 0.0, "true": 1.0}.get(text.lower())
