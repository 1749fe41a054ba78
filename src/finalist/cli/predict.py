"""finalist predict"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finalist.atomic import check_destination
from finalist.cli import options
from finalist.cli.running import note
from finalist.errors import InputError, printable
from finalist.progress import working


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from finalist fit --save.")],
    file: options.File,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .csv, .tsv or .parquet file.")
    ] = None,
    offset: options.Offset = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    json: options.Json = False,
) -> None:
    """Apply a saved model to each row of a table.

    Columns are matched by name. Ids are copied to the output, which is CSV.

    \b
    finalist predict my.model new.csv --out predictions.csv
    """
    if out and json:
        raise InputError("JSON is printed, not written to a file.", "Drop `out=` or `json=`.")
    check_destination(out, model, file)

    from finalist.files.predictions import predictions_for
    from finalist.files.reading import read_sheet
    from finalist.files.roles import ColumnChoice
    from finalist.files.saved import load_fit
    from finalist.files.writing import as_csv, write_table
    from finalist.reports.as_json import as_json

    choice = ColumnChoice(id_column, ignore or (), only or ())
    with working(f"Reading {file.name}"):
        fitted, sheet = load_fit(model), read_sheet(file)
    with working("Predicting"):
        table = predictions_for(fitted, sheet, choice, offset or ())
    if out:
        write_table(table, out)
        note(f"Wrote {table.height:,} predictions to {out}.")
    elif json:
        print(as_json(table.to_dict(as_series=False)))
    elif sys.stdout.isatty():
        print("\n".join(map(printable, as_csv(table).splitlines())))
    else:
        sys.stdout.write(as_csv(table))
