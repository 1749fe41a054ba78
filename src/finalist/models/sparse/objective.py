"""What is minimised, and how closely."""

from dataclasses import dataclass
from numbers import Real

from finalist.errors import InputError
from finalist.models.sparse.families import family_named
from finalist.models.sparse.penalties.penalty import Penalty

_TIGHTEST_GAP = 1e-14


@dataclass(frozen=True)
class Objective:
    penalty: Penalty
    family: str = "gaussian"
    fit_intercept: bool = True
    standardize: bool = True
    max_gap: float = 1e-4

    def __post_init__(self) -> None:
        if not isinstance(self.penalty, Penalty):
            raise InputError(
                f"penalty must be one such as L1() or GroupL2(groups); got {self.penalty!r}."
            )
        if not isinstance(self.max_gap, Real) or not _TIGHTEST_GAP <= self.max_gap < 1:
            raise InputError(
                f"max_gap must be at least {_TIGHTEST_GAP:g} and below 1; got {self.max_gap!r}."
            )
        family_named(self.family)
