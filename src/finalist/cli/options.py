"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from finalist.errors import InputError

File = Annotated[
    Path,
    Argument(
        metavar="FILE",
        help="CSV, TSV, Parquet, JSON Lines, xlsx or .npy, gzipped or not; - is standard input.",
    ),
]
Files = Annotated[
    list[Path],
    Argument(
        metavar="FILE...",
        help="A table (CSV, TSV, Parquet, JSON Lines, xlsx or .npy, gzipped or not; - is standard "
        "input), a table for each candidate, or folders of lm-evaluation-harness logs.",
    ),
]
Id = Annotated[str | None, Option("--id", metavar="COL", help="The column that names each row.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLS", help="Columns to leave out, with commas between.")
]
Only = Annotated[
    list[str] | None,
    Option("--columns", metavar="COLS", help="Use only these columns, in this order."),
]
Categorical = Annotated[
    list[str] | None,
    Option(metavar="COLS", help="Columns to read as text although they hold numbers."),
]
Weights = Annotated[str | None, Option(metavar="COL", help="A weight for each row.")]
Offset = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Added to the linear predictor: for counts, the log of exposure."),
]
Confidence = Annotated[float, Option(metavar="P", help="The confidence of each statement.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="Seeds the splits and resamples.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Tolerance = Annotated[
    str,
    Option(metavar="X|1se", help="Pick the first within X, or one standard error, of the best."),
]

# What a file of results holds.
Target = Annotated[
    str | None, Option(metavar="COL", help="The true outcome; other columns are predictions.")
]
Losses = Annotated[bool, Option("--losses", help="Columns are losses: lower wins.")]
Scores = Annotated[bool, Option("--scores", help="Columns are scores: higher wins.")]
Loss = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="zero-one, brier, log, hinge, squared, absolute, pinball (or pinball:0.9), or "
        "poisson. Labels get zero-one and probabilities get brier unless told.",
    ),
]
Threshold = Annotated[
    float | None, Option(metavar="X", help="Predict the positive class from X up.")
]
Positive = Annotated[
    str | None, Option(metavar="LABEL", help="The class that probabilities and scores are for.")
]
Range = Annotated[
    tuple[float, float] | None,
    Option("--range", metavar="LOW HIGH", help="What any row's loss or score could be."),
]
Model = Annotated[
    str | None, Option(metavar="COL", help="In a long table, the column that names the candidate.")
]
Value = Annotated[
    str | None, Option(metavar="COL", help="In a long table or a file each, the column of results.")
]

Missing = Annotated[
    Literal["drop-rows", "drop-candidates", "worst"] | None,
    Option(help="What to do if a candidate lacks some examples. By default that is an error."),
]

# Which results in the logs of lm-evaluation-harness.
Task = Annotated[
    list[str] | None,
    Option(metavar="NAMES", help="In harness logs, the task; or several to pool, as in mmlu_*."),
]
Metric = Annotated[str | None, Option(metavar="NAME", help="In harness logs, the metric.")]
Filter = Annotated[
    str | None, Option("--filter", metavar="NAME", help="In harness logs, the filter.")
]
Runs = Annotated[
    Literal["latest", "average", "apart"] | None,
    Option(help="In harness logs, what to do with several runs of a task in one folder."),
]

# How its rows were sampled.
MaxWeight = Annotated[
    float | None, Option(metavar="W", help="The largest weight that any row could have.")
]
Cluster = Annotated[
    str | None, Option(metavar="COL", help="Rows that share this may depend on each other.")
]
Average = Annotated[Literal["rows", "clusters"], Option(help="Give equal weight to each of these.")]
Time = Annotated[
    str | None, Option(metavar="COL", help="Numbers or ISO dates, if the rows form a series.")
]


def tolerance_of(text: str) -> float | Literal["1se"]:
    try:
        return "1se" if text.lower() == "1se" else float(text)
    except ValueError:
        raise InputError(
            f"The tolerance must be a number or 1se; got {text!r}.", "For two points, give 0.02."
        ) from None
