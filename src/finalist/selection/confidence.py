"""The model confidence set of Hansen, Lunde and Nason."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from finalist.arrays import Array, Floats, Integers
from finalist.bounds.arguments import checked_delta
from finalist.display import Displayed
from finalist.errors import InputError
from finalist.risk.blocks import Blocks
from finalist.risk.sampling import TOO_FEW_TO_RESAMPLE
from finalist.risk.table import LossTable, checked_table
from finalist.selection.assumptions import assumptions, bootstrap_obstacle
from finalist.selection.elimination import max_pvalues, range_pvalues
from finalist.selection.resampled_means import resampled_means
from finalist.selection.result import Guarantee

Method = Literal["range", "max"]

_METHODS = {"range": range_pvalues, "max": max_pvalues}
_MOST_CANDIDATES = 5000


@dataclass(frozen=True)
class ConfidenceSet(Displayed):
    """A set that holds every truly best candidate at once, with probability `confidence`."""

    members: tuple[str, ...]
    """In list order, and never empty."""
    pvalues: Mapping[str, float]
    """For each candidate, in list order. It is a member while this is at least 1 − confidence."""
    confidence: float
    method: Method
    guarantee: Guarantee
    assumptions: tuple[str, ...]


def confidence_set(
    table: LossTable,
    *,
    confidence: float = 0.95,
    method: Method = "range",
    resamples: int | ArrayLike = 1000,
    block_length: int | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> ConfidenceSet:
    """Eliminate the worst candidate until the rest cannot be told apart.

    Parameters
    ----------
    method
        "range" tests the largest t of any pair; "max", the largest against the set's average.
    resamples
        How many to draw: of rows, of clusters, or of blocks of consecutive times, as the table
        says. Or your own, as resamples × row positions.
    block_length
        For a table with `time`. By default about the square root of the number of times.
    """
    delta = checked_delta(confidence)
    if method not in _METHODS:
        raise InputError(f"method must be 'range' or 'max'; got {method!r}.")
    if checked_table(table).origin == "training":
        raise InputError("Losses on training rows say nothing about which candidate is best.")
    finite = np.isfinite(table.magnitudes)
    pvalues = np.zeros(len(finite)) if finite.any() else np.ones(len(finite))
    if finite.any():
        random = np.random.default_rng(random_state)
        columns = np.flatnonzero(finite)
        pvalues[finite] = set_pvalues(table, columns, random, method, resamples, block_length)
    obstacle = bootstrap_obstacle(table) if finite.any() else "No candidate has a finite risk."
    guarantee: Guarantee = "none" if obstacle else "asymptotic"
    return ConfidenceSet(
        members=tuple(np.array(table.names, object)[is_member(pvalues, delta)]),
        pvalues=dict(zip(table.names, pvalues.tolist(), strict=True)),
        confidence=float(confidence),
        method=method,
        guarantee=guarantee,
        assumptions=assumptions(table, guarantee, obstacle),
    )


def set_pvalues(
    table: LossTable,
    columns: Integers,
    random: np.random.Generator,
    method: Method = "range",
    resamples: int | ArrayLike = 1000,
    block_length: int | None = None,
) -> Floats:
    """For `columns`, whose risks are finite. Identical columns share one p-value."""
    if len(columns) > _MOST_CANDIDATES:
        raise InputError(
            f"A confidence set compares every pair, and takes up to {_MOST_CANDIDATES:,} "
            f"candidates; there are {len(columns):,}."
        )
    first, copy_of = np.unique(_first_equal(table, columns), return_inverse=True)
    resampled = resampled_means(table, columns[first], resamples, block_length, random)
    if table.sampling.units <= TOO_FEW_TO_RESAMPLE:
        return np.ones(len(columns))
    return _METHODS[method](resampled)[copy_of]


def _first_equal(table: LossTable, columns: Integers) -> list[int]:
    """For each of `columns`, the first position among them with the very same losses."""
    seen: dict[bytes, int] = {}
    digests = table.summed(columns, _digests).tolist()
    return [seen.setdefault(digest, position) for position, digest in enumerate(digests)]


def _digests(blocks: Blocks) -> Array:
    """Bytes for each column, which those of later parts are joined to."""
    digests = [sha256() for _ in blocks.columns]
    for block in blocks:
        for digest, column in zip(digests, np.add(block.losses.T, 0.0, order="C"), strict=True):
            digest.update(column)
    return np.array([digest.digest() for digest in digests], object)


def is_member(pvalues: Floats, delta: float) -> np.ndarray:
    """1 − 0.95 falls just past 0.05 in floating point."""
    return pvalues >= delta * (1 - 1e-9)
