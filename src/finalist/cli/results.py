"""The loss table that a command's options describe."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from finalist.risk.table import LossTable


def read_results(files: Sequence[Path], given: dict[str, Any]) -> "LossTable":
    """`given` has the options by their parameters' names, which `select` and `plan` share."""
    from finalist.files.harness import LogChoice
    from finalist.files.layout import RowColumns, Values
    from finalist.files.results import Results
    from finalist.files.roles import ColumnChoice

    def some(names: str) -> list[Any]:
        return [given[name] for name in names.split()]

    results = Results(
        Values(*some("target losses scores loss threshold positive value_range")),
        RowColumns(*some("weights max_weight cluster average time")),
        ColumnChoice(given["id_column"], *(each or () for each in some("ignore only categorical"))),
        LogChoice(given["task"] or (), *some("metric log_filter runs")),
        given["missing"],
        given["model"],
        given["value"],
        given.get("order_by"),
        given.get("scheduler") is not None,
    )
    return results.read(files)
