"""The ordered list that some estimators and a grid of parameters stand for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.model_selection import ParameterGrid

from finalist.arrays import distinct_names
from finalist.errors import InputError
from finalist.risk.evaluate import named_candidates


class Entry(NamedTuple):
    name: str
    estimator: Any
    point: dict[str, Any]
    """Of the grid."""


def listed(estimators: Any) -> tuple[list[str], list[Any]]:
    """The names and the estimators, from one, a list or a mapping."""
    return named_candidates([estimators] if hasattr(estimators, "fit") else estimators)


def entries_of(estimators: Any, grid: Any) -> list[Entry]:
    """Each estimator at each point of the grid, numbered if two would read alike."""
    names, models = listed(estimators)
    named = dict(zip(distinct_names(names), models, strict=True))
    for name, model in named.items():
        if not hasattr(model, "fit"):
            raise InputError(f"{name!r} has no fit method.", "Use evaluate for fitted models.")
        if is_classifier(model) != is_classifier(models[0]):
            raise InputError(f"Only one of {names[0]!r} and {name!r} is a classifier.")
    if grid is None:
        return [Entry(name, model, {}) for name, model in named.items()]
    entries = [
        Entry(
            f"{name}({_spelt(point)})", clone(model).set_params(**clone(point, safe=False)), point
        )
        for name, model in named.items()
        for point in ParameterGrid(grid)
    ]
    if len({entry.name for entry in entries}) == len(entries):
        return entries
    return [entry._replace(name=f"{entry.name} {j}") for j, entry in enumerate(entries, 1)]


def _spelt(point: Mapping[str, Any]) -> str:
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in point.items()}
    return ", ".join(f"{name}={value!r}" for name, value in plain.items())
