"""Draw the picture in docs/reports.md, from the demo's data."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from make_demo_files import write_digit_predictions

import finalist

with TemporaryDirectory() as folder:
    write_digit_predictions(Path(folder))
    digits = pl.read_csv(Path(folder) / "digits_predictions.csv")

table = finalist.LossTable.from_predictions(digits["digit"], digits.drop("digit"), loss="zero-one")
ax = finalist.plot_candidates(finalist.select(table, tolerance=0.015), width=7)
ax.figure.savefig(sys.argv[1], dpi=110)
