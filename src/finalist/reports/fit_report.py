"""What there is to say of a fit of any kind, for the text, the JSON and the page alike."""

from collections.abc import Mapping
from typing import NamedTuple, Self, TypeAlias

from finalist.models.sparse.expansions.fitting import Curve, ExpandedFit
from finalist.models.sparse.expansions.products import Products
from finalist.models.sparse.kernels.fitting import KernelFit
from finalist.models.sparse.tuning import SparseFit

Fitted: TypeAlias = SparseFit | KernelFit | ExpandedFit


class FitReport(NamedTuple):
    fit: SparseFit
    target: str
    noun: str
    """What is kept or dropped."""
    kernel_weights: dict[str, float] | None = None
    curves: dict[str, Curve] | None = None
    """Of the splines that are kept."""
    centres: Mapping[str, float] | None = None
    """Of interactions: what is taken from a column before it is multiplied."""

    @property
    def signed(self) -> bool:
        """Whether every group has just one coefficient."""
        groups = self.fit.model.groups
        return len(groups.names) == len(groups.features) and not self.fit.model.outputs

    @classmethod
    def of(cls, fitted: Fitted, target: str = "the target") -> Self:
        fit = fitted if isinstance(fitted, SparseFit) else fitted.linear
        common = fit, target
        if isinstance(fitted, KernelFit):
            return cls(*common, "kernel", kernel_weights=fitted.kernel_weights())
        if isinstance(fitted, ExpandedFit):
            if isinstance(fitted.basis.recipe, Products):
                return cls(*common, "term", centres=fitted.centres())
            return cls(*common, "column", curves=fitted.curves())
        groups = fit.model.groups
        return cls(*common, "feature" if len(groups.names) == len(groups.features) else "group")
