"""The loss table in one or more files of results, whatever their layout."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from finalist.errors import InputError, point_out
from finalist.files import harness
from finalist.files.harness import Log, LogChoice
from finalist.files.layout import RowColumns, Values
from finalist.files.long import LongColumns, long_table
from finalist.files.missing import Missing
from finalist.files.parquet import StreamedFile
from finalist.files.reading import read_sheet
from finalist.files.roles import ColumnChoice
from finalist.files.sheet import Sheet
from finalist.files.stacking import names_of, one_file_each, stacked
from finalist.files.wide import wide_table
from finalist.risk.table import LossTable


@dataclass(frozen=True)
class Results:
    """All that a user says about such files."""

    values: Values
    rows: RowColumns
    choice: ColumnChoice
    logs: LogChoice
    missing: Missing | None
    model: str | None
    value: str | None
    order_by: str | None
    on_a_cluster: bool = False

    def read(self, paths: Sequence[Path]) -> LossTable:
        for path, count in Counter(path.resolve() for path in paths).most_common(1):
            if count > 1:
                raise InputError(f"{path.name} is given more than once.")
        if any(path.is_dir() for path in paths) or all(map(harness.is_log_name, paths)):
            return self._from_logs(self.logs.read(paths))
        if (table := self._streamed(paths)) is not None:
            return table
        files = dict(zip(names_of(paths), map(read_sheet, paths), strict=True))
        if any(map(harness.is_log, files.values())) and self.model is None:
            if self.logs.tasks or self.logs.runs:
                raise InputError("These logs' names give no task or run.", "Drop those options.")
            return self._from_logs([Log(name, "", sheet) for name, sheet in files.items()])
        if self.logs != LogChoice():
            raise InputError(
                "These are not logs of lm-evaluation-harness.",
                "Drop `task=`, `metric=`, `filter=` and `runs=`.",
            )
        return self._from_tables(files)

    def _streamed(self, paths: Sequence[Path]) -> LossTable | None:
        wide = len(paths) == 1 and not (self.model or self.value or self.order_by)
        file = wide and self.logs == LogChoice() and StreamedFile.open(paths[0], self.on_a_cluster)
        if file and not harness.is_log(file.sample):
            from finalist.files.streamed import StreamedResults

            results = StreamedResults(file, self.values, self.rows, self.choice)
            if not results.has_repeated_runs():
                return results.table(self.missing)
        if self.on_a_cluster:
            point_out("The cluster is not used: it reads only large, wide Parquet files.")
        return None

    def _from_tables(self, files: dict[str, Sheet]) -> LossTable:
        sheets = list(files.values())
        if self.model is not None and self.value is not None:
            needed = self.model, self.value, self.choice.id
            sheet = sheets[0] if len(sheets) == 1 else stacked(sheets, needed)
            return self._long(
                sheet, LongColumns(self.model, self.value, self.order_by), self.choice
            )
        if self.model is not None or (self.value is not None and len(sheets) == 1):
            raise InputError("A long table needs both columns.", "Give `model=` and `value=`.")
        if len(sheets) > 1:
            described = self.values, self.rows, self.choice
            return self._long(*one_file_each(files, self.value, self.order_by, *described))
        if self.order_by is not None:
            raise InputError(
                "Only a long table has a column of costs.",
                "Give `model=` and `value=`, or `costs=`.",
            )
        return wide_table(sheets[0], self.values, self.rows, self.choice, self.missing)

    def _from_logs(self, logs: list[Log]) -> LossTable:
        if self.values.target or self.model or self.choice.id not in (None, harness.EXAMPLE):
            raise InputError(
                "Logs of lm-evaluation-harness hold each document's score, under its doc_id.",
                "Give `scores=` or `losses=`, and no `target=`, `model=` or `id=`.",
            )
        wanted = replace(self.logs, metric=self.logs.metric or self.value)
        lines, long = wanted.lines(logs, self.order_by)
        return self._long(lines, long, replace(self.choice, id=harness.EXAMPLE))

    def _long(self, sheet: Sheet, long: LongColumns, choice: ColumnChoice) -> LossTable:
        return long_table(sheet, long, self.values, self.rows, choice, self.missing)
