"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV or Parquet file with a header.")]
Id = Annotated[str | None, Option("--id", metavar="COL", help="The column that names each row.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLS", help="Columns to leave out, with commas between.")
]
Only = Annotated[
    list[str] | None,
    Option("--columns", metavar="COLS", help="Use only these columns, in this order."),
]
Categorical = Annotated[
    list[str] | None,
    Option(metavar="COLS", help="Columns to read as text although they hold numbers."),
]
Weights = Annotated[str | None, Option(metavar="COL", help="A weight for each row.")]
Confidence = Annotated[float, Option(metavar="P", help="The confidence of each statement.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="Seeds the splits and resamples.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
