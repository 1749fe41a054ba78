"""Every format gives the table that was saved in it, and what is too large is refused."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import zipfile
from datetime import date

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from finalist import DataWarning, InputError
from finalist.files import limits
from finalist.files.reading import read_sheet

TABLE = {"name": ["é", "b", "c"], "score": [1 / 3, -1.25e-12, 7e20], "passed": [True, False, True]}
ROWS = [list(TABLE), *map(list, zip(*TABLE.values(), strict=True))]


def table_in(path):
    sheet = read_sheet(path)
    with sheet.locating():
        return {name: sheet.values(name, "").tolist() for name in sheet.columns}


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return buffer.getvalue()


def archive(**entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return buffer.getvalue()


RECORDS = pl.DataFrame(TABLE).to_dicts()
FIELDS = [("name", "U1"), ("score", ">f8"), ("passed", "?")]
FORMATS = {
    "csv": saved(pl.DataFrame(TABLE).write_csv),
    "parquet": saved(pl.DataFrame(TABLE).write_parquet),
    "lines": "".join(json.dumps(each) + "\r\n" for each in RECORDS).encode(),
    "array": json.dumps(RECORDS, indent=1).encode(),
    "xlsx": workbook(Results=ROWS, Empty=[]),
    "offset xlsx": workbook((3, 2), Results=ROWS),
    "npy": saved(lambda file: np.save(file, np.array(list(map(tuple, ROWS[1:])), FIELDS))),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_whatever_its_name(form, pack, write):
    table = table_in(write(pack(FORMATS[form]), "table.dat"))
    assert table == {**TABLE, "score": pytest.approx(TABLE["score"], rel=1e-15, abs=0)}


@pytest.mark.parametrize("header", ["PAR1,b", "x^2,b", "[a],b", "PK,b"])
def test_a_header_that_starts_like_another_format(header, write):
    assert list(table_in(write(header + "\n1,2\n"))) == header.split(",")


def test_a_plain_array(write):
    file = write(saved(lambda file: np.save(file, np.array([[1, 2], [3, 5]], np.float16))))
    assert table_in(file) == {"column_1": [1, 3], "column_2": [2, 5]}
    assert table_in(write(saved(lambda file: np.save(file, [4, 6])))) == {"column_1": [4, 6]}


def test_a_messy_workbook(write):
    rows = [["Results"], [], [None, " a ", "b"], [0, "85%", True], [], [1, 0.5, " false "]]
    with pytest.warns(DataWarning) as notes:
        table = table_in(write(workbook(Sheet=[*rows, ["Total", 1.35, 1]])))
    assert table == {"Unnamed: 0": [0, 1], "a": [0.85, 0.5], "b": [True, False]}
    assert "header is taken to be row 3" in str(notes[0].message)
    assert "summary from row 7" in str(notes[1].message)


def test_a_workbook_s_dates_are_iso_text(write):
    assert table_in(write(workbook(S=[["day"], [date(2024, 2, 1)]])))["day"][0][:10] == "2024-02-01"


def test_several_sheets(write):
    file = write(workbook(Old=[["a"], [1]], New=[["a"], [2]]), "book.xlsx")
    with pytest.raises(InputError, match=r"'Old', 'New'.*book.xlsx#Old"):
        read_sheet(file)
    assert table_in(f"{file}#new") == {"a": [2]}
    with pytest.warns(DataWarning, match="read the sheet 'Data'; 'About'"):
        assert table_in(write(workbook(About=[["Made"], ["today"]], Data=[["a"], [3]]))) == {
            "a": [3]
        }


def test_json_keeps_long_ids_and_bears_with_nested_values(write):
    lines = [
        '{"id": 12345678901234567890123, "doc": {"a": [1]}, "x": NaN, "said": "\\ud83d"}',
        '{"x": "2", "doc": {"a": "text"}, "id": 12345678901234567890124}',
    ]
    sheet = read_sheet(write("\n".join(lines)))
    assert sheet.text("id").tolist() == ["12345678901234567890123", "12345678901234567890124"]
    assert sheet.missing("x").tolist() == [True, False]
    assert sheet.missing("said").tolist() == [False, True]


def test_a_total_row_in_any_format_and_above_gaps(write):
    frame = pl.DataFrame({"a": [1, None, 3, 2], "task": ["x", "y", "z", "Mean"]})
    for save in (frame.write_parquet, frame.write_ndjson, frame.write_csv):
        with pytest.warns(DataWarning, match="left out the summary"):
            assert read_sheet(write(saved(save))).rows == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "old .xls"),
        (archive(**{"results.csv": "a\n1\n"}), "zip archive, which holds 'results.csv'"),
        (archive(**{"content.xml": ""}), ".ods"),
        (archive(**{"xl/workbook.xml": "<"}), "cut off or damaged"),
        (FORMATS["xlsx"][:900], "cut off or damaged"),
        (FORMATS["parquet"][:200], "cut off or damaged"),
        (FORMATS["npy"][:-4], "damaged"),
        (gzip.compress(FORMATS["csv"])[:-9], "gzip file is cut off"),
        (bz2.compress(FORMATS["csv"]), "bzip2"),
        (lzma.compress(FORMATS["csv"]), "xz"),
        (pickle.dumps(TABLE), "pickle"),
        (saved(lambda file: np.save(file, np.array([{}]))), "Python objects"),
        (saved(lambda file: np.save(file, np.ones((2, 2, 2)))), r"shape is \(2, 2, 2\)"),
        (saved(lambda file: np.save(file, np.ones(2, complex))), "complex128"),
        (workbook(S=[]), "empty"),
        (workbook((2, 1), S=[["a", "b"], [1, 2], [], [3, "x"]]), "row 6, column 'b': 'x' is not"),
        ('{"a": 1}\n\n{"a": 2,}\n', "Line 3, character . is not valid JSON"),
        ('{"a": 1}\n[2]\n', "Line 2 is not a JSON object"),
        ('{"a": 1}\n\n{"a": "x"}\n', "line 3, column 'a': 'x' is not a number"),
        ("<!DOCTYPE html><html>", "web page"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_cause_is_named(content, message, write):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        table_in(write(content))


@pytest.mark.parametrize("form", ["csv", "parquet", "lines", "npy"])
@pytest.mark.parametrize(("limit", "most"), [("MOST_COLUMNS", 2), ("MOST_CELLS", 5)])
def test_limits_on_shape(form, limit, most, write, monkeypatch):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError, match=f"the limit .*is {most}"):
        read_sheet(write(FORMATS[form]))


LONG_TEXT = ["long " * 4000] * 100


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress("\n".join(LONG_TEXT).encode()),
        saved(pl.DataFrame({"a": LONG_TEXT}).write_parquet),
        workbook(S=[[each] for each in LONG_TEXT]),
        workbook(S=[[f"{number} {each}"] for number, each in enumerate(LONG_TEXT)]),
    ],
    ids=["gzip", "parquet", "one shared string", "xlsx"],
)
def test_small_files_that_unpack_past_the_limit(content, write, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10**6)
    assert len(content) < 10**5
    with pytest.raises(InputError, match=r"Unpacked, it is over the limit.*Parquet.*streamed"):
        read_sheet(write(content))


def test_a_stray_cell_in_the_far_corner_of_a_workbook(write):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match=f"{2**34:,} cells"):
        read_sheet(write(buffer.getvalue()))
