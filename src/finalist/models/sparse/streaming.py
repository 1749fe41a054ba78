"""Tall least squares on an X that is never in memory: its moments and losses, block by block."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from finalist.arrays import Array, Floats, Integers
from finalist.errors import InputError, among
from finalist.models.sparse.columns import StreamedColumns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.fitter import Fitter
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.grouping import Grouping
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.scoring import path_losses
from finalist.risk.losses import Loss
from finalist.risk.source import Reader, Source, added, with_spans

if TYPE_CHECKING:
    from finalist.solver.compression import Moments
    from finalist.solver.problem import Solution


def fitter_for(sample: Sample, objective: Objective, grouping: Grouping, rows: Integers) -> Fitter:
    """The encoding is learnt from `rows`. Any other kind of fit loads a streamed X."""
    encoding = Encoding.learn(sample.X, grouping.used, rows)
    if isinstance(sample.X, StreamedColumns):
        fitter = StreamedFitter(sample, objective, grouping, encoding)
        if fitter.compresses(len(rows)):
            return fitter
    return Fitter(replace(sample, X=sample.X.loaded()), objective, grouping, encoding)


class StreamedFitter(Fitter):
    def compresses(self, rows: int) -> bool:
        """However few rows a fold has, the alternative is to load them all."""
        return super().compresses(len(self.sample.y))

    def moments(self, weights: Floats, labels: Integers) -> dict[int, "Moments"]:
        source: Source = self.sample.X.values
        return source.total(
            lambda span: partial(self._part(span).moments, weights[span], labels[span])
        )

    def losses(
        self, scored: Sequence[tuple["Solution", Integers]], loss: Loss, names: Sequence[str]
    ) -> tuple[Integers, Source]:
        """The rows that have a solution, in their own order; and their losses at its points."""
        solutions, solution_of = (
            [each for each, _ in scored],
            np.full(len(self.sample.y), -1, np.int32),
        )
        for position, (_, rows) in enumerate(scored):
            if (solution_of[rows] >= 0).any():
                raise InputError(
                    "A streamed row can be held out only once.", "Give `cv=` a number."
                )
            solution_of[rows] = position

        def wrapper_for(span: slice) -> Callable[[Reader], Reader]:
            losses = self._part(span).losses
            return partial(partial, losses, solutions, solution_of[span], loss, np.array(names))

        source = self.sample.X.values.converted(wrapper_for, names, solution_of >= 0)
        return np.flatnonzero(solution_of >= 0), source

    def refuse_non_finite(self) -> None:
        """Each block is checked as it is read."""

    def _part(self, span: slice) -> "_Part":
        sample = self.sample.of_rows(span, self.sample.X.without_rows())
        return _Part(sample, self.objective, self.grouping, self.encoding, span.start)


@dataclass(frozen=True, eq=False)
class _Part:
    """All of some rows but their X. It can be sent to another machine."""

    sample: Sample
    objective: Objective
    grouping: Grouping
    encoding: Encoding
    start: int

    def moments(self, weights: Floats, labels: Integers, read: Reader) -> dict[int, "Moments"]:
        total: dict[int, Moments] = {}
        for span, fitter in self._fitters(read):
            total = added(total, fitter.moments(weights[span], labels[span]))
        return total

    def losses(
        self,
        solutions: list["Solution"],
        solution_of: Integers,
        loss: Loss,
        names: Array,
        read: Reader,
        points: Integers,
    ) -> Iterator[Floats]:
        solutions, wanted = [each.at(points) for each in solutions], names[points].tolist()
        for span, fitter in self._fitters(read):
            owners = solution_of[span]
            scored = np.flatnonzero(owners >= 0)
            losses = np.empty((len(points), len(scored)))
            for owner in np.unique(owners[scored]).tolist():
                own = owners[scored] == owner
                losses[:, own] = path_losses(fitter, solutions[owner], scored[own], loss, wanted).T
            yield losses

    def _fitters(self, read: Reader) -> Iterator[tuple[slice, Fitter]]:
        X = self.sample.X
        for span, block in with_spans(read(np.arange(len(X.names)))):
            sample = self.sample.of_rows(span, X.like(block))
            fitter = Fitter(sample, self.objective, self.grouping, self.encoding)
            with among(range(self.start + span.start, self.start + span.stop)):
                fitter.refuse_non_finite()
            yield span, fitter
