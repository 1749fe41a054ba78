"""What each candidate costs to use."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from finalist.arrays import Floats, as_finite, named_columns, one_per_row
from finalist.errors import InputError, listing
from finalist.risk.sampling import Sampling


def mean_costs(costs: Any, names: Sequence[str], sampling: Sampling) -> Floats:
    """One for each of `names`. Costs for each row are averaged as the losses are."""
    columns = named_columns(
        costs.to_dict() if hasattr(costs, "to_frame") and hasattr(costs, "iloc") else costs
    )
    if columns is None:
        array = np.asarray(costs)
        if array.ndim not in (1, 2) or array.shape[-1] != len(names):
            raise InputError(
                f"Give a cost for each of {len(names):,} candidates; got {array.shape}."
            )
        columns = dict(zip(names, array.T, strict=True))
    if missing := [name for name in names if name not in columns]:
        raise InputError(f"There is no cost for {listing(missing)}.")
    return np.array([_mean(np.atleast_1d(columns[name]), name, sampling) for name in names])


def _mean(costs: Any, name: str, sampling: Sampling) -> float:
    """Summed exactly, so that the order of the rows cannot break a tie."""
    values = as_finite(costs, f"the cost of {name}")
    if values.size == 1:
        return float(values.item())
    weights = np.ones(sampling.rows) if sampling.row_weights is None else sampling.row_weights
    values = one_per_row(values, sampling.rows, f"The cost of {name!r}")
    return math.fsum(weights * values) / math.fsum(weights)
