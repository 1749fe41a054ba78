"""The sample logs of lm-evaluation-harness, as a long table.

The harness writes MODEL/samples_TASK_TIME.jsonl, with a line for each document and filter and a
key for each metric. Only the folder names the model.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from finalist.errors import CellError, InputError, listing, point_out, suggestion
from finalist.files.long import LongColumns
from finalist.files.reading import read_sheet
from finalist.files.sheet import Column, Sheet, find_name
from finalist.files.stacking import CANDIDATE, constant, names_of, stacked

EXAMPLE = "doc_id"

_NAME = re.compile(r"samples_(.+?)(?:_(\d{4}-\d\d-\d\dT[-\d.]+))?\.jsonl(?:\.gz)?")
_BULKY = {"doc", "arguments", "resps", "filtered_resps"}
_FIXED = ("doc_hash", "target")
_NO_METRICS = {EXAMPLE, "filter", "metrics", "prompt_hash", "target_hash", *_FIXED, *_BULKY}


class Log(NamedTuple):
    candidate: str
    task: str
    sheet: Sheet


def is_log_name(path: Path) -> bool:
    """With the time, as the harness names it."""
    named = _NAME.fullmatch(path.name)
    return named is not None and named[2] is not None


def is_log(sheet: Sheet) -> bool:
    return EXAMPLE in sheet.columns and "filtered_resps" in sheet.columns


@dataclass(frozen=True)
class LogChoice:
    """Which results to compare. Each must be given only if the logs hold several."""

    tasks: Sequence[str] = ()
    metric: str | None = None
    filter: str | None = None
    runs: Literal["latest", "average", "apart"] | None = None

    def read(self, paths: Sequence[Path]) -> list[Log]:
        """The chosen logs among these files and under these folders."""
        found: dict[tuple[Path, str], list[tuple[str, Path]]] = defaultdict(list)
        for file in dict.fromkeys(file for path in paths for file in _logs_at(path)):
            named = _NAME.fullmatch(file.name)
            if named is None:
                raise InputError(
                    f"{file} is not named as a log of lm-evaluation-harness is.",
                    "Give logs alone, or other tables alone.",
                )
            found[file.parent, named[1]].append((named[2] or "", file))
        tasks = self._tasks(sorted({task for _, task in found}))
        folders = list(dict.fromkeys(folder for folder, _ in found))
        logs: list[Log] = []
        for folder, name in zip(folders, names_of(folders), strict=True):
            own = {task: sorted(found[folder, task]) for task in tasks if (folder, task) in found}
            if not own:
                raise InputError(
                    f"{folder} has no log of {listing(tasks)}.",
                    "Name only the folders that have, or choose another `task=`.",
                )
            for task, runs in own.items():
                logs += self._runs(name, task, runs)
        return logs

    def lines(self, logs: Sequence[Log], order_by: str | None) -> tuple[Sheet, LongColumns]:
        filters = {each for log in logs for each in _filters(log.sheet)}
        chosen = _one_of(self.filter, filters, "filter")
        sheets = [_filtered(log.sheet, chosen) for log in logs]
        metric = _one_of(self.metric, {each for s in sheets for each in _metrics(s)}, "metric")
        pooled = len({log.task for log in logs}) > 1
        parts = []
        for (candidate, task, _), sheet in zip(logs, sheets, strict=True):
            _check_metric(sheet, sheet.find(metric))
            added = {CANDIDATE: constant(candidate, sheet.rows), "task": constant(task, sheet.rows)}
            if pooled:  # each task numbers its documents from zero
                with sheet.locating():
                    ids = f"{task}/" + sheet.keys(EXAMPLE)
                added[EXAMPLE] = Column(ids, *added["task"][1:])
            parts.append(sheet.with_columns(added))
        lines = stacked(parts)
        fixed = [n for n in _FIXED if n in lines.columns and not lines.missing(n).any()]
        return lines, LongColumns(CANDIDATE, metric, order_by, fixed)

    def _tasks(self, known: list[str]) -> list[str]:
        if not self.tasks and len(known) > 1:
            raise InputError(
                f"The logs hold several tasks: {listing(known, 20)}.",
                "Choose with `task=`. To pool some, give commas between or a pattern: 'mmlu_*'.",
            )
        patterns = [pattern for entry in self.tasks for pattern in entry.split(",")] or ["*"]
        for pattern in patterns:
            if not any(fnmatchcase(task, pattern) for task in known):
                raise InputError(f"The logs have no task {pattern!r}.", suggestion(pattern, known))
        return [task for task in known if any(fnmatchcase(task, each) for each in patterns)]

    def _runs(self, candidate: str, task: str, runs: list[tuple[str, Path]]) -> list[Log]:
        if len(runs) > 1 and self.runs is None:
            raise InputError(
                f"{runs[0][1].parent} holds several runs of {task!r}: "
                f"{listing(time for time, _ in runs)}.",
                "Give `runs=` latest, average (repeats of one model) or apart (a candidate each); "
                "or name the files.",
            )
        if len(runs) > 1 and self.runs == "latest":
            runs = runs[-1:]
            point_out(f"Of the runs of {candidate!r} on {task!r}, only {runs[0][0]} is used.")
        apart = len(runs) > 1 and self.runs == "apart"
        return [
            Log(f"{candidate} {time}" if apart else candidate, task, _slim(read_sheet(file)))
            for time, file in runs
        ]


def _logs_at(path: Path) -> list[Path]:
    if not path.is_dir():
        path.stat()  # a misspelt folder is not to be blamed for its name
        return [path]
    if logs := sorted(file for file in path.rglob("samples_*") if _NAME.fullmatch(file.name)):
        return logs
    raise InputError(
        f"{path} is a folder with no samples_*.jsonl of lm-evaluation-harness.",
        f"The harness writes them with --log_samples. For other tables, name the files: "
        f"{path / '*.csv'}.",
    )


def _slim(sheet: Sheet) -> Sheet:
    sheet.find(EXAMPLE)
    return sheet.only([name for name in sheet.columns if name not in _BULKY])


def _one_of(wanted: str | None, known: Collection[str], kind: str) -> str:
    if wanted is not None:
        return find_name(wanted, sorted(known), f"The logs have no {kind}")
    if len(known) != 1:
        held = f"several {kind}s: {listing(sorted(known), 20)}" if known else f"no {kind}"
        raise InputError(f"The logs hold {held}.", f"Choose with `{kind}=`." * bool(known))
    return next(iter(known))


def _filters(sheet: Sheet) -> set[str]:
    """Older versions do not name the filter; "none" is what later ones call their default."""
    return set(sheet.cells("filter")) if "filter" in sheet.columns else {"none"}


def _filtered(sheet: Sheet, chosen: str) -> Sheet:
    if chosen not in (filters := _filters(sheet)):
        raise InputError(
            f"{sheet.path} has no filter {chosen!r}, only {listing(sorted(filters))}.",
            "Choose tasks and a `filter=` that go together.",
        )
    if "filter" in sheet.columns:
        return sheet.take(np.flatnonzero(sheet.cells("filter") == chosen))
    if sheet.columns[EXAMPLE].cells.n_unique() < sheet.rows:
        raise InputError(
            f"{sheet.path} repeats each document, but does not say for which filters.",
            "Keep the lines of one filter, or run a later version of the harness.",
        )
    return sheet


def _metrics(sheet: Sheet) -> set[str]:
    if "metrics" not in sheet.columns:
        return set(sheet.columns) - _NO_METRICS
    lists = (each for each in set(sheet.cells("metrics")) if each.startswith("["))
    return {str(metric) for each in lists for metric in json.loads(each)}


def _check_metric(sheet: Sheet, metric: str) -> None:
    """BLEU, F1 and word perplexity are logged as the pairs from which a whole set's is found."""
    odd = ~(sheet.columns[metric].is_number | sheet.missing(metric))
    with sheet.locating():
        for row in np.flatnonzero(odd)[:1].tolist():
            problem = "This metric is not one number for each document, so it has no mean."
            raise CellError(row, metric, problem, "Choose another `metric=`.")
