"""A saved model's predictions for the rows of a file."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from finalist.errors import InputError, listing
from finalist.files.features import feature_columns, offsets_in
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.saved import Fit
from finalist.files.sheet import Sheet
from finalist.files.spelling import folded
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import chances_of, family_named, labels_of


def predictions_for(
    fit: Fit, sheet: Sheet, choice: ColumnChoice, offsets: Sequence[str]
) -> pl.DataFrame:
    """The file's ids, a prediction, and for classes each one's probability."""
    model = fit.model
    sources = _sources(sheet, fit.encoding, {*choice.offered(sheet), *choice.ids(sheet)})
    with sheet.locating(sources):
        X = feature_columns(sheet, sources, fit.encoding.levels, "")
        predictor = fit.predictor(X, offsets_in(sheet, find_all(sheet, offsets)))
    columns: dict[str, Any] = {name: sheet.columns[name].cells for name in choice.ids(sheet)}
    if model.classes is None:
        names = (
            [f"prediction:{name}" for name in model.outputs] if model.outputs else ["prediction"]
        )
        values = family_named(model.family).mean(predictor).reshape(sheet.rows, -1)
    else:
        columns["prediction"] = labels_of(predictor, model.classes)
        names = [f"probability:{label}" for label in pl.Series(model.classes).cast(pl.String)]
        values = chances_of(predictor)
    return pl.DataFrame(columns | dict(zip(names, values.T, strict=True)))


def _sources(sheet: Sheet, encoding: Encoding, offered: set[str]) -> dict[str, str]:
    """For each column that the model reads, its name in the file, which may be spelt otherwise."""
    ignored, own = set(encoding.ignored), set(encoding.columns)
    spare = {folded(name): name for name in sheet.columns if name in offered and name not in own}
    sources = {
        name: name if name in offered else spare.pop(folded(name), "")
        for name in encoding.columns
        if name not in ignored
    }
    if missing := [name for name, source in sources.items() if not source]:
        raise InputError(f"{sheet.path} lacks columns that the model needs: {listing(missing)}.")
    return sources
