"""A file of costs: one row for each candidate."""

import os

from finalist.arrays import as_finite, distinct_names
from finalist.errors import InputError, listing
from finalist.files.reading import read_sheet


def read_costs(path: str | os.PathLike[str]) -> dict[str, float]:
    """From the columns "model" and "cost", or else from the file's only two, the name first."""
    sheet = read_sheet(path, examples=False)
    try:
        model, cost = sheet.find("model"), sheet.find("cost")
    except InputError:
        if len(sheet.columns) != 2:
            raise InputError(
                f"{sheet.path} must have the columns 'model' and 'cost'; "
                f"it has {listing(sheet.columns)}."
            ) from None
        model, cost = sheet.columns
    with sheet.locating():
        costs = as_finite(sheet.values(cost, ""), cost)
        return dict(zip(distinct_names(sheet.text(model)), costs.tolist(), strict=True))
