import hashlib
import json
import re
import shlex

import polars as pl
import pytest

from finalist.files.writing import as_csv
from finalist.reports.figures import aligned
from tests.reports.reading import Read, linear_data


@pytest.fixture
def table(write):
    X, y = linear_data()
    return write({"the y": y, **X}, "my data.csv")


def test_the_command_on_the_page_makes_the_same_page(run, table, write, tmp_path):
    groups = write({"group": "gghh", "feature": "abcd"}, "groups.csv")
    given = "--groups", groups, "--ignore", "e", "--ignore", "f", "--non-negative", "--seed", 3
    first, second = tmp_path / "first.html", tmp_path / "second.html"
    done = run("fit", table, "--target", "the y", *given, "--report", first, "--json")
    assert json.loads(done.stdout)["target"] == "the y"
    assert f"Wrote the report to {first}" in done.stderr
    text = Read(first.read_text("utf-8")).text
    assert all(hashlib.sha256(each.read_bytes()).hexdigest() in text for each in (table, groups))
    assert "--cv5" in text  # defaults are on record too
    printed = run(*shlex.split(re.search("finalist (fit .*)", text)[1]), "--report", second).stdout
    assert second.read_bytes() == first.read_bytes()
    assert all(line in text for line in printed.split("\n\n")[0].splitlines())


def test_the_report_overwrites_no_input_and_no_model(run, table, tmp_path):
    def refusal(*options):
        return run("fit", table, "--target", "the y", *options, status=2).stderr

    before, model = table.read_bytes(), tmp_path / "m"
    (link := tmp_path / "link.html").symlink_to(table)
    assert "is an input" in refusal("--report", link)
    assert "overwrite the model" in refusal("--save", model, "--report", tmp_path / "." / "m")
    assert "folder that exists" in refusal("--save", model, "--report", tmp_path / "no" / "r.html")
    assert (table.read_bytes(), model.exists()) == (before, False)


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["=SUM(A1)", "模型"])])
def test_formulas_stay_text_in_csv(kind):
    frame = pl.DataFrame({"=A1": pl.Series(["=SUM(A1)", "模型"], dtype=kind)})
    assert as_csv(frame).splitlines() == ["'=A1", "'=SUM(A1)", "模型"]


def test_wide_characters_line_up_in_a_terminal():
    assert aligned([["模型", "name"], ["1.5", "a"]]) == ["模型  name", " 1.5  a"]
