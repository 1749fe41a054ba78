"""What pages are made of. Every string is plain text, which the templates escape."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias

from finalist.reports.figures import aligned

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Prose:
    kind: ClassVar[str] = "prose"
    sentences: Sequence[str]


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    sentences: Sequence[str]


@dataclass(frozen=True)
class Code:
    kind: ClassVar[str] = "code"
    text: str


@dataclass(frozen=True)
class Pairs:
    kind: ClassVar[str] = "pairs"
    title: str
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """The first row holds the headings, and the last column the names."""

    kind: ClassVar[str] = "table"
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    tags: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """Badges for the page, by the row's position below the headings."""

    def lines(self) -> list[str]:
        """For a terminal."""
        return [*aligned(self.rows), *self.notes]


@dataclass(frozen=True)
class Plot:
    kind: ClassVar[str] = "plot"
    draw: Callable[..., "Axes"]
    """Called with `width=`, in inches, once for a desk and once for a phone."""
    caption: str


Block: TypeAlias = Prose | Bullets | Code | Pairs | Table | Plot


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Fact(NamedTuple):
    """One of the few figures at the top."""

    value: str
    label: str


class Page(NamedTuple):
    subject: str
    """What kind of result this is."""
    title: str
    verdict: Sequence[str]
    facts: Sequence[Fact] = ()
    sections: Sequence[Section] = ()
