"""--scheduler: send a command's jobs to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from finalist.errors import InputError

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Read a Parquet file, and run folds, on this Dask cluster."),
]

_PATIENCE = 10  # seconds


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask.", 'In a clone of finalist, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}.",
            "Give `scheduler=` the address that it printed, such as tcp://localhost:8786.",
        ) from error
    with client:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {address!r} has no workers.", "Start some.")
        with parallel_config(backend="dask", n_jobs=-1):
            yield
