"""finalist fit"""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Context, Exit, Option

from finalist.atomic import check_destination
from finalist.cli import options
from finalist.cli.cluster import Scheduler, on_cluster
from finalist.cli.reporting import Report, check_report, write_report
from finalist.cli.running import NO_FINITE_RISK, note
from finalist.errors import InputError
from finalist.progress import working

_SUBSAMPLES = 20


def _setting(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=text)


def fit(
    context: Context,
    file: options.File,
    target: Annotated[
        list[str], Option(metavar="COL", help="The column to predict, or several of numbers.")
    ],
    family: Annotated[
        Literal["gaussian", "binomial", "multinomial", "poisson"] | None,
        Option(help="By default classes for text or for two values, else gaussian."),
    ] = None,
    offset: options.Offset = None,
    groups: Annotated[
        Path | None,
        _setting("A table of group, feature and maybe weight; or a .gmt file.", metavar="FILE"),
    ] = None,
    ungrouped: Annotated[
        Literal["keep", "drop"] | None, _setting("What to do with columns in no group.")
    ] = None,
    tree: Annotated[
        Path | None,
        _setting("A table of child and parent: a child enters only after it.", metavar="FILE"),
    ] = None,
    expand: Annotated[
        Literal["splines", "interactions"] | None,
        _setting("Fit a curve to each column; or add products, each after its factors."),
    ] = None,
    knots: Annotated[int | None, _setting("Of each spline: by default 5.", metavar="N")] = None,
    degree: Annotated[
        int | None,
        _setting("Of the splines (3), or the most factors in a product (2).", metavar="N"),
    ] = None,
    runs: Annotated[
        str | None,
        _setting("Keep neighbouring columns in runs this long, or boxes such as 2x2.", metavar="N"),
    ] = None,
    grid: Annotated[
        str | None,
        _setting("The grid that the columns fill, row after row, such as 8x8.", metavar="SHAPE"),
    ] = None,
    penalty: Annotated[
        Literal[
            "lasso", "group-lasso", "latent", "overlap", "tree", "mcp", "scad", "subset", "kernels"
        ]
        | None,
        _setting("By default the lasso; with groups, group-lasso, or latent if they overlap."),
    ] = None,
    unpenalised: Annotated[
        list[str] | None,
        _setting("Groups, or else columns, to have in every model.", metavar="NAMES"),
    ] = None,
    ridge: Annotated[float | None, _setting("Add a ridge term.", metavar="X")] = None,
    l1_ratio: Annotated[
        float | None, _setting("Thin out the groups too, by this share.", metavar="SHARE")
    ] = None,
    non_negative: Annotated[
        bool, _setting("Allow no negative coefficient.", "--non-negative")
    ] = False,
    orthonormalize: Annotated[
        bool, _setting("Penalise what a group adds to the fit.", "--orthonormalize")
    ] = False,
    gamma: Annotated[float | None, _setting("The reach of mcp or scad.", metavar="X")] = None,
    max_size: Annotated[int | None, _setting("The largest subset to try.", metavar="N")] = None,
    max_gap: Annotated[float, _setting("How closely to solve.", metavar="X")] = 1e-4,
    loss: Annotated[
        str | None,
        Option(metavar="NAME", help="What models are compared by: squared, brier or poisson."),
    ] = None,
    tolerance: options.Tolerance = "0",
    cv: Annotated[int, Option(metavar="N", help="The number of folds.")] = 5,
    holdout: Annotated[
        float | None,
        Option(metavar="SHARE", help="Keep this share out of training, to bound the model's risk."),
    ] = None,
    subsamples: Annotated[
        int | None,
        Option(metavar="N", help="Refit on so many halves of the rows: 20 if there are groups."),
    ] = None,
    confidence: options.Confidence = 0.95,
    weights: options.Weights = None,
    cluster: options.Cluster = None,
    time: options.Time = None,
    duplicates: Annotated[
        Literal["together", "independent"],
        Option(help="Keep copies of a row on one side of every split, or take them as new draws."),
    ] = "together",
    save: Annotated[Path | None, Option(metavar="MODEL", help="Write the model here.")] = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    categorical: options.Categorical = None,
    scheduler: Scheduler = None,
    seed: options.Seed = 0,
    json: options.Json = False,
    report: Report = None,
) -> None:
    """Fit a path of sparse linear models, and pick one from it.

    FILE has a row for each example and a column for each feature. A text column is one group.

    \b
    finalist fit data.csv --target y --groups groups.csv --holdout 0.2 --save my.model
    finalist fit data.csv --target y --tolerance 1se --report fit.html
    """
    inputs = file, groups, tree
    check_destination(save, *inputs)
    check_report(report, inputs)
    if save and report and save.resolve() == report.resolve():
        raise InputError(
            f"The report would overwrite the model, {save}.", "Give `report=` another name."
        )

    from finalist.files import saved
    from finalist.files.features import TrainingFile
    from finalist.files.layout import RowColumns
    from finalist.files.parquet import StreamedFile
    from finalist.files.penalty_choice import PenaltyChoice
    from finalist.files.reading import read_sheet
    from finalist.files.roles import ColumnChoice, find_all
    from finalist.files.structure_choice import Expanded, StructureChoice
    from finalist.models.sparse.expansions.fitting import fit_expanded
    from finalist.models.sparse.kernels.fitting import KernelSettings, fit_kernels
    from finalist.models.sparse.objective import Objective
    from finalist.models.sparse.penalties.penalty import Penalty
    from finalist.models.sparse.tuning import Tuning, fit_sparse
    from finalist.reports.as_json import as_json, fit_summary
    from finalist.reports.fit_report import FitReport
    from finalist.reports.fit_text import fit_text

    numbers = {"ridge": ridge, "l1_ratio": l1_ratio, "gamma": gamma, "max_size": max_size}
    flags = {"positive": non_negative or None, "orthonormalize": orthonormalize or None}
    settings = {name: value for name, value in (numbers | flags).items() if value is not None}
    wanted = PenaltyChoice(penalty, groups, ungrouped, tree, unpenalised or (), settings)
    structure = StructureChoice(expand, knots, degree, runs, grid)
    structure.check(wanted)
    if subsamples is None:
        subsamples = _SUBSAMPLES if groups else 0
    margin = options.tolerance_of(tolerance)
    tuning = Tuning(None, cv, margin, loss, holdout, confidence, seed, duplicates, subsamples)
    with working(f"Reading {file.name}"):
        streamed = StreamedFile.open(file, always=scheduler is not None)
        sheet = streamed.sample if streamed else read_sheet(file)
    training = TrainingFile(
        sheet,
        find_all(sheet, target) or [sheet.find("")],
        find_all(sheet, offset or ()),
        RowColumns(weights, None, cluster, "rows", time),
        ColumnChoice(id_column, ignore or (), only or (), categorical or ()),
        streamed,
    )
    fitted: saved.Fit
    with on_cluster(scheduler), working("Fitting"), sheet.locating(training.roles):
        X, norm = training.features(wanted, structure)
        sample, family_name = training.sample(X, family)
        if isinstance(norm, Penalty):
            fitted = fit_sparse(sample, Objective(norm, family_name, max_gap=max_gap), tuning)
        elif isinstance(norm, Expanded):
            objective = Objective(norm.penalty, family_name, max_gap=max_gap)
            fitted = fit_expanded(sample, norm.recipe, objective, tuning)
        else:
            fitted = fit_kernels(sample, family_name, KernelSettings(norm, max_gap=max_gap), tuning)
    result = FitReport.of(fitted, ", ".join(training.targets))
    if save:
        saved.save(fitted, save)
        rows = " It holds training rows, as the kernels' landmarks." * (penalty == "kernels")
        note(f"Saved the model to {save}.{rows}")
    write_report(result, report, inputs, context)
    print(as_json(fit_summary(result)) if json else fit_text(result))
    if result.fit.selection and not math.isfinite(result.fit.selection.estimate):
        raise Exit(NO_FINITE_RISK)
