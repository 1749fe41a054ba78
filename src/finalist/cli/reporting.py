"""The option --report, and what a command does about it."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from finalist.atomic import check_destination
from finalist.cli.running import files_read, note
from finalist.progress import tracked, working

if TYPE_CHECKING:
    from finalist.reports.provenance import Input

Report = Annotated[
    Path | None,
    Option("--report", metavar="FILE.html", help="Also write a page with plots, to send on."),
]

_UNRECORDED = ("--report", "--json", "--scheduler")  # none of them changes the result


def check_report(destination: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse a bad destination before the work is done."""
    if destination is not None:
        check_destination(destination, *files_read(inputs))


def write_report(
    result: Any,
    destination: Path | None,
    inputs: Iterable[Path | None],
    context: Context,
    **wording: Any,
) -> None:
    """Do nothing without a destination. `wording` is passed to the result's page."""
    if destination is None:
        return
    with working("Writing the report"):
        from finalist.reports.pages import page_of
        from finalist.reports.provenance import provenance
        from finalist.reports.report import Report

        files = files_read(inputs)
        check_destination(destination, *files)
        hashed = list(map(_hashed, tracked(files, "Hashing the inputs")))
        origin = provenance(hashed, *_options_and_command(context))
        Report.of(page_of(result, **wording), origin).write(destination)
    note(f"Wrote the report to {destination}.")


def _hashed(file: Path) -> "Input":
    from finalist.files.reading import STANDARD_INPUT, content_of
    from finalist.reports.provenance import Input

    return Input.of(file, content_of(file) if str(file) == STANDARD_INPUT else None)


def _options_and_command(context: Context) -> tuple[dict[str, str], str]:
    """Every option in force, defaults included; and a line with those that were given."""
    options, words = {}, ["finalist", context.info_name or ""]
    for parameter in context.command.params:
        name, flag = parameter.name or "", parameter.opts[0]
        value = context.params.get(name)
        if value is None or value is False or value in ((), []) or flag in _UNRECORDED:
            continue
        values = [str(each) for each in (value if isinstance(value, list | tuple) else [value])]
        if parameter.param_type_name == "argument":
            words += values
            continue
        options[flag] = "yes" if value is True else " ".join(values)
        source = context.get_parameter_source(name)
        if source is None or source.name == "DEFAULT":
            continue
        if parameter.multiple:
            words += [word for each in values for word in (flag, each)]
        else:
            words += [flag] if value is True else [flag, *values]
    return options, shlex.join(words)
