"""Dictionary learning with codes that follow a tree."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from finalist.arrays import Floats
from finalist.bounds.arguments import checked_count
from finalist.errors import ConvergenceWarning, InputError
from finalist.models.sparse.penalties.grouping import checked_weights
from finalist.models.sparse.penalties.penalty import checked_number
from finalist.models.sparse.penalties.tree import TreeL2
from finalist.solver.proximal.coding import improve_codes, total_norm
from finalist.solver.proximal.forest import Forest

_CODING_TOLERANCE, _CODING_ITERATIONS = 1e-6, 10_000
_ROUND_TOLERANCE, _ROUND_ITERATIONS = 1e-3, 5  # the next round carries on from there


class TreeDictionary(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learn atoms such that a row uses an atom only with all its ancestors.

    Minimises the mean over rows of ½ ‖x − c D‖² + α Ω(c), where Ω is `TreeL2` and no atom, or row
    of D, is longer than one. X is not centred. The minimum found is a local one.

    Parameters
    ----------
    parents
        For each atom, the position of its parent, or None for a root.
    alpha
        The penalty's strength, in the units of X.
    weights
        ω for each atom; by default, one.
    max_iter, tol
        Codes and atoms are improved in turn, until a round lowers the objective by less than a
        share `tol`.
    random_state
        Seeds the choice of the rows that the atoms start from.

    Attributes
    ----------
    components_
        D, as atoms × columns.
    objectives_, n_iter_
        The objective after each round, and the number of rounds.
    """

    def __init__(
        self,
        parents: Sequence[int | None],
        *,
        alpha: float = 0.1,
        weights: Sequence[float] | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: Any = 0,
    ) -> None:
        self.parents = parents
        self.alpha = alpha
        self.weights = weights
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        forest, tol = self._forest(), checked_number(self.tol, "tol", 0)
        rounds = checked_count(self.max_iter, "max_iter")
        X = validate_data(self, X, dtype=np.float64, order="C")
        random = np.random.default_rng(self.random_state)
        atoms = _unit_rows(X[random.choice(len(X), forest.width, replace=len(X) < forest.width)])
        codes = np.zeros((len(X), len(atoms)))
        objectives = [float(np.vdot(X, X)) / 2 / len(X)]
        for _ in range(rounds):
            improve_codes(X, atoms, forest, codes, _ROUND_TOLERANCE, _ROUND_ITERATIONS)
            loss = _improve_atoms(X, atoms, codes, random)
            objectives.append((loss + total_norm(forest, codes)) / len(X))
            if objectives[-2] - objectives[-1] <= tol * objectives[-1]:
                break
        else:
            _warn(f"The atoms still improved after {rounds} rounds. Raise max_iter or tol.")
        self.components_: Floats = atoms
        self.objectives_ = np.array(objectives[1:])
        self.n_iter_, self._n_features_out = len(self.objectives_), len(atoms)
        return self

    def transform(self, X: Any) -> Floats:
        """The codes, as rows × atoms."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        atoms, codes = self.components_, np.zeros((len(X), len(self.components_)))
        done = improve_codes(X, atoms, self._forest(), codes, _CODING_TOLERANCE, _CODING_ITERATIONS)
        if not done.all():
            _warn(f"The codes of {np.sum(~done):,} of {len(X):,} rows stalled. Raise alpha.")
        return codes

    def inverse_transform(self, codes: Any) -> Floats:
        """The rows that these codes stand for."""
        check_is_fitted(self)
        return np.asarray(check_array(codes) @ self.components_)

    def _forest(self) -> Forest:
        """With α folded into its weights."""
        if not isinstance(self.parents, Sequence | np.ndarray) or len(self.parents) == 0:
            raise InputError(f"parents must list each atom's parent; got {self.parents!r}.")
        names = [f"atom {position}" for position in range(len(self.parents))]
        forest, nodes = TreeL2(self.parents).forest(names)
        if len(forest.members) > len(names):
            raise InputError("An atom has several parents.", "Give each one parent, or None.")
        given = checked_weights(self.weights, names)
        weights = forest.weights if given is None else given[nodes]
        return forest._replace(weights=checked_number(self.alpha, "alpha", 0) * weights)


def _improve_atoms(X: Floats, atoms: Floats, codes: Floats, random: np.random.Generator) -> float:
    """One pass of exact updates, an atom at a time. Returns ½ ‖X − codes · atoms‖²."""
    uses, matches = codes.T @ codes, codes.T @ X
    used = uses.diagonal() > 0
    for atom in np.flatnonzero(used):
        best = atoms[atom] + (matches[atom] - uses[atom] @ atoms) / uses[atom, atom]
        atoms[atom] = best / max(float(np.linalg.norm(best)), 1.0)
    rows = random.integers(len(X), size=int(np.sum(~used)))
    atoms[~used] = _unit_rows(X[rows] - codes[rows] @ atoms)  # what the others cannot explain
    return float(np.vdot(X, X) + np.vdot(uses @ atoms - 2 * matches, atoms)) / 2


def _unit_rows(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1.0)


def _warn(message: str) -> None:
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
