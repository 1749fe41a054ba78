"""Pose the solver's problem for any of a sample's rows."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from finalist.arrays import Flags, Floats, Integers, joined_spans
from finalist.errors import InputError
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.families import family_named
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.grouping import Grouping
from finalist.models.sparse.penalties.penalty import FeatureGroups
from finalist.models.sparse.posed import Posed
from finalist.models.sparse.sample import Sample

if TYPE_CHECKING:
    from finalist.solver.compression import Moments
    from finalist.solver.design import Scaling
    from finalist.solver.problem import Method, Solution

MOST_UNPENALISED = 2000


class Fitter:
    """A sample as a matrix of features in groups."""

    def __init__(
        self, sample: Sample, objective: Objective, grouping: Grouping, encoding: Encoding
    ) -> None:
        self.sample, self.objective, self.grouping = sample, objective, grouping
        self.encoding, self.width = encoding, int(encoding.starts[-1])
        self.features, edges = joined_spans(self.encoding.starts, grouping.columns)
        widths = np.diff(edges)
        self.starts = edges[grouping.starts]
        self._is_level = np.repeat(widths > 1, widths)
        self._parts: list[tuple[Integers, Moments]] = []

    @cached_property
    def matrix(self) -> Any:
        from finalist.solver.design.dense import readable

        matrix = self.encoding.matrix(self.sample.X, warn=False)
        return matrix if self.sample.X.sparse else readable(matrix)

    def refuse_non_finite(self) -> None:
        self.encoding.refuse_non_finite(self.matrix)

    def expect(self, row_sets: Sequence[Integers]) -> None:
        """Prepare to fit each of these. Tall least squares then reads every row only once."""
        if not self.compresses(max(map(len, row_sets))):
            return
        part_of_row = np.zeros(len(self.sample.y), np.int64)
        for rows in row_sets:
            part_of_row *= 2
            part_of_row[rows] += 1
            part_of_row = (np.cumsum(np.bincount(part_of_row) > 0) - 1)[part_of_row]
        wanted = np.zeros(len(part_of_row), bool)
        wanted[np.concatenate(row_sets)] = True
        parts = np.flatnonzero(np.bincount(part_of_row[wanted]))
        if 2 * len(parts) * self.width <= len(wanted):  # they take less room than X
            weights = self.sample.row_weights
            moments = self.moments(weights * wanted / weights.max(), part_of_row)
            self._parts = [(np.flatnonzero(part_of_row == part), moments[part]) for part in moments]

    def on(self, rows: Integers) -> Posed:
        """The problem on these rows alone: no other row has a say in the scaling or encoding."""
        counts = np.bincount(rows, minlength=len(self.sample.y))
        weights = counts * self.sample.row_weights
        if not weights.any():
            raise InputError("Every row that this fit trains on has a weight of zero.")
        if not self.compresses(len(rows)):
            return self._on_rows(weights)
        parts = [(part, moments) for part, moments in self._parts if (counts[part] == 1).all()]
        if sum(len(part) for part, _ in parts) == len(rows):
            whole = reduce(add, (moments for _, moments in parts))
        else:
            shares = weights / self.sample.row_weights.max()
            whole = self.moments(shares, np.zeros(len(weights), np.int8))[0]
        return self._on_moments(whole) or self._on_rows(weights)

    def values(self, rows: Integers, features: Integers) -> Any:
        """Features × rows, sparse if X is."""
        from finalist.solver.design.dense import gathered

        if self.sample.X.sparse:
            return self.matrix[:, features][rows].T
        return gathered(
            self.matrix, rows, features, np.zeros(len(features)), np.ones(len(features))
        )

    def kept(self, solution: "Solution") -> Flags:
        """Points × groups: whether each is in use."""
        if solution.kept is not None:
            return solution.kept
        position = np.full(self.width, -1)
        position[solution.features] = np.arange(len(solution.features))
        entries = np.flatnonzero(position[self.features] >= 0)
        homes = np.searchsorted(self.starts, entries, "right") - 1
        groups, firsts = np.unique(homes, return_index=True)
        nonzero = np.asarray(solution.coefs.any(axis=2))[:, position[self.features[entries]]]
        kept = np.zeros((len(nonzero), len(self.starts) - 1), bool)
        kept[:, groups] = np.logical_or.reduceat(nonzero, firsts, axis=1)
        return kept

    def compresses(self, rows: int) -> bool:
        from finalist.solver.compression import compression_pays

        least_squares = family_named(self.objective.family).loss == "squared"
        columns = self.width + self.sample.row_offsets.shape[1]
        pays = compression_pays(rows, columns, self.objective.max_gap)
        return least_squares and pays and not self.sample.X.sparse

    def moments(self, weights: Floats, labels: Integers) -> dict[int, "Moments"]:
        """Of the rows with weight under each label."""
        from finalist.solver.compression import Moments

        targets = self.sample.y.reshape(len(weights), -1) - self.sample.row_offsets
        weighty = weights > 0
        return {
            label: Moments.of(
                self.matrix, targets, weights, np.flatnonzero(weighty & (labels == label))
            )
            for label in np.flatnonzero(np.bincount(labels[weighty])).tolist()
        }

    def _on_moments(self, moments: "Moments") -> Posed | None:
        """None where products may have lost a faint direction that no penalty would silence."""
        from finalist.solver.compression import compressed, nearly_collinear
        from finalist.solver.design import Scaling

        objective, width = self.objective, self.width
        centres, products = moments.about(objective.fit_intercept)
        scaling = Scaling.of(centres[:width], products.diagonal()[:width], objective.standardize)
        method = self._method(scaling)
        if not np.isfinite(products).all():
            raise InputError("The target's or offset's values are too large.", "Rescale them.")
        unshrunk = objective.penalty.orthonormalize or not objective.penalty.convex
        if nearly_collinear(products, np.arange(width) if unshrunk else method.free):
            return None
        problem = compressed(products, scaling, method.free)
        return Posed(objective, problem, method, scaling, centres[width:], len(centres) - width)

    def _on_rows(self, weights: Floats) -> Posed:
        from finalist.solver.design.dense import DenseDesign
        from finalist.solver.problem import Problem

        sample, objective = self.sample, self.objective
        centred, scaled = bool(objective.fit_intercept), bool(objective.standardize)
        kind: Any = DenseDesign
        if sample.X.sparse:
            from finalist.solver.design.sparse import SparseDesign

            kind = SparseDesign
        design = kind.of(self.matrix, weights, centred=centred, scaled=scaled)
        method, offsets = self._method(design.scaling), sample.row_offsets[design.rows].T.copy()
        datafit, offset, shift, present = family_named(objective.family).prepare(
            sample.y[design.rows], design.weights, offsets, centred
        )
        problem = Problem(design, datafit, offset, method.free)
        return Posed(objective, problem, method, design.scaling, shift, len(offsets), present)

    def _method(self, scaling: "Scaling") -> "Method":
        if not np.isfinite(scaling.spreads).all():  # only then is a streamed X loaded
            self.encoding.refuse_unscalable(self.matrix, scaling.spreads)
        absent = self._is_level & ((scaling.spreads == 0) & (scaling.centres == 0))[self.features]
        sizes = np.maximum(np.add.reduceat(~absent, self.starts[:-1], dtype=float), 1)
        names, _, _, given = self.grouping
        weights = np.full(len(sizes), np.nan) if given is None else given
        groups = FeatureGroups(names, self.features, self.starts, sizes, weights)
        method = self.objective.penalty.method(groups)
        if len(method.free) > MOST_UNPENALISED:
            raise InputError(
                f"{len(method.free):,} features are unpenalised; "
                f"the limit is {MOST_UNPENALISED:,}.",
                "Give their groups a small weight.",
            )
        return method
