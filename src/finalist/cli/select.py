"""finalist select"""

import math
from typing import Annotated, Literal

from typer import Exit, Option

from finalist.cli import options
from finalist.cli.running import NO_FINITE_RISK
from finalist.errors import InputError


def select(
    file: options.File,
    target: Annotated[
        str | None, Option(metavar="COL", help="The true outcome; other columns are predictions.")
    ] = None,
    losses: Annotated[bool, Option("--losses", help="Columns are losses: lower wins.")] = False,
    scores: Annotated[bool, Option("--scores", help="Columns are scores: higher wins.")] = False,
    loss: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="zero-one, brier, log, hinge, squared, absolute, pinball (or pinball:0.9), or "
            "poisson. Labels get zero-one and probabilities get brier unless told.",
        ),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="Predict the later of two classes from X up.")
    ] = None,
    value_range: Annotated[
        tuple[float, float] | None,
        Option("--range", metavar="LOW HIGH", help="What any row's loss or score could be."),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="X", help="Pick the first candidate within X of the best.")
    ] = 0.0,
    confidence: options.Confidence = 0.95,
    guarantee: Annotated[
        Literal["finite-sample", "asymptotic"] | None,
        Option(help="Insist on this kind. By default, the strongest that holds."),
    ] = None,
    weights: options.Weights = None,
    max_weight: Annotated[
        float | None, Option(metavar="W", help="The largest weight that any row could have.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="COL", help="Rows that share this may depend on each other.")
    ] = None,
    average: Annotated[
        Literal["rows", "clusters"], Option(help="Give equal weight to each of these.")
    ] = "rows",
    time: Annotated[
        str | None, Option(metavar="COL", help="Numbers or ISO dates, if rows form a series.")
    ] = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    categorical: options.Categorical = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Pick one candidate from a table, and bound its risk.

    FILE has a row for each example and a column for each candidate, the most preferred first.

    \b
    finalist select results.csv --scores
    finalist select predictions.csv --target label --tolerance 0.005
    """
    if (target is not None) + losses + scores != 1:
        raise InputError(
            "Say what the columns hold.", "Give one of `target=`, `losses=` or `scores=`."
        )
    if target is None and (loss is not None or threshold is not None):
        raise InputError("A loss or a threshold applies to predictions.", "Give `target=`.")

    from finalist.files.candidates import RowColumns, Values, read_table
    from finalist.files.roles import ColumnChoice
    from finalist.report.as_json import as_json
    from finalist.report.selection_text import selection_text
    from finalist.selection.select import select

    table = read_table(
        file,
        Values(target, scores, loss, threshold, value_range),
        RowColumns(weights, max_weight, cluster, average, time),
        ColumnChoice(id_column, ignore or (), only or (), categorical or ()),
    )
    selection = select(
        table, tolerance=tolerance, confidence=confidence, guarantee=guarantee, random_state=seed
    )
    order = "that of --columns" if only else "that of the file's columns"
    print(as_json(selection) if json else selection_text(selection, order))
    if not math.isfinite(selection.estimate):
        raise Exit(NO_FINITE_RISK)
