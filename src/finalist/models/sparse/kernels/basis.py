"""Nyström features: for each kernel a map φ with φ(x)·φ(z) = k(x, z), whenever z is a landmark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.kernels.kernel import Kernel
from finalist.models.sparse.penalties.grouping import Grouping, grouping_of

_RANK_TOLERANCE = 1e-10
_CHUNK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Basis:
    """φ(x) = k(x, landmarks) @ the kernel's projection, for x encoded and standardised."""

    kernels: Mapping[str, Kernel]
    encoding: Encoding
    centres: Floats
    factors: Floats
    landmarks: Floats
    """Standardised rows."""
    projections: Sequence[Floats]
    """For each kernel, landmarks × its features."""

    @classmethod
    def learn(
        cls,
        X: Columns,
        kernels: Mapping[str, Kernel],
        weights: Floats,
        most_landmarks: int,
        random: np.random.Generator,
    ) -> Self:
        """Rows of weight zero have no part in it."""
        from finalist.solver.design.dense import DenseDesign

        rows = np.flatnonzero(weights)
        encoding = Encoding.learn(X, columns_read(kernels, X.names).used, rows)
        matrix = _encoded(encoding, X, warn=False)
        centres, spreads, factors = DenseDesign.of(
            matrix, weights, centred=True, scaled=True
        ).scaling
        encoding.refuse_unscalable(matrix, spreads)
        widths = np.diff(encoding.starts)
        factors[np.repeat(widths > 1, widths)] = 1.0  # or a rare level would be far from all others
        distinct = np.unique(matrix[rows], axis=0)
        if len(distinct) > most_landmarks:
            distinct = random.choice(distinct, most_landmarks, replace=False)
        landmarks = (distinct - centres) * factors
        bare = cls(kernels, encoding, centres, factors, landmarks, ())
        projections = [_projection(bare._to_landmarks(name, landmarks)) for name in kernels]
        return cls(kernels, encoding, centres, factors, landmarks, projections)

    @property
    def spans(self) -> dict[str, range]:
        """Where each kernel's features are."""
        edges = np.cumsum([0, *(each.shape[1] for each in self.projections)]).tolist()
        return dict(zip(self.kernels, map(range, edges, edges[1:]), strict=False))

    def features(self, X: Columns) -> Floats:
        """Rows × the features of every kernel."""
        matrix = _encoded(self.encoding, X, warn=False)
        features = np.empty((X.rows, sum(map(len, self.spans.values()))), order="F")
        for (name, span), projection in zip(self.spans.items(), self.projections, strict=True):
            features[:, span.start : span.stop] = self._apply(name, matrix, projection)
        return features

    def combine(self, X: Columns, coefs: Floats) -> Floats:
        """`features(X) @ coefs`, at the cost of the kernels in use alone."""
        matrix = _encoded(self.encoding, X, warn=True)
        total = np.zeros((X.rows, *coefs.shape[1:]))
        for (name, span), projection in zip(self.spans.items(), self.projections, strict=True):
            if coefs[span].any():
                total += self._apply(name, matrix, projection @ coefs[span])
        return total

    def _apply(self, name: str, matrix: Floats, mixing: Floats) -> Floats:
        chunks = np.array_split(matrix, 1 + len(matrix) * len(self.landmarks) // _CHUNK_CELLS)
        standardised = ((chunk - self.centres) * self.factors for chunk in chunks)
        return np.concatenate([self._to_landmarks(name, rows) @ mixing for rows in standardised])

    def _to_landmarks(self, name: str, rows: Floats) -> Floats:
        features, columns = self._inputs[name]
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.kernels[name].between(
                rows[:, features], self.landmarks[:, features], columns
            )
        if not np.isfinite(values).all():
            raise InputError(
                f"The kernel {name!r} overflows on these rows.",
                "Look for extreme values in X, or lower the kernel's degree.",
            )
        return values

    @cached_property
    def _inputs(self) -> dict[str, tuple[Integers, int]]:
        """Each kernel's encoded features, and how many columns they come from."""
        _, columns, starts, _ = columns_read(self.kernels, self.encoding.columns)
        homes = np.repeat(np.arange(len(self.encoding.columns)), np.diff(self.encoding.starts))
        return {
            name: (np.flatnonzero(np.isin(homes, own)), len(own))
            for name, own in zip(self.kernels, np.split(columns, starts[1:-1]), strict=True)
        }


def columns_read(kernels: Mapping[str, Kernel], names: Sequence[str]) -> Grouping:
    """A group of X's columns for each kernel."""
    every = range(len(names))
    groups = {name: every if k.columns is None else k.columns for name, k in kernels.items()}
    return grouping_of(groups, None, "drop", names, may_overlap=True)


def _encoded(encoding: Encoding, X: Columns, *, warn: bool) -> Floats:
    if X.sparse:
        raise InputError("Kernels need dense rows, and X is a sparse matrix.", "Pass X.toarray().")
    matrix: Floats = encoding.matrix(X, warn=warn)
    encoding.refuse_non_finite(matrix)
    return matrix


def _projection(gram: Floats) -> Floats:
    """K^(−1/2), scaled so that the features' variances over the landmarks add up to one.

    That puts the kernels on an equal footing. One that is constant gets a single feature of zero.
    """
    variance = gram.diagonal().mean() - gram.mean()
    if not variance > _RANK_TOLERANCE * gram.diagonal().mean():
        return np.zeros((len(gram), 1))
    squares, axes = np.linalg.eigh(gram)
    real = squares > _RANK_TOLERANCE * squares[-1]
    return np.asarray(axes[:, real] / np.sqrt(squares[real]) / np.sqrt(variance))
