"""The kernels as users state them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np

from finalist.arrays import Floats, distinct_names
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError, suggestion

KINDS = ("linear", "polynomial", "rbf", "exponential")


@dataclass(frozen=True)
class Kernel:
    """A similarity between rows x and z, whose columns are standardised first.

    Parameters
    ----------
    kind
        With p the mean of x·z over the columns, and d² that of (x − z)²: "linear" is p,
        "polynomial" (1 + p)^degree, "rbf" exp(−d² / 2 width²) and "exponential" exp(−d / width).
    columns
        Positions or names; by default all. A text column differs by d² = 2 between its levels.
    """

    kind: str = "rbf"
    columns: Sequence[int | str] | None = None
    _: KW_ONLY
    width: float = 1.0
    degree: int = 2

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(
                f"There is no kind of kernel named {self.kind!r}.",
                suggestion(str(self.kind), KINDS),
            )
        if not isinstance(self.width, Real) or not 0 < self.width < np.inf:
            raise InputError(f"A kernel's width must be above zero; got {self.width!r}.")
        checked_count(self.degree, "A kernel's degree")

    def __str__(self) -> str:
        setting = {"linear": "", "polynomial": f" {self.degree}"}.get(self.kind, f" {self.width:g}")
        where = "" if self.columns is None else f" on {', '.join(map(str, np.ravel(self.columns)))}"
        return self.kind + setting + where

    def between(self, left: Floats, right: Floats, columns: int) -> Floats:
        """Left rows × right rows, whose features were made from so many columns."""
        if self.kind in ("linear", "polynomial"):
            products: Floats = left @ right.T / columns
            return products if self.kind == "linear" else (1 + products) ** self.degree
        from scipy.spatial.distance import cdist

        squares = cdist(left, right, "sqeuclidean") / (columns * self.width**2)
        return np.exp(-squares / 2 if self.kind == "rbf" else -np.sqrt(squares))


Kernels: TypeAlias = Mapping[str, Kernel] | Sequence[Kernel] | None

DEFAULT_KERNELS = (
    Kernel("linear"),
    Kernel("polynomial"),
    *(Kernel("rbf", width=width) for width in (2.0, 1.0, 0.5)),
)


def named_kernels(kernels: Kernels) -> dict[str, Kernel]:
    """Those of a list are named for their settings."""
    kernels = DEFAULT_KERNELS if kernels is None else kernels
    listed = list(kernels.values()) if isinstance(kernels, Mapping) else kernels
    if not (isinstance(listed, Sequence) and listed and all(isinstance(k, Kernel) for k in listed)):
        raise InputError(
            f"kernels must be a list or a mapping of one or more Kernels; got {kernels!r}.",
            'For example, [Kernel("linear"), Kernel("rbf", ["age"], width=0.5)].',
        )
    return dict(zip(distinct_names(kernels), listed, strict=True))
