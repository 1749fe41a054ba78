"""Commands on large Parquet files, against the time that Polars takes to scan and sum each.

finalist's time is that of a whole process; Polars's leaves out its start-up. It needs 8 GB of disk.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.timing import print_table

COLUMNS, CHUNK = 100, 200_000
CASES = [
    ("float32", 1, ["select --losses --range 0 1"]),
    ("float32", 10, ["select --losses --range 0 1", "select --losses", "fit --target m0"]),
    ("float64", 10, ["select --losses --range 0 1"]),
    ("int8", 10, ["select --scores", "select --target m0"]),
    ("int8", 100, ["select --scores"]),
    ("bool", 10, ["select --scores"]),
]


def write(path, dtype, millions):
    """All candidates tie, which leaves no shortcut. Polars chooses the layout."""
    import numpy as np
    import polars as pl

    values = np.random.default_rng(47).random((COLUMNS, CHUNK))
    values = (values if dtype.startswith("float") else values < 0.8).astype(dtype)
    chunk = pl.DataFrame({f"m{column}": each for column, each in enumerate(values)}).lazy()
    # Each copy is turned against its first column, so that no row repeats.
    copies = (
        chunk.with_columns(m0=np.roll(values[0], copy)) for copy in range(millions * 10**6 // CHUNK)
    )
    pl.concat(copies, parallel=False).sink_parquet(path)


def scan(path):
    import polars as pl

    start = time.perf_counter()
    pl.scan_parquet(path).sum().collect()
    return time.perf_counter() - start


def apart(function, *arguments):
    """A child inherits its parent's peak memory, so the parent must stay small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run(path, command):
    name, *options = command.split()
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "finalist", name, path, *options]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def rows(path):
    for dtype, millions, commands in CASES:
        apart(write, path, dtype, millions)
        for command in commands:
            peer = min(apart(scan, path) for _ in range(2))
            seconds, peak = run(path, command)
            figures = f"{peer:.2f}", f"{seconds:.1f}", f"{seconds / peer:.1f}", f"{peak:,.0f}"
            yield f"{millions} million, {dtype}", f"`{command}`", *figures


def main():
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":  # both sides get every core
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        header = "rows × 100", "command", "Polars, s", "finalist, s", "ratio", "peak MB"
        print_table(header, rows(Path(folder) / "table.parquet"))
