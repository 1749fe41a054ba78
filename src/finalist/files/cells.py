"""Numbers as people write them in cells."""

import polars as pl

_COMMA_DECIMAL = r"^[-+−]?\d*,\d+(?:[eE][-+]?\d+)?\s*%?$"
_COMMA_THOUSANDS = r"^[-+−]?[1-9]\d{0,2},\d{3}\s*%?$"
_POINT_DECIMAL = r"^[-+−]?\d*\.\d+"
_WORTH_A_SECOND_LOOK = r"(?i)^(?:[-+−\d.,e]+\s*%?|true|false)$"
TRUTHS = {"false": 0.0, "true": 1.0}
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")

NUMBER_LIKE = r"^[-+−(]?\p{Sc}?\s?-?\d[\d\s.,']*(?:[-%)\p{Sc}]|\s[\p{L}/]{1,4})?$"
"""Amounts such as $5, 1,234 or 12 ms: left as text they would pass for categories."""


def read_numbers(cells: pl.Series) -> pl.Series:
    """Each cell's value; null where it is no number, or could be either of two."""
    numbers = cells.cast(pl.Float64, strict=False)
    unread = numbers.is_null().arg_true()
    unread = unread.filter(cells.gather(unread).str.contains(_WORTH_A_SECOND_LOOK))
    if unread.is_empty():
        return numbers
    rest = cells.gather(unread).str.to_lowercase()
    commas = rest.str.contains(_COMMA_DECIMAL)
    surely_decimal = (commas & ~rest.str.contains(_COMMA_THOUSANDS)).any()
    if (
        surely_decimal
        and not cells.filter(numbers.is_not_null()).str.contains(_POINT_DECIMAL).any()
    ):
        rest = rest.str.replace(",", ".", literal=True)
    # As an exponent, 7.1% becomes the very float that 0.071 does.
    rest = rest.str.replace("−", "-", literal=True).str.replace(r"\s*%$", "e-2")
    rest = rest.replace(list(TRUTHS), [str(value) for value in TRUTHS.values()])
    return numbers.scatter(unread, rest.cast(pl.Float64, strict=False))
