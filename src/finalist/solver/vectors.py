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
def dot_rows(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = matrix @ vector, for the first rows. Four at a time share their loads of `vector`."""
    for row in range(0, len(out) - 3, 4):
        first = second = third = fourth = vector.dtype.type(0)
        four = matrix[row : row + 4]
        for index in range(len(vector)):
            first += four[0, index] * vector[index]
            second += four[1, index] * vector[index]
            third += four[2, index] * vector[index]
            fourth += four[3, index] * vector[index]
        out[row], out[row + 1], out[row + 2], out[row + 3] = first, second, third, fourth
    for row in range(len(out) // 4 * 4, len(out)):
        out[row] = dot(matrix[row], vector)


@leaf
def add_rows(factors: Floats, matrix: Floats, out: Floats) -> None:
    """out += factors @ matrix, for the first rows. Four at a time share their stores."""
    rounded = out.dtype.type
    for row in range(0, len(factors) - 3, 4):
        first, second = rounded(factors[row]), rounded(factors[row + 1])
        third, fourth = rounded(factors[row + 2]), rounded(factors[row + 3])
        four = matrix[row : row + 4]
        for index in range(len(out)):
            out[index] += (
                first * four[0, index]
                + second * four[1, index]
                + (third * four[2, index] + fourth * four[3, index])
            )
    for row in range(len(factors) // 4 * 4, len(factors)):
        add_multiple(factors[row], matrix[row], out)


@leaf
def assign(vector: Floats, out: Floats) -> None:
    """out[:] = vector, which Numba takes seconds to compile."""
    for index in range(len(out)):
        out[index] = vector[index]


@leaf
def total(vector: Floats) -> float:
    result = 0.0
    for index in range(len(vector)):
        result += vector[index]
    return result


@leaf
def is_zero(vector: Floats) -> bool:
    for index in range(len(vector)):  # noqa: SIM110 (Numba has no generators here)
        if vector[index] != 0:
            return False
    return True
