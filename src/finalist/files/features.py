"""From a file with a column for each feature to what a model is fitted on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from finalist.arrays import Floats, as_finite
from finalist.errors import InputError, listing, point_out
from finalist.files.groups import GroupsFile, read_groups
from finalist.files.layout import RowColumns
from finalist.files.parquet import StreamedFile
from finalist.files.penalty_choice import PenaltyChoice
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.sheet import Sheet
from finalist.files.structure_choice import Expanded, StructureChoice
from finalist.models.sparse.columns import Columns, StreamedColumns
from finalist.models.sparse.families import default_family, family_for
from finalist.models.sparse.kernels.kernel import Kernels
from finalist.models.sparse.penalties.penalty import Penalty
from finalist.models.sparse.sample import Sample

_AS_TEXT = "If the column holds categories, use `categorical=`; to leave it out, `ignore=`."


@dataclass(frozen=True)
class TrainingFile:
    """A table, and the part that each of its columns plays."""

    sheet: Sheet
    targets: list[str]
    offsets: list[str]
    sampling: RowColumns
    choice: ColumnChoice
    streamed: StreamedFile | None = None
    """Where the sheet is only its sample."""

    @property
    def roles(self) -> dict[str, str]:
        """From the library's parameters to the columns that fill them."""
        roles = self.sampling.roles(self.sheet, self.targets[0])
        return {**roles, "sample_weight": roles.get("weights", "")}

    def features(
        self, wanted: PenaltyChoice, structure: StructureChoice
    ) -> tuple[Columns, Penalty | Kernels | Expanded]:
        file = None if wanted.groups is None else read_groups(wanted.groups, self.sheet)
        grouped = {name for members in file.members.values() for name in members} if file else set()
        for target in grouped.intersection(self.targets):
            raise InputError(
                f"The target, {target!r}, is in a group.", "Take it out of the groups file."
            )
        reserved = [*self.targets, *self.offsets, *self.roles.values()]
        names = self.choice.apply(self.sheet, reserved, vouched_for=grouped)
        if file:
            file = _on_offer(file, set(names), wanted)
            if wanted.ungrouped == "drop" and (loose := [n for n in names if n not in grouped]):
                point_out(f"Left out as in no group: {listing(loose)}.")
                names = [name for name in names if name in grouped]
        independent = not (self.sampling.cluster or self.sampling.time)
        repeats = self.streamed.repeats if self.streamed else None
        if independent and (repeating := self.choice.repeating_ids(self.sheet, names, repeats)):
            point_out(
                f"Values repeat in {listing(repeating)}, yet each row is taken as independent. "
                "If rows that share one are related, the losses shown are too low: use `clusters=`."
            )
        X = feature_columns(self.sheet, {name: name for name in names}, self._text)
        norm = structure.penalty(wanted, names) if structure.given else wanted.penalty(file, names)
        if self.streamed:
            X = _streamed_columns(self.streamed, X)
        return X if isinstance(norm, Penalty) else X.loaded(), norm

    def sample(self, X: Columns, family: str | None) -> tuple[Sample, str]:
        """And its family, which unless given follows from the targets."""
        sheet, text, remedy = self.sheet, self._text, "Or use `categorical=`."
        if self.streamed:
            sheet = self.streamed.whole({*self.targets, *self.offsets, *self.roles.values()} - {""})
        targets = {
            name: sheet.labels(name) if name in text else sheet.values(name, remedy)
            for name in self.targets
        }
        y: Any = targets
        if len(targets) == 1:
            y = targets[self.targets[0]]
            family = family or default_family(y)
        elif (family := family_for(family or "gaussian", y)) != "multi-task":
            raise InputError("Only least squares takes several targets.", "Drop `family=`.")
        read = self.sampling.sampling(sheet)
        rows = read.get("weights"), offsets_in(sheet, self.offsets), read.get("clusters")
        return Sample.checked(X, y, family, *rows, read.get("time")), family

    @property
    def _text(self) -> set[str]:
        return set(find_all(self.sheet, self.choice.categorical))


def _streamed_columns(file: StreamedFile, sample: Columns) -> Columns:
    from finalist.files.decoding import Decoding

    text = {name for position, name in enumerate(sample.names) if sample[position].dtype == object}
    source = file.source(Decoding(sample.names, text).blocks, sample.names)
    return StreamedColumns(sample.names, True, source, file.rows, sample.categorical)


def _on_offer(file: GroupsFile, names: set[str], wanted: PenaltyChoice) -> GroupsFile:
    kept = {group: [n for n in members if n in names] for group, members in file.members.items()}
    kept = {group: members for group, members in kept.items() if members}
    if not kept:
        raise InputError(f"Every column that {wanted.groups} names has been left out.")
    return GroupsFile(kept, file.weights and {group: file.weights[group] for group in kept})


def offsets_in(sheet: Sheet, names: Sequence[str]) -> Floats | None:
    """Rows × the columns named, if any."""
    columns = [as_finite(sheet.values(name, ""), name) for name in names]
    return np.column_stack(columns) if columns else None


def feature_columns(
    sheet: Sheet, sources: dict[str, str], text: Collection[str], remedy: str = _AS_TEXT
) -> Columns:
    """`sources` maps each feature's name to its column in the file."""
    values: list[Any] = [
        sheet.labels(source) if name in text else sheet.values(source, remedy)
        for name, source in sources.items()
    ]
    return Columns(list(sources), True, values, sheet.rows, frozenset(text))
