"""Long tables, costs, clusters, weights and time, and plans."""

import numpy as np
import polars as pl
import pytest

LONG = "--scores", "--model", "model", "--value", "score"
RUNS = {
    "model": ["a", "b", "b", "a", "a"],
    "task_id": ["x", "y", "x", "y", "y"],
    "score": [1, 1, 0, 0, 1],
    "cost": [2, 1, 1, 3, 5],
}


def test_the_cheapest_within_two_points(run, data):
    file = data / "swebench_verified_long.csv"
    text = run("select", file, *LONG, "--order-by", "cost", "--tolerance", 0.02).stdout
    assert text.startswith("Pick gemini-3-pro")
    assert "It costs 0.46, against the top scorer's 0.721." in text
    assert "up to 6.5 points worse on new data" in text
    assert "ascending mean cost" in text
    assert "0.0281  60.0%  deepseek" in text.partition("The frontier")[2]


def test_long_and_wide_agree_in_any_order_of_lines(run_json, data, tmp_path):
    long = pl.read_csv(data / "swebench_verified_long.csv").sample(fraction=1, shuffle=True, seed=0)
    long.write_csv(tmp_path / "long.csv")
    ours = run_json("select", tmp_path / "long.csv", *LONG, "--cluster", "repository")
    wide = run_json("select", data / "swebench_verified.csv", "--scores", "--cluster", "repository")
    for name in ("pick", "estimate", "bound", "regret", "units"):
        assert ours[name] == pytest.approx(wide[name])


def test_twelve_clusters_promise_little(run, data):
    text = run(
        "select", data / "swebench_verified.csv", "--scores", "--cluster", "repository"
    ).stdout
    assert "74.4% on these 500 rows" in text
    assert "only 12 independent units, so little can be promised" in text
    assert "the largest holds 46.2% of the rows" in text


def test_repeated_runs_are_one_row(run_json, write):
    result = run_json("select", write(RUNS), *LONG, "--order-by", "cost")
    assert [(c["name"], c["estimate"], c["cost"]) for c in result["candidates"]] == [
        ("b", 0.5, 1),
        ("a", 0.75, 3),
    ]
    assert (result["rows"], result["method"]) == (2, "betting")


def test_repeated_runs_average_losses_and_not_predictions(run_json, write):
    file = write({"model": "aa", "id": "xx", "y": [0, 0], "guess": [-1, 1]})
    options = (
        "--model",
        "model",
        "--value",
        "guess",
        "--id",
        "id",
        "--target",
        "y",
        "--loss",
        "squared",
    )
    assert run_json("select", file, *options)["estimate"] == 1


def test_a_costs_file(run, run_json, write):
    file = write({"a": [1, 1, 1], "b": [1, 0, 1]})
    costs = write({"name": ["a", "b"], "price": [3, 1]}, "costs.csv")
    result = run_json("select", file, "--scores", "--costs", costs, "--tolerance", "1se")
    assert (result["pick"], result["frontier"]) == ("b", ["b", "a"])
    costs = write({"model": ["a"], "cost": [3]}, "costs.csv")
    assert "no cost for 'b'" in run("select", file, "--scores", "--costs", costs, status=2).stderr


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"task_id": "xzxyy"}, [], "'a' lacks 1 of 3 examples: 'z' (no such line in"),
        ({"score": [1, 1, 0, "?", 1]}, ["--ignore", "b"], "line 5, column 'score'"),
        ({"run_id": "12345"}, [], "It could be 'task_id', 'run_id'. Give --id"),
        ({"repo": "ppqpp"}, ["--cluster", "repo"], "line 4, column 'repo': 'q' differs"),
        ({}, ["--columns", "c"], "no candidate 'c'"),
        ({}, ["--tolerance", "2%"], "give 0.02"),
    ],
)
def test_bad_long_tables(change, options, message, run, write):
    assert message in run("select", write(RUNS | change), *LONG, *options, status=2).stderr


def test_weights(run, run_json, write):
    file = write({"a": [1, 0, 0], "w": [2, 1, 1]})
    result = run_json("select", file, "--losses", "--weights", "w", "--max-weight", 2)
    assert (result["estimate"], result["guarantee"]) == (0.5, "finite-sample")
    message = run("select", file, "--losses", "--weights", "w", "--max-weight", 1, status=2).stderr
    assert "line 2, column 'w'" in message


def test_time(run, run_json, write, random):
    days = np.datetime64("2020-01-01") + np.arange(300)
    file = write({"day": days, "a": random.normal(size=300)})
    result = run_json("select", file, "--losses", "--time", "day")
    assert (result["units"], result["guarantee"]) == (30, "asymptotic")
    file = write({"day": ["01/02/2024", "02/01/2024"], "a": [0.5, 2]})
    assert "ISO date" in run("select", file, "--losses", "--time", "day", status=2).stderr


def test_plans(run, run_json, write):
    assert "on 10,368 rows" in run("plan", "--margin", 0.02, "--candidates", 100).stdout
    assert run_json("plan", "--margin", 0.05, "--vc-dimension", 10)["rows_for_estimates"] == 400_700
    pilot = write({"a": [1, 0, 1, 1] * 5, "b": [0, 1, 1, 0] * 5})
    more = run_json("plan", pilot, "--scores")["more_rows"]
    assert f"({more} more)" in run("plan", pilot, "--scores").stdout
    assert "--candidates or --vc-dimension" in run("plan", "--margin", 0.1, status=2).stderr
