"""What every command does round its work: notes and errors on standard error, and exit codes."""

import re
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import typer

from finalist.errors import ConvergenceWarning, DataWarning, InputError, printable
from finalist.progress import listening, showing_progress

Parameters = ParamSpec("Parameters")

NOT_SURELY_BETTER = 1
BAD_INPUT = 2
NO_FINITE_RISK = 3

_OPTION_OF = {"clusters": "cluster", "random_state": "seed"}


def command(function: Callable[Parameters, None]) -> Callable[Parameters, None]:
    @wraps(function)
    def run(*arguments: Parameters.args, **options: Parameters.kwargs) -> None:
        with warnings.catch_warnings(), listening(note):
            warnings.simplefilter("default", DataWarning)
            warnings.simplefilter("default", ConvergenceWarning)
            warnings.showwarning = _show_warning
            try:
                with showing_progress():
                    function(*arguments, **options)
                sys.stdout.flush()
                return
            except InputError as error:
                note(f"Error: {error.problem} {_with_options(error.remedy)}".strip())
            except OSError as error:
                if isinstance(error, BrokenPipeError):
                    raise
                note(f"Error: {error.filename or 'output'}: {error.strerror or error}.")
        raise typer.Exit(BAD_INPUT)

    return run


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(_with_options(str(message)))


def _with_options(text: str) -> str:
    """The library's `name=` becomes --name."""
    return re.sub(
        r"`(\w+)=`", lambda name: "--" + _OPTION_OF.get(name[1], name[1]).replace("_", "-"), text
    )
