"""Callers' arrays, mappings and data frames as checked NumPy arrays."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from finalist.errors import CellError, InputError, listing

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]

_MISSING = ("None", "<NA>", "NaT", "nan")


def is_distributed(table: Any) -> bool:
    """Whether it is a Dask collection."""
    return hasattr(type(table), "__dask_graph__")


def named_columns(table: Any) -> dict[str, Array] | None:
    """The columns of a mapping or a data frame; None for anything else."""
    if isinstance(table, Mapping):
        names, columns = list(table), [np.asarray(column) for column in table.values()]
    elif hasattr(type(table), "collect"):
        raise InputError("A lazy frame has no rows yet.", "Call its collect method first.")
    elif hasattr(table, "columns"):
        import narwhals

        names = distinct_names(table.columns)
        table = table.compute() if is_distributed(table) else table
        frame = narwhals.from_native(table, eager_only=True)
        columns = [_column_values(column) for column in frame.iter_columns()]
    else:
        return None
    return dict(zip(distinct_names(names), columns, strict=True))


def by_label(values: Any) -> Any:
    """A pandas Series whose labels are not just 0, 1, ... as a mapping; anything else as it is."""
    labelled = hasattr(values, "iloc") and values.ndim == 1
    if labelled and list(values.index) != list(range(len(values))):
        return dict(zip(distinct_names(values.index), values, strict=True))
    return values


def categorical_names(table: Any) -> frozenset[str]:
    """The columns of a data frame whose type says that they hold categories."""
    if isinstance(table, Mapping):
        return frozenset()
    import narwhals

    schema = narwhals.from_native(table, eager_only=True).schema
    kinds = (narwhals.Categorical, narwhals.Enum)
    return frozenset(str(name) for name, kind in schema.items() if kind in kinds)


def _column_values(column: Any) -> Array:
    values: Array = column.to_numpy()
    if values.dtype == object:
        return np.where(column.is_null().to_numpy(), np.array(None), values)
    return values


def row_count(X: Any) -> int:
    """Of a list, an array, a data frame or a mapping of columns."""
    if isinstance(X, Mapping) and X:
        return row_count(next(iter(X.values())))
    if is_distributed(X) and hasattr(X, "iloc"):
        raise InputError("This needs X in memory, not as a Dask frame.", "Call its compute method.")
    if isinstance(X, str) or not (getattr(X, "shape", None) or hasattr(X, "__len__")):
        raise InputError(f"X must be a list, an array or a data frame; got {type(X).__name__}.")
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: Integers) -> Any:
    """Those rows, in a container of X's own kind."""
    if isinstance(X, Mapping):
        return {name: take_rows(column, rows) for name, column in X.items()}
    if isinstance(X, Sequence):
        return [X[row] for row in rows.tolist()]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def joined_spans(starts: Integers, chosen: Integers) -> tuple[Integers, Integers]:
    """The positions from `starts[c]` up to `starts[c + 1]` for each c, and where each c's begin."""
    widths = starts[chosen + 1] - starts[chosen]
    edges = np.append(0, np.cumsum(widths))
    return np.repeat(starts[chosen] - edges[:-1], widths) + np.arange(edges[-1]), edges


def distinct_names(names: Iterable[object]) -> list[str]:
    """`names` as text, refused if any repeats."""
    texts = [str(name) for name in names]
    if repeated := [name for name, count in Counter(texts).items() if count > 1]:
        raise InputError(f"These names appear more than once: {listing(repeated)}.", "Rename them.")
    return texts


def refuse_first(
    bad: Flags, values: Array, column: str | None, problem: str, remedy: str = ""
) -> None:
    """Raise a CellError for the first value marked `bad`; `problem` follows that value."""
    if bad.any():
        place = np.unravel_index(bad.argmax(), bad.shape)
        value = np.asarray(values[place]).item()
        raise CellError(int(place[0]), column, f"{value!r} {problem}", remedy)


def as_numbers(values: Any, column: str | None) -> Floats:
    """`values` as float64, with the first one that is not a number named in the error."""
    array = np.asarray(values)
    if array.dtype.kind in "cmM":
        unsupported = " Complex data not supported." if array.dtype.kind == "c" else ""
        problem = f"{column or 'The input'} must hold real numbers, not {array.dtype}."
        raise InputError(problem + unsupported)
    try:
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        refuse_first(~np.vectorize(is_number)(array), array, column, "is not a number.")
        raise


def as_finite(values: Any, column: str | None) -> Floats:
    """As `as_numbers`, and NaN and infinities are refused."""
    numbers = as_numbers(values, column)
    refuse_first(~np.isfinite(numbers), numbers, column, "is not a finite number (NaN or inf).")
    return numbers


def is_number(value: Any) -> bool:
    """Whether `value` is a number or spells one."""
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def refuse_mixed(text: Array, numeric: Flags, column: str, remedy: str) -> None:
    """One mistyped cell must not turn a column of numbers into text."""
    if numeric.any():
        most = 2 * numeric.sum() >= len(text)
        others = "" if most else f", though others here are, such as {text[numeric].item(0)!r}"
        refuse_first(~numeric, text, column, f"is not a number{others}.", f"Mend it. {remedy}")


def as_labels(values: Any, column: str | None) -> Array:
    """`values` as an array of numbers or of text, with none missing."""
    array = np.asarray(values)
    if array.dtype == object:
        kinds = (str, int, float, np.generic)
        usable = np.vectorize(lambda v: isinstance(v, kinds) and v == v, otypes=[bool])(array)
        odd = array.flat[0] if array.size and not usable.any() else None
        if isinstance(odd, Decimal):
            return as_labels(as_numbers(array, column), column)
        alike = str(odd) not in _MISSING and all(type(value) is type(odd) for value in array.flat)
        if alike and isinstance(odd, Hashable):  # dates, periods, intervals
            return array.astype(str)
        refuse_first(~usable, array, column, "is missing, or neither text nor a number.")
        return np.array(array.tolist())
    refuse_first(array != array, array, column, "marks a missing value (NaN).")
    return array


def one_per_row(values: Any, rows: int, name: str) -> Array:
    """`values` as a vector of length `rows`."""
    array = np.asarray(values)
    if array.shape not in {(rows,), (rows, 1)}:
        raise InputError(
            f"{name} must have one value for each of {rows:,} rows; its shape is {array.shape}."
        )
    return array.reshape(rows)


def as_weights(values: Any, rows: int, name: str) -> Floats:
    """One weight for each row: finite, not negative and not all zero."""
    weights = as_finite(one_per_row(values, rows, name), name)
    refuse_first(weights < 0, weights, name, "is a negative weight.")
    if not weights.any():
        raise InputError(f"{name}: every weight is zero.", "Give some row a positive weight.")
    return weights
