"""Files as people save them give the clean file's table, or a message that names the cause."""

import polars as pl
import pytest

from finalist import DataWarning, InputError
from finalist.files.reading import read_sheet

CLEAN = "café,score,passed\nnorth,0.5,1\nsouth,-1.25,0\nwest,0.071,1\n"
TABLE = {"café": ["north", "south", "west"], "score": [0.5, -1.25, 0.071], "passed": [1, 0, 1]}


def table_in(path):
    sheet = read_sheet(path)
    with sheet.locating():
        return {name: sheet.values(name, "").tolist() for name in sheet.columns}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",False\n"),
        CLEAN.replace("0.5", "50%").replace("0.071", "7.1 %").replace("-", "−"),
        CLEAN.replace("north", '"north"').rstrip(),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_forms_of_one_table(content, write):
    assert table_in(write(content)) == TABLE


def test_parquet(tmp_path):
    pl.DataFrame(TABLE).write_parquet(tmp_path / "t.parquet")
    assert table_in(tmp_path / "t.parquet") == TABLE


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Results,,\n\n" + CLEAN, "header is taken to be line 3"),
        (CLEAN + "Total,-0.679,2\n", "summary from line 5"),
        (CLEAN + "Mean,-0.23,0.67\nSD,0.91,0.58\n", "summary from line 5"),
        (CLEAN + "All,-0.679,2\n", "summary from line 5"),
    ],
)
def test_what_is_skipped_is_said(content, note, write):
    with pytest.warns(DataWarning, match=note):
        assert table_in(write(content)) == TABLE


def test_a_summary_with_no_label(write):
    with pytest.warns(DataWarning, match="summary from line 8"):
        assert len(table_in(write("a,b\n" + "1,0\n1,1\n" * 3 + "6,3\n"))["a"]) == 6


@pytest.mark.parametrize(
    "content",
    [
        "state,x\nND,1.5\nNE,2.5\nSD,7\n",
        "task,a,b\nsort,1,0\nzip,0,1\nmean,1,0\n",
        "a,b\n" + "1,1\n1,3\n3,1\n3,3\n" * 2 + "2,2\n",
    ],
)
def test_examples_that_look_like_summaries_stay(content, write):
    assert read_sheet(write(content)).rows == content.count("\n") - 1


def test_a_level_called_average_is_no_summary(write):
    assert table_in(write("grade,x\naverage,1\ngood,2\naverage,3\n"))["x"] == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n\n3,oops\n5,6\n", "line 4, column 'b': 'oops' is not a number"),
        ('a,b\n"two\nlines",2\nx,\n', "line 4, column 'b': The cell is empty"),
        ("a;b\n1;1,234\n2;5,678\n", "line 2, column 'b': '1,234' is not a plain number"),
        ("a,b\n1,$5\n2,$7\n", r"'\$5' is not a plain number"),
        ("a,b\n1,2\n3,4,5\n", "Line 3 has 3 cells, but the header has 2"),
        ('a,b\n1,2\n"3,4\n5,6\n', "quotation mark on line 3"),
        ("a,b,a\n1,2,3\n", "more than once: 'a'"),
        ("a,b\n", "no rows"),
        ("1,0,1\n0,0,1\n", "Add a header"),
        ("a,b\n1,\n2,\n3,5\n", "empty, as are 1 more"),
        ("\n \n", "empty"),
        (b"\x03\x04\x00\x00\xff\xfe\x81" * 9, "not text in UTF-8"),
        (b"PAR1" + b"\0" * 40, "cut off or damaged"),
    ],
)
def test_messages(content, message, write):
    with pytest.raises(InputError, match=message):
        table_in(write(content))
