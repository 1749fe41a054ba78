"""Names that people spell in more than one way."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple


class Slip(NamedTuple):
    stray: str
    usual: str

    def __str__(self) -> str:
        same_letters = folded(self.stray) == folded(self.usual)
        kind = "letter case or width" if same_letters else "punctuation or spacing"
        return f"{self.stray!r} and {self.usual!r} differ only in {kind}"


def folded(name: str) -> str:
    """Without the differences of case, padding, width and composed accents."""
    return unicodedata.normalize("NFKC", name.strip()).casefold()


def first_slip(counts: Mapping[str, int]) -> Slip | None:
    """Two of these names that may be meant as one. The rarer is taken to be the stray."""
    spellings: dict[str, str] = {}
    for name in counts:
        if (first := spellings.setdefault(_bare(name), name)) != name:
            return Slip(*sorted([name, first], key=lambda each: (counts[each], -len(each))))
    return None


def _bare(name: str) -> str:
    """Marks that may carry meaning stay, as in CD4+ and CD4-, or 1.2 and 12."""
    return " ".join(folded(name).split()).rstrip(".,;:。 ")
