"""Independent jobs: in turn, on threads, or wherever joblib has been told to send them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import TypeVar

from finalist.errors import collecting_warnings, warn
from finalist.progress import tracked

Result = TypeVar("Result")


def results_of(
    jobs: Sequence[Callable[[], Result]], caption: str, threads: int | None = None
) -> Iterator[Result]:
    """In order. Under `joblib.parallel_config(backend="dask")` they run on the cluster.

    A job carries its own data. joblib would scatter large arguments, and Dask cannot remake
    scattered data when a worker is lost.
    """
    if len(jobs) == 1:
        yield jobs[0]()
        return
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    run = Parallel(threads, prefer="threads", return_as="generator", batch_size=1)
    # The threads of BLAS would spin while ours wait for a core.
    with threadpool_limits(1) if run.n_jobs != 1 else nullcontext():
        outcomes = run(delayed(_with_warnings)(job) for job in jobs)
        for result, raised in tracked(outcomes, caption, len(jobs)):
            for warning in raised:
                warn(warning, stacklevel=2)
            yield result


def _with_warnings(job: Callable[[], Result]) -> tuple[Result, list[Warning]]:
    """On another machine, nobody would see them."""
    with collecting_warnings() as raised:
        return job(), raised
