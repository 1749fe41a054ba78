"""The errors and warnings that finalist raises."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Input that cannot be used.

    `remedy` says how to mend it. It spells a parameter as `name=`, which the commands
    turn into their option of that name.
    """

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}".strip()


class CellError(InputError):
    """One bad value. `row` counts from zero; `column` is None until a caller knows it."""

    def __init__(self, row: int, column: str | None, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.args = (row, column, problem, remedy)
        self.row = row
        self.column = column

    def __str__(self) -> str:
        place = "" if self.column is None else f"{self.column!r}, "
        return f"{place}row {self.row} (from 0): {super().__str__()}"

    def in_column(self, column: str) -> "CellError":
        """The same error, in `column` unless it already names one."""
        return CellError(self.row, self.column or column, self.problem, self.remedy)

    def at_row(self, row: int) -> "CellError":
        """The same error, for a caller who knows where the rows came from."""
        return CellError(row, self.column, self.problem, self.remedy)


@contextmanager
def among(rows: Any) -> Iterator[None]:
    """Inside the block only these rows are seen, so restate a CellError's row as one of them."""
    try:
        yield
    except CellError as error:
        raise error.at_row(int(rows[error.row])) from None


class PredictorError(ValueError, TypeError):
    """A candidate raised an exception, which is this one's `__cause__`.

    Its bases are what scikit-learn's users catch when an estimator refuses its input.
    """

    @classmethod
    def of(cls, name: str, error: Exception) -> "PredictorError":
        return cls(f"{name!r} failed: {type(error).__name__}: {error}")


class ConvergenceWarning(UserWarning):
    """A fit stopped short of its tolerance."""


class DataWarning(UserWarning):
    """The result stands, but something in the data deserves a look."""


def point_out(message: str) -> None:
    """Warn that something in the data deserves a look."""
    warn(DataWarning(message), stacklevel=3)


_collected: ContextVar[list[Warning] | None] = ContextVar("collected", default=None)


def warn(warning: Warning, stacklevel: int) -> None:
    """As `warnings.warn`, unless this thread is `collecting_warnings`."""
    if (collected := _collected.get()) is None:
        warnings.warn(warning, stacklevel=stacklevel + 1)
    else:
        collected.append(warning)


@contextmanager
def collecting_warnings() -> Iterator[list[Warning]]:
    """Keep finalist's warnings for the caller to raise. `catch_warnings` is not thread-safe."""
    collected: list[Warning] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def printable(text: str) -> str:
    """A user's text, with anything that a terminal would act on spelt out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def listing(names: Iterable[object], most: int = 6) -> str:
    """Quote the first few of `names` for a message, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    known = list(known)
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"There are: {listing(known, 10)}."
