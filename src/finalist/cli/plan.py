"""finalist plan"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from finalist.cli import options
from finalist.cli.reporting import Report, check_report, write_report
from finalist.cli.results import read_results
from finalist.errors import InputError


def plan(
    context: Context,
    files: Annotated[
        list[Path] | None, Argument(metavar="[PILOT]...", help="Results such as select reads.")
    ] = None,
    margin: Annotated[
        float | None, Option(metavar="X", help="The precision wanted: 0.02 is two points.")
    ] = None,
    candidates: Annotated[int | None, Option(metavar="N", help="The length of the list.")] = None,
    vc_dimension: Annotated[
        int | None, Option(metavar="D", help="Instead, the VC dimension of the class.")
    ] = None,
    risk: Annotated[
        float | None, Option(metavar="P", help="The best failure rate that you expect.")
    ] = None,
    confidence: options.Confidence = 0.95,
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
    weights: options.Weights = None,
    max_weight: options.MaxWeight = None,
    cluster: options.Cluster = None,
    average: options.Average = "rows",
    time: options.Time = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    categorical: options.Categorical = None,
    json: options.Json = False,
    report: Report = None,
) -> None:
    """Say how many rows a margin needs, or how many more would separate a pilot's top two.

    \b
    finalist plan --margin 0.02 --candidates 100 --risk 0.1
    finalist plan --margin 0.05 --vc-dimension 10
    finalist plan results.csv --scores
    """
    from finalist.reports.as_json import as_json
    from finalist.reports.plan_text import pilot_text, plan_text
    from finalist.selection import planning

    check_report(report, files or ())
    if files:
        if (candidates, vc_dimension, risk) != (None, None, None):
            raise InputError(
                "A pilot shows its own list.", "Drop `candidates=`, `vc_dimension=` and `risk=`."
            )
        table = read_results(files, context.params)
        pilot = planning.plan_from_pilot(table, margin=margin, confidence=confidence)
        write_report(pilot, report, files, context, margin_given=margin is not None)
        print(as_json(pilot) if json else pilot_text(pilot, margin is not None))
        return
    if margin is None:
        raise InputError("There is nothing to plan for.", "Give `margin=`, or a pilot file.")
    if any((value_range, cluster, weights, time, target, loss, model, missing, task, metric)):
        raise InputError("Options that describe a table need a pilot file.")
    result = planning.plan(
        margin, candidates=candidates, vc_dimension=vc_dimension, risk=risk, confidence=confidence
    )
    write_report(result, report, (), context)
    print(as_json(result) if json else plan_text(result))
