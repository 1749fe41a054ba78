import hashlib
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from sklearn.linear_model import Ridge

import finalist
from finalist import InputError, LossTable
from finalist.models.sparse import (
    L0,
    L1,
    GroupL2,
    KernelRegressor,
    SparseClassifier,
    SparseRegressor,
    splines,
)
from finalist.reports.fit_report import FitReport
from finalist.reports.fit_text import fit_text
from finalist.reports.selection_text import selection_text, verdict
from finalist.selection.result import Comparison
from tests.reports.reading import NAMES, Read, contest, linear_data

X, Y = linear_data()
FIT_SECTIONS = "Cross-validation", "The coefficient path", "s kept", "The model", "To reproduce it"


def read(result, **settings):
    return Read(finalist.report(result, **settings).html())


def test_the_page_says_what_the_terminal_says():
    selection = contest(["small", "medium", "large"], tolerance=0.2)
    page, paragraphs = read(selection), selection_text(selection, "ascending cost").split("\n\n")
    for line in [*paragraphs[0].splitlines(), *paragraphs[1].splitlines(), *selection.assumptions]:
        assert line in page.text
    assert f"{100 * selection.candidates[0].interval[0]:.1f}%" in page.text
    assert f"finalist{finalist.__version__}" in page.text
    assert len(page.plots) == 4  # candidates and costs, each at two widths


def test_names_stay_text():
    page = read(contest(NAMES, tolerance=1.0))
    assert all(name in page.text for name in NAMES)
    assert set(NAMES) <= set(page.plots[0])
    assert "script" not in page.tags
    assert page.tags.count("img") == 2


def test_the_names_of_features_stay_text():
    names = ["$x^$", "_hidden", "<b>模型", "d"]
    page = read(SparseRegressor(L1()).fit(*linear_data(names)))
    assert all(set(names[:3]) <= set(plot) for plot in page.plots[2:])
    assert "b" not in page.tags[page.tags.index("section") :]


def test_a_long_list_is_all_in_the_table_and_its_pick_in_the_plot():
    names = [f"model {number}." for number in range(300)]
    selection = contest(names, costs=False, tolerance=0.2)
    page = read(selection)
    assert all(name in page.text for name in names)
    assert selection.pick in page.plots[0]
    assert len(set(names) & set(page.plots[0])) == 16


@pytest.mark.parametrize(
    "losses",
    [
        {"alone": [0.5, 1.5] * 20},
        {"a": [np.inf] * 40, "b": [np.inf] * 40},
        {"a": [np.inf, 1] * 20, "b": [2, 1] * 20},
        {"a": [0.0] * 40, "b": [0.0] * 40},
        {"a": [1e305, 1e304] * 20, "b": [1e-300, 2e-300] * 20},
        {"a": [3.0], "b": [2.0]},
    ],
)
@pytest.mark.parametrize("tolerance", [0.5, "1se"])
def test_odd_losses(losses, tolerance):
    table = LossTable(losses).ordered_by({name: cost for cost, name in enumerate(losses)})
    selection = finalist.select(table, tolerance=tolerance)
    page = read(selection)
    assert verdict(selection)[0] in page.text
    assert set(losses) <= set(page.plots[0])


@pytest.mark.parametrize(
    "model",
    [
        SparseRegressor(L1(), holdout=0.3),
        SparseRegressor(GroupL2({"one": ["a", "b"]}, ungrouped="keep"), subsamples=3),
        SparseRegressor(L0()),
        SparseRegressor(splines(list(X))),
        KernelRegressor(landmarks=20),
    ],
)
def test_a_fit_and_its_loaded_copy_have_one_page(model, tmp_path):
    finalist.save(model.fit(X, Y), tmp_path / "m")
    page, loaded = read(model), read(finalist.load(tmp_path / "m"))
    assert all(title in page.text for title in FIT_SECTIONS)
    for line in fit_text(FitReport.of(model.fit_)).split("\n\n")[0].splitlines():
        assert line in page.text
    assert len(page.plots) == 6
    assert loaded.plots == page.plots
    assert loaded.text.split("To reproduce it")[0] == page.text.split("To reproduce it")[0]


def test_fits_with_less_to_show():
    old = read(finalist.load(Path(__file__).parents[1] / "files" / "sparse_version_1.model"))
    assert "On 18 rows held out" in old.text
    assert len(old.plots) == 2
    fixed = read(SparseClassifier(L1(), alpha=0.05, holdout=0.3).fit(X, Y > 0))
    assert "at alpha 0.05" in fixed.text
    assert fixed.plots == []
    empty = read(SparseRegressor(L1(), tolerance=1e9).fit(X, Y))
    assert "Kept 0 of 6 features" in empty.text
    assert "features kept" not in empty.text


