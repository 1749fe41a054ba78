import io

import numpy as np
import polars as pl
import pytest

import finalist
from finalist.models.sparse import GroupL2, SparseRegressor


@pytest.fixture
def patients(write, random):
    dose, ward = random.normal(size=80), random.choice(["01", "2", "x"], 80)
    outcome = np.where(dose + (ward == "01") + random.normal(size=80) > 0, "=ill", "well")
    ids = [f"{number:03}" for number in range(80)]
    return write({"patient_id": ids, "dose": dose, "ward": ward, "outcome": outcome})


def test_bardet_end_to_end(run, data, tmp_path):
    file, groups, model = data / "bardet.csv", data / "bardet_groups.csv", tmp_path / "eye.model"
    text = run("fit", file, "--target", "y", "--groups", groups, "--save", model).stdout
    frame = pl.read_csv(file)
    named = dict(pl.read_csv(groups).group_by("group", maintain_order=True).all().iter_rows())
    same = SparseRegressor(GroupL2(named)).fit(frame.drop("y"), frame["y"])
    assert f"Kept {len(same.groups_)} of 20 groups" in text
    assert f"against {same.selection_.candidates[0].estimate:.4g} with no features" in text
    for group, coefs in same.groups_.items():
        assert f"{group}:" in text
        assert all(f"{coef:.5g}    {name}" in text for name, coef in coefs.items())
    predicted = pl.read_csv(io.StringIO(run("predict", model, file).stdout))["prediction"]
    assert predicted.to_numpy() == pytest.approx(same.predict(frame))
    assert np.array_equal(finalist.load(model).predict(frame), predicted)


def test_an_ungrouped_column_must_be_decided_on(run, run_json, data):
    arguments = (
        "fit",
        data / "birthwt.csv",
        "--target",
        "bwt",
        "--groups",
        data / "birthwt_groups.csv",
    )
    message = run(*arguments, status=2).stderr
    assert "in no group: 'low'" in message
    assert "--ungrouped" in message
    for choice, least, most in (("drop", 0.05, 0.25), ("keep", 0.55, 0.7)):
        result = run_json(*arguments, "--ungrouped", choice)
        assert least < 1 - result["estimate"] / result["without_features"] < most


def test_the_bound_is_of_the_model_saved(run, run_json, patients, tmp_path):
    arguments = "fit", patients, "--target", "outcome", "--categorical", "ward", "--holdout", 0.25
    result = run_json(*arguments, "--save", tmp_path / "m")
    model = finalist.load(tmp_path / "m")
    assert (result["guarantee"], result["rows"], result["training_rows"]) == (
        "finite-sample",
        20,
        60,
    )
    assert (result["bound"], result["groups"]) == (model.holdout_.bound, model.groups_)
    assert f"Brier loss on new data is at most {result['bound']:.4g}" in run(*arguments).stdout


def test_predictions_keep_ids_and_stay_text(run, run_json, patients, write, tmp_path):
    model, out = tmp_path / "m", tmp_path / "out.csv"
    run("fit", patients, "--target", "outcome", "--categorical", "ward", "--save", model)
    new = write({"WARD": ["01", "9"], "patient_id": ["007", "=1+1"], "dose": [9, -9]}, "new.csv")
    assert "never saw: '9'" in run("predict", model, new, "--out", out).stderr
    rows = [line.split(",")[:2] for line in out.read_text().splitlines()]
    assert rows == [["patient_id", "prediction"], ["007", "'=ill"], ["'=1+1", "well"]]
    assert run_json("predict", model, new)["prediction"] == ["=ill", "well"]
    lacking = write({"ward": ["2"]}, "lacking.csv")
    assert "model needs: 'dose'" in run("predict", model, lacking, status=2).stderr
    wordy = write({"ward": ["2"], "dose": ["high"]}, "wordy.csv")
    assert "line 2, column 'dose'" in run("predict", model, wordy, status=2).stderr
    assert "is an input" in run("predict", model, new, "--out", new, status=2).stderr
    assert (
        "Cannot write a .xlsx"
        in run("predict", model, new, "--out", tmp_path / "p.xlsx", status=2).stderr
    )
    assert "not a finalist model" in run("predict", new, new, status=2).stderr


def test_bad_input(run, patients, write, tmp_path):
    def message(*options):
        return run("fit", patients, "--target", "outcome", *options, status=2).stderr

    assert "column 'ward': 'x' is not a number" in message()
    assert "--categorical" in message()
    assert "is an input" in message("--save", patients)
    assert "folder that exists" in message("--save", tmp_path / "no" / "m")
    assert "--cv" in message("--ignore", "ward", "--cv", 1)
    assert "is not a number" in message("--ignore", "ward", "--family", "gaussian")
    typo = write({"group": ["g"], "feature": ["doze"]}, "groups.csv")
    assert "line 2, column 'feature'" in message("--groups", typo)
    assert "Did you mean 'dose'" in message("--groups", typo)
    leak = write({"group": ["g"], "feature": ["outcome"]}, "groups.csv")
    assert "The target, 'outcome', is in a group" in message("--groups", leak)


def test_copies_and_clusters(run, run_json, write, random):
    x = random.normal(size=60).repeat(2)
    arguments = "fit", write({"visit_id": np.arange(120) // 4, "x": x, "y": x**3}), "--target", "y"
    assert "Copies of a row were kept together, which leaves 60" in run(*arguments).stdout
    assert run_json(*arguments, "--duplicates", "independent")["units"] == 120
    assert run_json(*arguments, "--cluster", "visit_id")["units"] == 30
