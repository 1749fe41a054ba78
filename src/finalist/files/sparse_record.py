"""A sparse fit as plain values and arrays. A change here needs a new format version."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from finalist.arrays import Array, by_label
from finalist.errors import InputError
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.linear import LinearModel, ModelGroups
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.catalogue import PENALTIES
from finalist.models.sparse.trace import Trace
from finalist.models.sparse.tuning import HoldOut, SparseFit, Tuning
from finalist.selection.result import Candidate, Selection

_PENALTIES: dict[str, Any] = {kind.__name__: kind for kind in PENALTIES.values()}


def to_record(fit: SparseFit) -> tuple[dict[str, Any], dict[str, Array]]:
    model, penalty = fit.model, fit.objective.penalty
    if type(penalty) not in _PENALTIES.values():
        raise InputError(
            f"A model with your own penalty, {type(penalty).__name__}, cannot be saved."
        )
    record = {
        "family": model.family,
        "encoding": as_plain(model.encoding),
        "groups": list(model.groups.names),
        "classes": as_plain(model.classes),
        "outputs": model.outputs,
        "needs_offset": model.needs_offset,
        "penalty": type(penalty).__name__,
        "objective": as_plain(fit.objective),
        "tuning": {name: _setting(value) for name, value in vars(fit.tuning).items()},
        "alpha": fit.alpha,
        "gap": fit.gap,
        "exact": fit.exact,
        "rows": fit.rows,
        "selection": as_plain(fit.selection),
        "holdout": fit.holdout and as_plain(fit.holdout._asdict()),
    }
    if isinstance(parents := getattr(penalty, "parents", None), Mapping):
        record["children"] = as_plain(list(parents))  # JSON's keys would turn positions into names
    arrays: dict[str, Array] = {
        "coefs": model.coefs,
        "intercept": np.atleast_1d(model.intercept),
        "group_features": model.groups.features.astype(np.int64),
        "group_starts": model.groups.starts.astype(np.int64),
        "groups_kept": model.groups.kept,
    }
    if fit.stability is not None:
        arrays["stability"] = fit.stability
    if fit.trace is not None:
        arrays |= {f"path_{name}": values for name, values in fit.trace._asdict().items()}
    arrays = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
    return record, arrays


def from_record(record: dict[str, Any], arrays: dict[str, Array]) -> SparseFit:
    features, starts, outputs = (
        arrays["group_features"],
        arrays["group_starts"],
        record.get("outputs"),
    )
    kept = arrays.get("groups_kept")
    if kept is None:
        kept = np.logical_or.reduceat(arrays["coefs"][features] != 0, starts[:-1])
    model = LinearModel(
        family=record["family"],
        encoding=Encoding(**record["encoding"]),
        groups=ModelGroups(record["groups"], features, starts, kept),
        coefs=arrays["coefs"],
        intercept=arrays["intercept"] if outputs else arrays["intercept"].item(),
        outputs=outputs,
        classes=None if record["classes"] is None else np.array(record["classes"]),
        needs_offset=record["needs_offset"],
    )
    settings = record["objective"]["penalty"]
    if "children" in record:
        settings["parents"] = dict(
            zip(record["children"], settings["parents"].values(), strict=True)
        )
    penalty = _PENALTIES[record["penalty"]](**settings)
    holdout = record["holdout"]
    path = [arrays[f"path_{name}"] for name in Trace._fields if f"path_{name}" in arrays]
    return SparseFit(
        objective=Objective(**{**record["objective"], "penalty": penalty}),
        tuning=Tuning(**record["tuning"]),
        model=model,
        alpha=record["alpha"],
        gap=record["gap"],
        rows=record["rows"],
        selection=record["selection"] and _selection(record["selection"]),
        holdout=holdout and HoldOut(_selection(holdout["selection"]), holdout["without_features"]),
        stability=arrays.get("stability"),
        exact=record.get("exact"),
        trace=Trace(*path) if path else None,
    )


def _selection(record: dict[str, Any]) -> Selection:
    candidates = tuple(
        Candidate(**{**each, "interval": each["interval"] and tuple(each["interval"])})
        for each in record["candidates"]
    )
    listed = {name: tuple(record[name]) for name in ("contenders", "assumptions")}
    return Selection(**{**record, **listed, "candidates": candidates})


def _setting(value: Any) -> Any:
    """A user's splitter, loss or generator is code, so only its kind is kept."""
    if value is None or isinstance(value, str | int | float | np.generic):
        return as_plain(value)
    return f"<{type(value).__name__}, not saved>"


def as_plain(value: Any) -> Any:
    value = by_label(value)
    if is_dataclass(value):
        return {field.name: as_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): as_plain(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Sequence | set | frozenset) and not isinstance(value, str):
        return [as_plain(each) for each in value]
    return value
