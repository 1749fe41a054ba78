"""A Parquet file that is streamed gives the result of the same file in memory."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from finalist.files import parquet
from finalist.risk import source
from tests.conftest import assert_alike

ROWS = 3000


@pytest.fixture
def saved(tmp_path):
    def saved(columns):
        pl.DataFrame(columns).write_parquet(tmp_path / "table.parquet", row_group_size=400)
        return tmp_path / "table.parquet"

    return saved


@pytest.fixture
def stream(monkeypatch):
    """From then on any file is large, and comes in several parts of several blocks."""

    def stream():
        for module, name, value in [
            (parquet, "_FEWEST_CELLS", 0),
            (parquet, "_FEWEST_ROWS", 0),
            (parquet, "_PART_CELLS", 0),
            (parquet, "_MOST_PARTS", 4),
            (parquet, "_HASHES_AT_ONCE", 1000),
            (source, "_BLOCK_CELLS", 0),
            (source, "_FEWEST_ROWS", 60),
        ]:
            monkeypatch.setattr(module, name, value)
        monkeypatch.setattr("finalist.files.reading.sheet_of_parquet", None)

    return stream


@pytest.fixture
def both(run_json, stream):
    def both(*arguments):
        expected = run_json(*arguments)
        stream()
        found = run_json(*arguments)
        assert_alike(found, expected)
        return found

    return both


def with_gaps(values, rows):
    return pl.Series(values).scatter(rows, None)


@pytest.mark.parametrize(
    "options",
    [
        "--ignore w,site,day",
        "--ignore w,site,day --range 0 1 --tolerance 1se",
        "--ignore site,day --weights w",
        "--ignore w,day --cluster site --range 0 1",
        "--ignore w,site --time day",
        "--columns flag,small --id example_id",
    ],
)
def test_scores_of_every_type(options, saved, both, random):
    values = random.random((4, ROWS))
    file = saved(
        {
            "example_id": [f"e{row}" for row in range(ROWS)],
            "count": np.arange(ROWS),
            "^single$": values[0].astype(np.float32),
            "flag": values[1] < 0.5,
            "small": (values[2] < 0.5).astype(np.int8),
            "text": [f"{100 * value:.1f}%" for value in values[3]],
            "w": random.integers(1, 4, ROWS),
            "site": random.integers(200, size=ROWS).astype(str),
            "day": (np.arange(ROWS) // 3).astype("datetime64[D]"),
        }
    )
    both("select", file, "--scores", *options.split())


def test_labels_in_a_file_sorted_by_class(saved, both, random):
    y = np.repeat(["cat", "dog", "owl"], ROWS // 3)
    guesses = np.where(random.random(ROWS) < 0.8, y, "dog")
    file = saved(
        {"y": y, "dog lover": ["dog"] * ROWS, "net": pl.Series(guesses, dtype=pl.Categorical)}
    )
    assert len(both("select", file, "--target", "y")["candidates"]) == 2


@pytest.mark.parametrize("missing", ["drop-rows", "drop-candidates", "worst"])
@pytest.mark.parametrize("kind", ["pass/fail", "no range", "probabilities"])
def test_missing_values(kind, missing, saved, both, random):
    y, (first, second, third) = np.sort(random.integers(2, size=ROWS)), random.random((3, ROWS))
    if kind == "pass/fail":
        first, second, third = first < 0.7, second < 0.7, third < 0.5
    first, second = with_gaps(first, range(300)), with_gaps(second, [5, 2900])
    columns = {"a": first, "b": second, "c": third, "w": 1 + y}
    options = ["--losses"]
    if kind == "probabilities":
        columns |= {"y": y, "d:0": second, "d:1": 1 - second}
        options = ["--target", "y"]
    both("select", saved(columns), *options, "--weights", "w", "--missing", missing)


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        (None, [], "'b' lacks 1 of 3,000 examples: the first empty or NA value is in"),
        (7.0, [], "column 'b': 7.0 is outside"),
        (7.0, ["--missing", "drop-rows"], "column 'b': 7.0 is outside"),
    ],
)
def test_a_bad_cell_is_placed(cell, options, message, saved, run, stream):
    first = with_gaps(np.zeros(ROWS), [3, 900] if options else [])
    file = saved({"a": first, "b": pl.Series(np.zeros(ROWS)).scatter(2777, cell)})
    stream()
    said = run("select", file, "--losses", "--range", 0, 1, *options, status=2).stderr
    assert message in said
    assert "table.parquet, row 2778" in said


def test_a_closing_total_is_no_example(saved, both, random):
    values = random.random(ROWS)
    file = saved({"id": [*map("e{}".format, range(ROWS)), "Total"], "a": [*values, values.sum()]})
    assert both("select", file, "--losses")["rows"] == ROWS


def test_one_repeated_id_is_found(saved, run, stream, monkeypatch):
    file = saved({"key": [*range(0, 2 * ROWS, 2), 10], "a": np.ones(ROWS + 1)})
    stream()
    monkeypatch.setattr("finalist.files.limits.MOST_CELLS", 1000)
    assert "'key' repeats" in run("select", file, "--losses", "--id", "key", status=2).stderr


def test_ids_that_repeat_far_apart_are_pointed_out(saved, run, stream):
    file = saved({"task_id": np.arange(ROWS) % (ROWS // 2), "a": np.ones(ROWS)})
    stream()
    assert "Values repeat in 'task_id'" in run("select", file, "--losses").stderr


@pytest.mark.parametrize("options", [[], ["--holdout", "0.2", "--weights", "w"], ["--time", "w"]])
def test_a_tall_fit(options, saved, run_json, stream, random, monkeypatch):
    X, site = random.normal(size=(20, ROWS)), np.sort(random.choice(["north", "south"], ROWS))
    columns = {f"x{position}": values.astype(np.float32) for position, values in enumerate(X)}
    y = X[0] - X[1] + (site == "south") + random.normal(size=ROWS)
    file = saved(columns | {"site": site, "y": y, "w": random.integers(1, 400, ROWS)})
    arguments = "fit", file, "--target", "y", "--max-gap", "1e-9", *options
    expected = run_json(*arguments)
    stream()
    monkeypatch.setattr("finalist.models.sparse.columns._MOST_CELLS_LOADED", 0)
    found = run_json(*arguments)
    keys = "pick", "estimate", "bound", "rows", "groups", "intercept", "without_features"
    assert_alike(*({key: each[key] for key in keys} for each in (found, expected)))


def test_other_fits_load_the_file(saved, both, random):
    X = random.normal(size=(3, 600))
    file = saved({"a": X[0], "b": X[1], "y": X[0] + X[2] > 0})
    assert both("fit", file, "--target", "y")["family"] == "binomial"


def test_a_missing_feature_is_placed(saved, run, stream, random):
    X = random.normal(size=(20, ROWS))
    X[7, 2777] = np.nan
    stream()
    said = run(
        "fit", saved({f"x{j}": x for j, x in enumerate(X)}), "--target", "x0", status=2
    ).stderr
    assert "row 2778, column 'x7'" in said


def test_text_that_marks_a_missing_answer(saved, both, random):
    y = random.choice(["cat", "dog"], ROWS)
    a, b = (np.where(random.random(ROWS) < rate, "owl", y) for rate in (0.1, 0.2))
    a = np.where(np.arange(ROWS) % 5 == 0, "NA", a).tolist()
    a[1] = "cat" + "s" * 5000
    file = saved({"y": y, "a": a, "b": b})
    assert both("select", file, "--target", "y", "--missing", "drop-rows")["pick"] == "a"


def test_labels_coded_another_way_after_the_first_rows(saved, run, stream):
    y = np.repeat([0, 1], ROWS // 2)
    stream()
    result = run("select", saved({"y": y, "a": 2 * y, "b": 0 * y}), "--target", "y", status=2)
    assert "2 is not one of the target's labels" in result.stderr


def test_a_column_is_judged_by_all_of_its_rows(saved, both, random):
    y, early = random.choice(["cat", "dog"], ROWS), np.arange(ROWS) < 300
    columns = {"y": y, "a": np.where(early, "refused", y), "b": ["cat"] * ROWS}
    file = saved(columns | {"note": [None] * 2900 + ["odd"] * 100})
    found = both("select", file, "--target", "y", "--missing", "drop-rows")
    assert (found["pick"], found["rows"]) == ("a", ROWS)


def test_a_count_that_starts_again_is_a_feature(saved, both, random):
    time = np.arange(ROWS) % 500
    file = saved({"t": time, "x": random.random(ROWS), "y": time + random.normal(size=ROWS)})
    assert "t" in both("fit", file, "--target", "y")["groups"]


@pytest.mark.parametrize(("last", "summary"), [("All", True), ("average", False)])
def test_a_closing_word_is_checked_against_all_rows(last, summary, saved, both, random):
    values, words = random.random(ROWS), ["average"] + ["good"] * (ROWS - 1)
    file = saved({"grade": [*words, last], "a": [*values, values.sum() if summary else 0.5]})
    assert both("select", file, "--losses")["rows"] == ROWS + 1 - summary


def test_periods_are_times(tmp_path, both, random):
    days = pd.period_range("2020-01-01", periods=ROWS, freq="D")
    pd.DataFrame({"day": days, "a": random.random(ROWS)}).to_parquet(tmp_path / "t.parquet")
    assert both("select", tmp_path / "t.parquet", "--losses", "--time", "day")["units"] == 55
