"""Several files, standard input, repeated runs, gaps and tables of averages."""

import gzip
import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from finalist.cli import app
from finalist.files import limits

LONG = "--model", "model", "--value", "score"


def estimates(result):
    return {each["name"]: each["estimate"] for each in result["candidates"]}


def test_standard_input():
    for content, pick in (("a,b\n1,0\n1,1\n", "a"), (gzip.compress(b"a,b\n0,1\n1,1\n"), "b")):
        result = CliRunner().invoke(app, ["select", "-", "--scores", "--json"], input=content)
        assert json.loads(result.stdout)["pick"] == pick
    result = CliRunner().invoke(app, ["select", "-", "--scores"], input="a,b\n1,0\n1,x\n")
    assert "standard input, line 3, column 'b'" in result.stderr


def test_a_file_for_each_model_of_humaneval(run_json, data, tmp_path):
    file = data / "humaneval_plus_long.csv"
    for seed, ((model,), lines) in enumerate(pl.read_csv(file).group_by("model")):
        lines = lines.select("pass1", "example_id").sample(fraction=1, shuffle=True, seed=seed)
        if seed % 2:
            lines.write_ndjson(tmp_path / f"{model}.jsonl")
        else:
            lines.write_parquet(tmp_path / f"{model}.parquet")
    result = run_json("select", *sorted(tmp_path.iterdir()), "--scores")
    assert (result["pick"], result["rows"]) == ("claude-3-opus-20240229", 164)
    assert result["estimate"] == pytest.approx(0.7744, abs=5e-5)
    long = run_json("select", file, "--scores", "--model", "model", "--value", "pass1")
    assert estimates(result) == estimates(long)
    assert (result["bound"], result["regret"]) == pytest.approx((long["bound"], long["regret"]))


def test_rows_are_matched_by_id(run_json, write):
    first = write({"id": [1, 2, 3], "y": "xyz", "guess": "xyy"}, "v1.5.csv")
    second = write({"Guess": "zyx", "ID": [3.0, 2.0, 1.0], "y": "zyx"}, "v2.csv")
    result = run_json("select", first, second, "--target", "y")
    assert estimates(result) == {"v1.5": pytest.approx(1 / 3), "v2": 0}
    assert run_json("plan", first, second, "--target", "y")["rows"] == 3


def test_files_of_one_name_are_told_apart_by_folder(run_json, write, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    files = [write({"id": "xy", "s": [1, n]}, f"{f}/out.csv") for n, f in enumerate("ab")]
    assert estimates(run_json("select", *files, "--scores")) == {"a": 0.5, "b": 1}


def test_a_column_named_as_its_file(run_json, write):
    files = write({"id": "xy", "a": [1, 0]}, "a.csv"), write({"id": "yx", "b": [1, 1]}, "b.csv")
    assert estimates(run_json("select", *files, "--scores")) == {"a": 0.5, "b": 1}


def test_parts_of_a_long_table(run_json, write):
    first = write({"model": "ab", "id": "xx", "score": [1, 1]}, "1.csv")
    second = write({"model": "ba", "id": "yy", "score": [1, 0]}, "2.csv")
    assert estimates(run_json("select", first, second, "--scores", *LONG)) == {"a": 0.5, "b": 1}


def test_position_serves_only_where_nothing_could_be_an_id(run, run_json, write, tmp_path):
    np.save(tmp_path / "a.npy", [1, 0, 1])
    np.save(tmp_path / "b.npy", [0, 0, 1])
    result = run_json("select", tmp_path / "a.npy", tmp_path / "b.npy", "--scores")
    assert estimates(result) == pytest.approx({"a": 2 / 3, "b": 1 / 3})
    assert "no id" in result["assumptions"][-1]
    files = write("s\n1\n\n0\n", "a.csv"), write("s\n\n1\n0\n", "b.csv")
    assert "a.csv, line 3" in run("select", *files, "--scores", status=2).stderr
    files = write("s\n1\n0\n", "a.csv"), write("s\n1\n0\n1\n", "b.csv")
    assert "no id to match" in run("select", *files, "--scores", status=2).stderr


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        ({"id": "qp", "y": [0, 0], "v": [0, 1]}, ["--target", "y"], "b.csv, line 2, column 'y'"),
        ({"id": "qp", "y": [1, 0], "v": [0, 1]}, ["--scores"], "It could be 'y', 'v'"),
        ({"id": "qp", "v": [0, "1x"]}, ["--scores"], "b.csv, line 3, column 'v'"),
        ({"id": "qr", "v": [0, 1]}, ["--scores"], "'a' lacks 1 of 3 examples: 'r'"),
        ({"id": "qp", "w": [0, 1]}, ["--scores"], "share no column of results"),
        ({"id": "qp", "w": [0, 1]}, ["--scores", "--value", "v"], "b.csv has no column 'v'"),
        ({"v": [0, 1]}, ["--scores"], "Give --id"),
        ({"id": "qp", "v": [0, 1]}, ["--scores", "--metric", "v"], "not logs"),
    ],
)
def test_files_that_do_not_go_together(second, options, message, run, write):
    first = write({"id": "pq", "y": [0, 1], "v": [1, 1]}, "a.csv")
    assert message in run("select", first, write(second, "b.csv"), *options, status=2).stderr


