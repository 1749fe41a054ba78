"""The commands, each in a fresh process, from start to exit."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.problems import DATA, make_problem
from benchmarks.timing import interleaved, print_table

BARDET = "fit bardet.csv --target y --groups bardet_groups.csv --save eye.model"
COMMANDS = [
    "--help",
    "select swebench_verified.csv --scores --id example_id",
    "select cifar10_predictions.csv --target label --tolerance 0.005",
    "select 10000x1000.csv --scores",
    BARDET,
    "predict eye.model bardet.csv",
    "fit p53.parquet --target y",
    "fit p53.parquet --target y --groups p53_groups.csv",
    "fit 500x20000.parquet --target y",
]


def prepare(folder):
    for file in DATA.iterdir():
        (folder / file.name).symlink_to(file)
    passes = np.random.default_rng(0).random((10_000, 1000)) < 0.9
    pl.DataFrame(passes.astype(np.int8)).write_csv(folder / "10000x1000.csv")
    problem = make_problem(500, 20_000, 1, "AR", seed=11)
    pl.DataFrame(problem.X).with_columns(y=problem.y).write_parquet(folder / "500x20000.parquet")


def run(folder, command):
    subprocess.run(
        [sys.executable, "-m", "finalist", *command.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")},
        capture_output=True,
        check=True,
    )


def timings(folder):
    yield (
        "the first `fit`, which compiles",
        f"{interleaved([partial(run, folder, BARDET)], 1)[0]:.1f}",
    )
    for command in COMMANDS:
        yield f"`finalist {command}`", f"{interleaved([partial(run, folder, command)])[0]:.2f}"


def main():
    with tempfile.TemporaryDirectory() as name:
        prepare(Path(name))
        print_table(["command", "seconds"], timings(Path(name)))
