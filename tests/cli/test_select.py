import dataclasses
import html

import numpy as np
import polars as pl
import pytest

from finalist import Selection

LABELS = {"label": [0, 1, 1, 0], "a": [0, 1, 0, 0], "b": [1, 0, 0, 0]}


def test_swe_bench(run, run_json, data):
    arguments = "select", data / "swebench_verified.csv", "--scores", "--id", "example_id"
    result = run_json(*arguments)
    assert set(result) == {field.name for field in dataclasses.fields(Selection)}
    figures = [result[name] for name in ("estimate", "corrected", "bound", "regret")]
    assert figures == pytest.approx([0.744, 0.738, 0.686, 0.060], abs=0.0015)
    assert (len(result["contenders"]), result["guarantee"]) == (3, "finite-sample")
    published = pl.read_csv(data / "swebench_verified_published.csv")
    listed = dict(published.select("model", "resolved_percent").iter_rows())
    ours = {each["name"]: 100 * each["estimate"] for each in result["candidates"]}
    assert ours == pytest.approx(listed, abs=0.15)
    first, second = run(*arguments), run(*arguments)
    assert first.stdout == second.stdout
    assert "at least 68.6%" in first.stdout
    assert "Left out as text: 'repository'" in first.stderr


def test_a_tolerance_is_worded_as_no_promise(run, data):
    file = data / "cifar10_predictions.csv"
    text = run("select", file, "--target", "label", "--tolerance", 0.005).stdout
    assert "Pick shake_drop: its zero-one loss is 3.13%" in text
    assert (
        "within 0.5 points of the top scorer, shake_shake_26_2x64d_SSI_cutout16, on these" in text
    )
    assert "up to 0.93 points worse on new data" in text
    assert "Lower zero-one loss is better. The worst is alexnet_tf_ben, at 18.02%" in text
    assert "order of preference is that of the file's columns" in text


def test_a_tie_of_all_is_said_first(run, write):
    assert run("select", write(LABELS), "--target", "label").stdout.startswith(
        "These rows cannot tell the 2 candidates apart"
    )


