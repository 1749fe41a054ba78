"""finalist select"""

import math
from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Exit, Option

from finalist.cli import options
from finalist.cli.cluster import Scheduler, on_cluster
from finalist.cli.reporting import Report, check_report, write_report
from finalist.cli.results import read_results
from finalist.cli.running import NO_FINITE_RISK, NOT_SURELY_BETTER
from finalist.errors import InputError
from finalist.progress import working


def select(
    context: Context,
    files: options.Files,
    target: options.Target = None,
    losses: options.Losses = False,
    scores: options.Scores = False,
    loss: options.Loss = None,
    threshold: options.Threshold = None,
    positive: options.Positive = None,
    value_range: options.Range = None,
    model: options.Model = None,
    value: options.Value = None,
    missing: options.Missing = None,
    task: options.Task = None,
    metric: options.Metric = None,
    log_filter: options.Filter = None,
    runs: options.Runs = None,
    order_by: Annotated[
        str | None, Option(metavar="COL", help="In a long table, prefer the lowest mean of this.")
    ] = None,
    costs: Annotated[
        Path | None, Option(metavar="FILE", help="Prefer the cheapest, by a table of model, cost.")
    ] = None,
    tolerance: options.Tolerance = "0",
    confidence: options.Confidence = 0.95,
    guarantee: Annotated[
        Literal["finite-sample", "asymptotic"] | None,
        Option(help="Insist on this kind. By default, the strongest that holds."),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="NAME", help="Exit with 1 unless the pick is surely better than this one."),
    ] = None,
    weights: options.Weights = None,
    max_weight: options.MaxWeight = None,
    cluster: options.Cluster = None,
    average: options.Average = "rows",
    time: options.Time = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    categorical: options.Categorical = None,
    scheduler: Scheduler = None,
    seed: options.Seed = 0,
    json: options.Json = False,
    report: Report = None,
) -> None:
    """Pick one candidate from a table, and bound its risk.

    FILE has a row for each example and a column for each candidate, the most preferred first.
    A long table has a row for each candidate and example instead. Several files are one candidate
    each, and their rows are matched by id.

    \b
    finalist select results.csv --scores
    finalist select predictions.csv --target label --tolerance 0.005
    finalist select runs.csv --scores --model model --value score --order-by cost --tolerance 1se
    finalist select small.jsonl large.jsonl --scores --id task_id --value passed --missing worst
    finalist select harness_output/ --scores --task gsm8k --filter strict-match
    finalist select results.parquet --scores --baseline production --report release.html
    """
    if costs and order_by:
        raise InputError("Only one thing can set the order.", "Drop `costs=` or `order_by=`.")
    inputs = *files, costs
    check_report(report, inputs)

    from finalist.files.costs import read_costs
    from finalist.reports.as_json import as_json
    from finalist.reports.selection_text import selection_text
    from finalist.selection.select import select

    rule = options.tolerance_of(tolerance)
    with on_cluster(scheduler), working("Selecting"):
        with working("Reading"):
            table = read_results(files, context.params)
        selection = select(
            table.ordered_by(read_costs(costs)) if costs else table,
            tolerance=rule,
            confidence=confidence,
            guarantee=guarantee,
            baseline=baseline,
            random_state=seed,
        )
    if costs or order_by:
        order = f"ascending mean {order_by}" if order_by else "ascending cost"
    elif not only and not model and (len(files) > 1 or files[0].is_dir()):
        order = "that of the files"
    else:
        order = "that of " + (
            "--columns" if only else "the file's " + ("lines" if model else "columns")
        )
    write_report(selection, report, inputs, context, order=order)
    print(as_json(selection) if json else selection_text(selection, order))
    if not math.isfinite(selection.estimate):
        raise Exit(NO_FINITE_RISK)
    if selection.baseline and not selection.baseline.surely_better:
        raise Exit(NOT_SURELY_BETTER)
