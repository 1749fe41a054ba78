"""The result of a selection."""

from dataclasses import dataclass, field
from typing import Literal

from finalist.display import Displayed

Guarantee = Literal["finite-sample", "asymptotic", "none"]


@dataclass(frozen=True)
class Candidate:
    """One candidate's mean on these rows, and an interval for its mean on new data.

    The intervals of all candidates hold together. They are None where nothing is guaranteed.
    """

    name: str
    estimate: float
    interval: tuple[float, float] | None
    cost: float | None = None


@dataclass(frozen=True)
class Comparison:
    """The pick against a candidate that was named beforehand, such as the model in use."""

    name: str
    estimate: float
    """That candidate's mean on these rows."""
    lead: float
    """How much better the pick is on these rows."""
    least_lead: float | None
    """On new data the pick is better by at least this. None where nothing is guaranteed."""
    surely_better: bool


@dataclass(frozen=True)
class Selection(Displayed):
    """A pick and how far it can be trusted, in the user's units: a score stays a score.

    `bound`, `regret` and `contenders` each hold with probability `confidence`.
    """

    pick: str
    index: int
    """The pick's position in the list, from zero."""
    estimate: float
    """Its mean loss or score on these rows."""
    corrected: float | None
    """That mean with the winner's luck taken out."""
    bound: float | None
    """On new data it is no worse than this."""
    regret: float | None
    """It is at most this much worse than the list's true best."""
    contenders: tuple[str, ...]
    """The names that could be the true best."""
    guarantee: Guarantee
    assumptions: tuple[str, ...]
    """What must be true for the above to hold."""
    rows: int
    units: int
    """The number of independent rows, clusters or blocks of time."""
    candidates: tuple[Candidate, ...] = field(repr=False)
    best: str
    """The candidate with the best mean on these rows."""
    measure: str
    higher_is_better: bool
    pass_fail: bool
    tolerance: float | Literal["1se"]
    confidence: float
    method: str | None
    """How `bound` was found."""
    frontier: tuple[str, ...] | None = None
    """Where there are costs: those that nothing as cheap beats on these rows, cheapest first."""
    baseline: Comparison | None = None
