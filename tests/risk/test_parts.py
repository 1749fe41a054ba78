"""A table that comes in parts gives the result of the same table in one piece."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pytest

from finalist import InputError, LossTable, confidence_set, select
from finalist.risk.pooling import BUCKETS, bucket_of
from finalist.risk.source import Source, blocks_of_matrix
from tests.conftest import assert_alike


def in_parts(values, cuts):
    pieces = np.split(values, cuts)
    names = [f"candidate {j + 1}" for j in range(values.shape[1])]
    return Source([partial(blocks_of_matrix, p) for p in pieces], list(map(len, pieces)), names, 2)


@pytest.mark.parametrize("rows", [700, 12_000])
@pytest.mark.parametrize("kind", ["pass/fail", "range", "no range"])
@pytest.mark.parametrize("sampling", ["rows", "weights", "clusters", "time"])
def test_parts_add_up(rows, kind, sampling, random):
    values = random.beta(2, np.linspace(5, 5.6, 6), (rows, 6))
    values = values > 0.3 if kind == "pass/fail" else values
    options = {
        "rows": {},
        "weights": {"weights": random.integers(4, size=rows), "max_weight": 3},
        "clusters": {"clusters": random.integers(rows // 3, size=rows), "average": "clusters"},
        "time": {"time": np.arange(rows)[::-1] // 2},
    }[sampling] | {"range": (0, 1) if kind == "range" else None}
    whole, parts = (
        LossTable.from_scores(each, **options).ordered_by([3, 1, 2, 6, 5, 4])
        for each in (values, in_parts(values, [1, 1, 300, 650]))
    )
    asked = {"tolerance": "1se", "baseline": "candidate 6"}
    assert_alike(asdict(select(parts, **asked)), asdict(select(whole, **asked)))
    assert confidence_set(parts).pvalues == pytest.approx(confidence_set(whole).pvalues, abs=0.002)


def test_the_same_losses_in_other_parts_tie(random):
    losses = random.normal(size=3000) * 10.0 ** random.integers(-8, 9, 3000)
    values = np.column_stack([random.permutation(losses) for _ in range(40)])
    assert select(LossTable(in_parts(values, [7, 1500]))).index == 0


def test_a_bad_value_is_named_by_its_row_in_the_whole(random):
    values = random.random((900, 3))
    values[811, 2] = np.nan
    with pytest.raises(InputError, match=r"'candidate 3', row 811 "):
        LossTable(in_parts(values, [400, 800]))


def test_buckets_are_as_uneven_as_random_ones():
    """Were they filled evenly, a sorted file would seem to have no variance."""
    counts = np.bincount(bucket_of(np.arange(50 * BUCKETS)), minlength=BUCKETS)
    assert counts.var() == pytest.approx(50, rel=0.1)