@pytest.mark.parametrize(
    ("columns", "measure", "estimate"),
    [
        (LABELS, "zero-one loss", 0.25),
        ({**LABELS, "a": [0.0, 1.0, 0.0, 0.0]}, "zero-one loss", 0.25),
        ({"label": ["x", "y"], "a": ["x", "x"], "note": ["fine", "hard"]}, "zero-one loss", 0.5),
        ({"label": [0, 1], "a": [0.2, 0.6]}, "Brier loss", 0.1),
        ({"label": ["x", "y"], "m:y": [0.2, 0.6], "m:x": [0.8, 0.4]}, "Brier loss", 0.1),
        ({"label": [0, 2], "m:0": [1, 0], "m:1": [0, 0.5], "m:2": [0, 0.5]}, "Brier loss", 0.125),
    ],
)
def test_the_default_loss(columns, measure, estimate, run_json, write):
    result = run_json("select", write(columns), "--target", "label")
    assert (result["measure"], result["estimate"]) == (measure, pytest.approx(estimate))
    assert [each["name"] for each in result["candidates"]] in (["a", "b"], ["a"], ["m"])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"label": [0.5, 1.7, 3], "a": [0.4, 1.5, 3]}, [], "Choose --loss"),
        ({"label": [0, 1], "a": [0.4, 1.5]}, [], "line 3, column 'a': 1.5 is neither"),
        ({"label": [0, 1], "a": [0.4, 0.7]}, ["--loss", "zero-one"], "--threshold"),
        ({"label": [0, 1, 1], "a": [3, 9, 1]}, ["--loss", "zero-one"], "--threshold"),
        ({"label": [0, 1], "a": [0, "1x"]}, [], "line 3, column 'a': '1x' is not a number"),
        ({"label": [0, "?", 1], "a": [0, 1, 1]}, [], "line 3, column 'label'"),
        ({"lable": [0, 1], "a": [0, 1]}, [], "Did you mean 'lable'"),
        (LABELS, ["--scores"], "one of --target, --losses or --scores"),
        (LABELS, ["--confidence", 95], "such as 0.95"),
        (LABELS, ["--ignore", "a,b"], "no columns left"),
    ],
)
def test_bad_input(columns, options, message, run, write):
    result = run("select", write(columns), "--target", "label", *options, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_missing_file(run):
    assert "nowhere.csv: No such file" in run("select", "nowhere.csv", "--scores", status=2).stderr


def test_a_threshold_reproduces_propublica(run_json, data):
    options = "--target", "two_year_recid", "--columns", "decile_score", "--threshold", 5
    everyone = pl.read_csv(data / "compas_published.csv").sort("n").row(-1, named=True)
    errors = (everyone["fp"] + everyone["fn"]) / everyone["n"]
    assert run_json("select", data / "compas.csv", *options)["estimate"] == pytest.approx(errors)


def test_only_counters_ids_and_text_are_left_out(run, run_json, write, random):
    columns = {name: random.random(12) for name in ("ID1", "BID", "grid")}
    columns |= {"": range(12), "step": range(1, 13), "ID": [7] * 12, "run_id": range(5, 17)}
    file = write(columns | {"note": ["words"] * 12, "constant": [0.5] * 12})
    names = [each["name"] for each in run_json("select", file, "--losses")["candidates"]]
    assert names == ["ID1", "BID", "grid", "constant"]
    notes = run("select", file, "--losses").stderr
    assert all(f"'{name}'" in notes for name in ("Unnamed: 3", "step", "ID", "run_id", "note"))


def test_a_repeating_id_is_pointed_out_unless_clustered(run, write):
    file = write({"question_id": [1, 1, 2, 3], "a": [0, 1, 1, 1]})
    assert "Values repeat in 'question_id'" in run("select", file, "--scores").stderr
    assert run("select", file, "--scores", "--cluster", "question_id").stderr == ""


def test_a_copy_of_the_target_is_pointed_out(run, write):
    file = write({**LABELS, "gold": LABELS["label"]})
    assert (
        "Identical to the target on every row: 'gold'"
        in run("select", file, "--target", "label").stderr
    )


def test_columns_sets_the_order(run_json, write):
    result = run_json(
        "select", write(LABELS), "--target", "LABEL", "--columns", "b,a", "--tolerance", 1
    )
    assert (result["pick"], result["index"]) == ("b", 0)


def test_no_finite_risk_exits_with_3(run, run_json, write):
    file = write({"a": [1, np.inf], "b": [np.inf, 2]})
    result = run_json("select", file, "--losses", status=3)
    assert (result["pick"], result["estimate"], result["bound"]) == ("a", "inf", None)
    assert "No candidate has a finite loss" in run("select", file, "--losses", status=3).stdout


def test_names_stay_text_in_a_terminal(run, write):
    text = run("select", write({"\x1b[2J[bold]x": [1, 0], "b": [0, 0]}), "--scores").stdout
    assert "Pick \\x1b[2J[bold]x:" in text
    assert "\x1b" not in text


def test_a_shuffled_index_is_left_out_and_a_serial_number_pointed_out(run, write, random):
    order = random.permutation(12)
    file = write(
        {"index": order, "patientID": order, "serial": order + 1001, "a": random.random(12)}
    )
    notes = run("select", file, "--losses").stderr
    assert "row counter: 'index'" in notes
    assert "an id: 'patientID'" in notes
    assert "numbers the rows: 'serial'" in notes


def test_the_positive_class(run, run_json, write):
    arguments = "select", write({"y": ["fraud", "ok"], "a": [0.9, 0.1]}), "--target", "y"
    assert "--positive" in run(*arguments, status=2).stderr
    assert run_json(*arguments, "--positive", "fraud")["estimate"] == pytest.approx(0.01)


@pytest.mark.parametrize(("baseline", "status"), [("old", 0), ("close", 1), ("new", 1)])
def test_the_release_gate(baseline, status, run_json, write):
    passes = {"old": 100, "close": 148, "new": 150}
    file = write({name: [1] * count + [0] * (200 - count) for name, count in passes.items()})
    found = run_json("select", file, "--scores", "--baseline", baseline, status=status)["baseline"]
    assert found["lead"] == pytest.approx((150 - passes[baseline]) / 200)
    assert found["surely_better"] == (status == 0)


def test_a_plan_has_a_report(run, write, tmp_path):
    page, pilot = tmp_path / "plan.html", write({"a": [1, 0, 1] * 20, "b": [1, 1, 1, 0] * 15})
    for arguments in ("--margin", 0.02, "--candidates", 100), (pilot, "--scores"):
        verdict = run("plan", *arguments, "--report", page).stdout.splitlines()[0]
        assert verdict in html.unescape(page.read_text("utf-8"))