def test_a_target_named_like_an_id_is_no_id(run, write):
    files = [write({"text": "pq", "class_id": [0, 1], "v": [0, 1]}, f"{n}.csv") for n in "ab"]
    assert "Give --id" in run("select", *files, "--target", "class_id", status=2).stderr


def test_a_footer_is_named_as_a_cause(run, write):
    file = write("task,a,b\nx,1,0\ny,0,1\nSource: our runs\n")
    assert "line 4, which has no results at all" in run("select", file, "--scores", status=2).stderr


def test_a_file_given_twice(run, write):
    file = write({"id": "pq", "v": [1, 1]})
    assert "more than once" in run("select", file, file, "--scores", status=2).stderr


def test_repeating_every_row_earns_no_tighter_bound(run_json, write, random):
    columns = {"task": [f"t{n}" for n in range(40)], "a": random.random(40), "b": random.random(40)}
    options = "--scores", "--id", "task", "--range", 0, 1
    once = run_json("select", write(columns), *options)
    thrice = run_json("select", write({n: list(c) * 3 for n, c in columns.items()}), *options)
    assert thrice["units"] == 40
    assert thrice["bound"] == pytest.approx(once["bound"], abs=0.01)


def test_runs_in_a_wide_table_average_their_losses(run, run_json, write):
    columns = {"task": [1, 1.0, 2], "y": [0, 0, 0], "a": [-1, 1, 3]}
    options = "--target", "y", "--loss", "squared", "--id", "task"
    assert run_json("select", write(columns), *options)["estimate"] == (1 + 9) / 2
    message = run("select", write(columns | {"y": [0, 5, 0]}), *options, status=2).stderr
    assert "line 3, column 'y'" in message
    assert "--cluster" in message


def test_a_long_table_is_not_taken_for_repeated_runs(run, data):
    file = data / "swebench_verified_long.csv"
    assert "long table" in run("select", file, "--scores", "--id", "example_id", status=2).stderr


GAPS = {"id": "wxyz", "a": [0.5, "NA", 0.25, 0.75], "b": [0.25, 0.5, 0.25, 0.25]}
GAPS_AS_LINES = {"model": "aaabbbb", "id": "wyzwxyz", "score": [0.5, 0.25, 0.75, *GAPS["b"]]}


@pytest.mark.parametrize(("columns", "layout"), [(GAPS, ()), (GAPS_AS_LINES, LONG)])
@pytest.mark.parametrize(
    ("options", "expected", "caveat"),
    [
        ("--scores --missing drop-rows", {"a": 0.5, "b": 0.25}, "holds only for examples"),
        ("--scores --missing drop-candidates", {"b": 0.3125}, "nothing about those"),
        ("--scores --missing worst --range -1 1", {"a": 0.125, "b": 0.3125}, "score, -1."),
        ("--losses --missing worst --range 0 2", {"a": 0.875, "b": 0.3125}, "loss, 2."),
        ("--losses --missing worst", {"a": "inf", "b": 0.3125}, "want of a range"),
        ("--scores --missing worst", {"a": "-inf", "b": 0.3125}, "want of a range"),
    ],
)
def test_each_way_with_gaps(columns, layout, options, expected, caveat, run_json, write):
    result = run_json("select", write(columns), *layout, *options.split())
    assert estimates(result) == expected
    assert caveat in " ".join(result["assumptions"])


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", "null", "#N/A"])
def test_a_gap_is_an_error_and_at_worst_a_fail(mark, run, run_json, write):
    file = write({"a": [1, 1, 1, 0], "b": [1, mark, 1, 1]})
    message = run("select", file, "--scores", status=2).stderr
    assert "'b' lacks 1 of 4" in message
    assert "table.csv, line 3" in message
    assert "--missing drop-rows, drop-candidates or worst" in message
    result = run_json("select", file, "--scores", "--missing", "worst")
    assert (estimates(result), result["pass_fail"]) == ({"a": 0.75, "b": 0.75}, True)
    assert "taken to be a pass or fail" in " ".join(result["assumptions"])


