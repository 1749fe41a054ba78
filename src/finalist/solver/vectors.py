"""Operations on short vectors, where a call to BLAS would cost more than the work."""

from finalist.arrays import Floats
from finalist.solver.compiled import leaf


@leaf
def dot(left: Floats, right: Floats) -> float:
    """In the precision of the arguments."""
    total = left.dtype.type(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return total  # type: ignore[return-value]


@leaf
def add_multiple(factor: float, vector: Floats, out: Floats) -> None:
    """out += factor · vector, in the precision of `out`."""
    rounded = out.dtype.type(factor)
    for index in range(len(out)):
        out[index] += rounded * vector[index]


@leaf
def assign(vector: Floats, out: Floats) -> None:
    """out[:] = vector, which Numba takes seconds to compile."""
    for index in range(len(out)):
        out[index] = vector[index]


@leaf
def is_zero(vector: Floats) -> bool:
    for index in range(len(vector)):  # noqa: SIM110 (Numba has no generators here)
        if vector[index] != 0:
            return False
    return True


@leaf
def clear(vector: Floats) -> None:
    for index in range(len(vector)):
        vector[index] = 0
