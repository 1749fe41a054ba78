"""finalist fit"""

import math
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from finalist.cli import options
from finalist.cli.running import NO_FINITE_RISK, check_destination, note
from finalist.errors import InputError


def fit(
    file: options.File,
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="A table with the columns group and feature.")
    ] = None,
    ungrouped: Annotated[
        Literal["keep", "drop"] | None, Option(help="What to do with columns in no group.")
    ] = None,
    penalty: Annotated[
        Literal["lasso", "group-lasso"] | None,
        Option(help="By default the group lasso if there are groups, else the lasso."),
    ] = None,
    family: Annotated[
        Literal["gaussian", "binomial"] | None,
        Option(help="By default binomial for a target with two values, else gaussian."),
    ] = None,
    loss: Annotated[
        str | None,
        Option(metavar="NAME", help="What models are compared by: squared or brier unless told."),
    ] = None,
    tolerance: options.Tolerance = "0",
    cv: Annotated[int, Option(metavar="N", help="The number of folds.")] = 5,
    holdout: Annotated[
        float | None,
        Option(metavar="SHARE", help="Keep this share out of training, to bound the model's risk."),
    ] = None,
    confidence: options.Confidence = 0.95,
    weights: options.Weights = None,
    cluster: options.Cluster = None,
    duplicates: Annotated[
        Literal["together", "independent"],
        Option(help="Keep copies of a row on one side of every split, or take them as new draws."),
    ] = "together",
    save: Annotated[Path | None, Option(metavar="MODEL", help="Write the model here.")] = None,
    id_column: options.Id = None,
    ignore: options.Ignore = None,
    only: options.Only = None,
    categorical: options.Categorical = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Fit a lasso or group-lasso path, and pick one model from it.

    FILE has a row for each example and a column for each feature. A text column is one group.

    \b
    finalist fit data.csv --target y --groups groups.csv --holdout 0.2 --save my.model
    """
    if groups is None and (penalty == "group-lasso" or ungrouped):
        raise InputError("There are no groups.", "Give `groups=`.")
    if groups is not None and penalty == "lasso":
        raise InputError("The lasso has no use for groups.", "Drop `groups=` or `penalty=`.")
    check_destination(save, file, groups)

    from finalist.files import saved
    from finalist.files.features import GroupsFile, training_columns
    from finalist.files.reading import read_sheet
    from finalist.files.roles import ColumnChoice
    from finalist.models.sparse.families import default_family
    from finalist.models.sparse.objective import Objective
    from finalist.models.sparse.sample import Sample
    from finalist.models.sparse.tuning import Tuning, fit_sparse
    from finalist.report.as_json import as_json, fit_summary
    from finalist.report.fit_text import fit_text

    sheet = read_sheet(file)
    target, weights = sheet.find(target), weights and sheet.find(weights)
    choice = ColumnChoice(id_column, ignore or (), only or (), categorical or ())
    cluster = cluster and sheet.find(cluster)
    roles = {"y": target, "sample_weight": weights, "clusters": cluster}
    with sheet.locating(roles):
        groups_file = GroupsFile(groups, ungrouped) if groups else None
        X, y, norm = training_columns(sheet, target, roles, choice, groups_file)
        objective = Objective(norm, family or default_family(y))
        row_weights = sheet.values(weights, "") if weights else None
        clusters = sheet.text(cluster) if cluster else None
        sample = Sample.checked(X, y, objective.family, row_weights, None, clusters)
        tuning = Tuning(
            None, cv, options.tolerance_of(tolerance), loss, holdout, confidence, seed, duplicates
        )
        result = fit_sparse(sample, objective, tuning)
    selection = result.selection
    assert selection is not None
    if save:
        saved.save(result, save)
        note(f"Saved the model to {save}.")
    report = (result, selection, target)
    print(as_json(fit_summary(*report)) if json else fit_text(*report))
    if not math.isfinite(selection.estimate):
        raise Exit(NO_FINITE_RISK)
