"""The commands. Each imports the library only when it runs, so that --help answers at once."""

from typing import Annotated

import typer

from finalist import __version__
from finalist.cli.fit import fit
from finalist.cli.plan import plan
from finalist.cli.predict import predict
from finalist.cli.running import command
from finalist.cli.select import select

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(command(select))
app.command()(command(fit))
app.command()(command(predict))
app.command()(command(plan))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"finalist {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Pick one model from a list, and say how far the pick can be trusted.

    \b
    finalist select results.csv --scores
    finalist fit data.csv --target y --report fit.html
    finalist select --help
    """


def main() -> None:
    app(prog_name="finalist")
