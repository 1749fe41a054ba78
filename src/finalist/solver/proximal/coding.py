"""Sparse codes: many small least-squares problems with one Gram matrix and one tree norm."""

import numpy as np

from finalist.arrays import Flags, Floats
from finalist.solver.compiled import kernel
from finalist.solver.proximal.forest import Forest, norm_of, sweep_trees
from finalist.solver.vectors import add_multiple

_WORK_PER_CALL = 5e8  # cells read before Python gets a chance to see Ctrl-C


def improve_codes(
    X: Floats, atoms: Floats, forest: Forest, codes: Floats, tolerance: float, iterations: int
) -> Flags:
    """Lower each row's ½ ‖x − c · atoms‖² + Ω(c) in place, for Ω on a forest of disjoint trees.

    Returns whether each row's proximal gradient fell to `tolerance` · ‖x‖.
    """
    gram = atoms @ atoms.T
    step = 1 / (np.linalg.eigvalsh(gram)[-1] or 1.0)
    carry, pushes = np.eye(len(gram)) - step * gram, step * (X @ atoms.T)
    aims = step * tolerance * np.linalg.norm(X, axis=1)
    done = np.zeros(len(X), bool)
    size = max(int(_WORK_PER_CALL / (iterations * (gram.size + 100 * len(gram)))), 1)
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        _code(forest, step, carry, pushes[rows], aims[rows], iterations, codes[rows], done[rows])
    return done


@kernel
def total_norm(forest: Forest, codes: Floats) -> float:
    """Σ Ω(c), over the rows."""
    total = 0.0
    for row in range(len(codes)):
        total += norm_of(forest, codes[row])
    return total


@kernel
def _code(
    forest: Forest,
    step: float,
    carry: Floats,
    pushes: Floats,
    aims: Floats,
    iterations: int,
    codes: Floats,
    done: Flags,
) -> None:
    """FISTA with restarts, a row at a time. A gradient step takes c to c · carry + push."""
    atoms = len(carry)
    ahead, new, shares = np.empty(atoms), np.empty(atoms), np.empty(atoms)
    squares, scales = np.zeros(len(forest.parents)), np.empty(len(forest.parents))
    for row in range(len(codes)):
        code = codes[row]
        for atom in range(atoms):
            ahead[atom] = code[atom]
        run = 0
        for _ in range(iterations):
            for atom in range(atoms):
                new[atom] = pushes[row, atom]
                shares[atom] = 0.0
            for atom in range(atoms):
                if ahead[atom] != 0:
                    add_multiple(ahead[atom], carry[atom], new)
            sweep_trees(forest, step, new, shares, squares, scales)
            moved = agreement = 0.0
            for atom in range(atoms):
                moved += (new[atom] - ahead[atom]) ** 2
                agreement += (new[atom] - ahead[atom]) * (new[atom] - code[atom])
            run = run + 1 if agreement > 0 else 0
            for atom in range(atoms):
                ahead[atom] = new[atom] + run / (run + 3) * (new[atom] - code[atom])
                code[atom] = new[atom]
            if moved <= aims[row] ** 2:
                done[row] = True
                break
