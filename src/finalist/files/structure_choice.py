"""From a command's options to splines, interactions or runs, which make groups of their own."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from finalist.errors import InputError
from finalist.files.expansion_record import RECIPES
from finalist.files.penalty_choice import PenaltyChoice
from finalist.models.sparse.expansions.products import Products
from finalist.models.sparse.expansions.terms import Recipe
from finalist.models.sparse.penalties.penalty import Penalty

_ON_TERMS = (None, "lasso", "group-lasso", "mcp", "scad", "subset")


class Expanded(NamedTuple):
    recipe: Recipe
    penalty: Penalty


@dataclass(frozen=True)
class StructureChoice:
    expand: str | None = None
    knots: int | None = None
    degree: int | None = None
    runs: str | None = None
    grid: str | None = None

    def __post_init__(self) -> None:
        if self.expand and self.runs is not None:
            raise InputError("Runs are of the columns as they are.", "Drop `expand=` or `runs=`.")
        if self.knots is not None and self.expand != "splines":
            raise InputError(
                "Only splines have knots.", "Give `expand=` splines, or drop `knots=`."
            )
        if self.degree is not None and not self.expand:
            raise InputError("Nothing here has a degree.", "Give `expand=`, or drop `degree=`.")
        if self.runs is None and self.grid is not None:
            raise InputError("A grid is for runs.", "Give `runs=` the smallest box, such as 2x2.")
        if self.grid is None and self.runs is not None and isinstance(_sides(self.runs), list):
            raise InputError("A box needs a grid.", "Give `grid=` its shape, such as 8x8.")

    @property
    def given(self) -> bool:
        return self.expand is not None or self.runs is not None

    def check(self, wanted: PenaltyChoice) -> None:
        """Refuse options that would say otherwise what the groups are, or that lack groups."""
        if not self.given:
            wanted.check()
            return
        option, what = ("expand", self.expand) if self.expand else ("runs", "runs")
        others = {"groups": wanted.groups, "ungrouped": wanted.ungrouped, "tree": wanted.tree}
        for other, value in others.items():
            if value is not None:
                remedy = f"Drop `{other}=` or `{option}=`."
                raise InputError(f"The {what} make their own groups.", remedy)
        if wanted.name not in (_ON_TERMS if self.expand else (None, "latent")):
            raise InputError(f"The {what} do not go with {wanted.name}.", "Drop `penalty=`.")

    def penalty(self, wanted: PenaltyChoice, columns: list[str]) -> Penalty | Expanded:
        if self.runs is not None:
            shape = None if self.grid is None else _sides(self.grid)
            return wanted.for_runs(shape, _sides(self.runs), columns)
        given = {"knots": self.knots, "degree": self.degree}
        settings = {name: value for name, value in given.items() if value is not None}
        recipe = RECIPES[str(self.expand)](columns, **settings)
        if isinstance(recipe, Products):
            return Expanded(recipe, wanted.for_terms(recipe.terms, recipe.parents))
        if wanted.name != "subset":  # a best subset does not depend on the basis in any case
            if "positive" in wanted.settings or "l1_ratio" in wanted.settings:
                raise InputError(
                    "A spline is kept or dropped whole, and may have either sign.",
                    "Drop `non_negative=` and `l1_ratio=`.",
                )
            wanted = replace(wanted, settings={**wanted.settings, "orthonormalize": True})
        return Expanded(recipe, wanted.for_terms(recipe.terms, None))


def _sides(text: str) -> Any:
    """3 or 2x3, as a number or a list."""
    try:
        sides = [int(side) for side in text.lower().replace("×", "x").split("x")]
    except ValueError:
        raise InputError(
            f"{text!r} is not a length or a shape.", "Write `runs=` and `grid=` as 3, or as 8x8."
        ) from None
    return sides if len(sides) > 1 else sides[0]