def test_a_search_gives_the_bound_of_its_holdout():
    search = finalist.Search(Ridge(), {"alpha": [100, 1]}, holdout=0.5, range=(0, 400))
    page = read(search.fit(np.column_stack([*X.values()]), Y))
    assert "On 40 rows held out" in page.text
    assert "on new data is at most" in page.text
    assert "Nothing is promised" not in page.text


def test_a_race_says_how_it_ended():
    runners = {"bad": lambda rows: [1] * len(rows), "good": lambda rows: [0] * len(rows)}
    race = finalist.race(runners, range(500))
    assert f"after {race.evaluations} evaluations, when the pick was settled" in read(race).text


@pytest.mark.parametrize(
    ("name", "lead", "least", "said"),
    [
        ("old", 0.1, 0.04, "surely better than the baseline, old (50.0%).\nIt is 10.0 points"),
        ("old", 0.1, 0.04, "with 95% confidence, it is at least 4.0 points better on new data."),
        ("old", 0.1, 0.0002, "at least 0.02 points better"),
        ("old", 0.01, -0.03, "not shown to be better than the baseline"),
        ("old", -0.01, -0.03, "1.0 points worse on these rows; with 95% confidence, it is at most"),
        ("old", 0.0, 0.0, "They tie on these rows; with 95% confidence, it is no worse"),
        ("old", 0.1, None, "nothing is promised about the difference on new data"),
        ("new", 0.0, 0.0, "It is the baseline itself"),
    ],
)
def test_the_baseline_comes_right_after_the_pick(name, lead, least, said):
    baseline = Comparison(name, 0.5, lead, least, surely_better=bool(least and least > 0))
    selection = replace(contest(["old", "new"], costs=False), baseline=baseline)
    assert said in "\n".join(selection_text(selection, "").splitlines()[1:3])


def test_the_page_marks_the_baseline():
    selection = replace(contest(["old", "new"]), baseline=Comparison("old", 0.5, 0.3, 0.2, True))
    page = read(selection)
    assert "at least 20.0 points better" in page.text
    assert "baseline" in page.plots[0]


def test_notebooks_get_the_page_without_a_document_round_it(random):
    table = LossTable({"a": random.random(100), "b": random.random(100) + 1})
    for result, said in [
        (finalist.select(table), "Pick a"),
        (finalist.report(finalist.select(table)), "To reproduce it"),
        (finalist.confidence_set(table), "1 of the 2 could be the true best: a."),
        (finalist.plan(0.05, candidates=3), "For 3 candidates"),
        (finalist.plan_from_pilot(table), "already separate"),
    ]:
        shown = Read(result._repr_html_())
        assert said in shown.text
        assert not {"html", "body"} & set(shown.tags)


def test_each_input_is_hashed(tmp_path, write):
    (tmp_path / "logs").mkdir()
    files = write("1", "logs/b.jsonl"), write("2", "logs/a.jsonl"), write("3")
    write("4", "logs/.hidden")
    inputs, selection = [tmp_path / "logs", files[2]], contest(["a", "b"], costs=False)
    finalist.report(selection, path := tmp_path / "logs" / "out.html", inputs=inputs)
    first = path.read_text("utf-8")
    for file in files:
        assert f"{file}{hashlib.sha256(file.read_bytes()).hexdigest()}" in Read(first).text
    assert ".hidden" not in first
    finalist.report(selection, path, inputs=inputs)
    assert path.read_text("utf-8") == first
    with pytest.raises(InputError, match="is an input"):
        finalist.report(selection, files[0], inputs=tmp_path / "logs")


def test_the_page_depends_on_nothing_but_the_result(tmp_path):
    script = (
        "import sys, finalist.reports.as_json, finalist; from tests.reports.reading import *;"
        "finalist.report(contest(NAMES), sys.argv[1], options={'loss': lambda: 0})"
    )
    root, seeded = Path(__file__).parents[2], os.environ | {"PYTHONHASHSEED": "1"}
    subprocess.run([sys.executable, "-c", script, tmp_path / "a"], cwd=root, env=seeded, check=True)
    with matplotlib.rc_context({"axes.facecolor": "red", "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        finalist.report(contest(NAMES), tmp_path / "b", options={"loss": eval("lambda: 0")})
        assert matplotlib.rcParams.copy() == before
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_what_has_no_page(tmp_path):
    with pytest.raises(InputError, match="Call its fit method"):
        finalist.report(SparseRegressor(L1()), tmp_path / "out.html")
    with pytest.raises(InputError, match="takes a Selection"):
        finalist.report({"a": 1}, tmp_path / "out.html")
    assert not list(tmp_path.iterdir())