@pytest.mark.parametrize(
    ("columns", "choice", "expected"),
    [
        ({"y": "xyx", "a": ["", "y", "x"], "b": ["NA"] * 3}, "worst", {"a": 1 / 3, "b": 1}),
        ({"y": ["NA", "EU"], "a": ["NA", ""]}, "worst", {"a": 0.5}),
        ({"y": "xy", "m:x": [0.8, ""], "m:y": [0.2, ""]}, "worst", {"m": 0.52}),
        ({"y": [0, 1], "m:7b": [0, ""], "m:9b": [0, 0]}, "drop-candidates", {"m:9b": 0.5}),
        (
            {"y": "xy", "m:x": [1, ""], "m:y": [0, ""], "n:x": [1, 1], "n:y": [0, 0]},
            "drop-candidates",
            {"n": 0.5},
        ),
    ],
)
def test_missing_predictions(columns, choice, expected, run_json, write):
    result = run_json("select", write(columns), "--target", "y", "--missing", choice)
    assert estimates(result) == pytest.approx(expected)


def test_a_failed_run_among_repeats_is_not_forgotten(run, run_json, write):
    file = write({"model": "aaa", "id": "xxy", "score": [1, "", 1], "cost": [2, "", 4]})
    arguments = "select", file, "--scores", *LONG, "--order-by", "cost"
    assert "'a' lacks 1 of 2 examples: 'x'" in run(*arguments, status=2).stderr
    (only,) = run_json(*arguments, "--missing", "worst")["candidates"]
    assert (only["estimate"], only["cost"]) == (0.75, 3)


@pytest.mark.parametrize("choice", ["drop-rows", "drop-candidates"])
def test_dropping_everything(choice, run, write):
    file = write({"id": "xy", "a": [1, ""], "b": ["", 1]})
    assert "leaves nothing" in run("select", file, "--scores", "--missing", choice, status=2).stderr


def test_m3_without_the_methods_that_skipped_series(run, run_json, data):
    file = data / "m3_forecasts.parquet"
    options = "--target y --loss absolute --cluster unique_id --average clusters --ignore ds,cutoff"
    message = run("select", file, *options.split(), status=2).stderr
    assert "'AAM1' lacks 5,262 of 37,014" in message
    result = run_json("select", file, *options.split(), "--missing", "drop-candidates")
    frame = pl.read_parquet(file).drop("ds", "cutoff", "AAM1", "AAM2")
    errors = frame.group_by("unique_id").agg((pl.exclude("y") - pl.col("y")).abs().mean())
    assert estimates(result) == pytest.approx(errors.drop("unique_id").mean().row(0, named=True))
    assert result["units"] == 3003


def test_tables_of_averages(run, write, data):
    published = data / "swebench_verified_published.csv"
    for arguments in (
        [published],
        [published, "--model", "model", "--value", "resolved_percent"],
        [data / "alpacaeval2_published.csv"],
        [write({"a": [0.7], "b": [0.8]}, "one.csv")],
        [write({"": ["forest", "ridge"], "accuracy": [0.9, 0.8], "f1": [0.7, 0.6]})],
    ):
        message = run("select", *arguments, "--scores", status=2).stderr
        assert "table of averages" in message
        assert "a row for each example" in message


def test_examples_that_are_models_of_cars(run_json, write):
    file = write({"model": ["Golf", "Civic"], "a": [1, 0]})
    assert run_json("select", file, "--scores", "--id", "model")["estimate"] == 0.5


def test_a_slip_in_a_label_is_pointed_out(run, write):
    file = write({"y": ["cat", "cat", "cat.", "dog"], "a": ["cat", "cat", "cat", "dog"]})
    assert "line 4, column 'y': 'cat.' and 'cat'" in run("select", file, "--target", "y").stderr


@pytest.mark.parametrize(("columns", "layout"), [(GAPS, ()), (GAPS_AS_LINES, LONG)])
def test_the_limit_on_candidates(columns, layout, run, write, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CANDIDATES", 1)
    message = run("select", write(columns), "--scores", *layout, status=2).stderr
    assert "2 candidates; the limit is 1" in message
