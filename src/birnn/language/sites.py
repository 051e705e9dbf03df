"""A site is one gap, or a few so close together that they must be read as one.

A reading of a site is one string: the text from the start of its first gap to the end of its last.
"""

from enum import StrEnum
from typing import NamedTuple

from birnn.documents.passage import Unit

CONTEXT = 64  # characters that a network reads on its way to a site
REACH = 14  # characters beyond a site through which a reading is scored


class Kind(StrEnum):
    """Each kind of site has its own mixture, fitted on held-out gaps of that kind."""

    LETTER = "letter"  # exactly one character
    SHORT = "short"
    LONG = "long"
    WORD = "word"
    UNKNOWN = "unknown"  # no length is stated
    RANGE = "range"
    PART = "part"  # the rest of a word; in a script without spaces, any blank
    EDGE = "edge"  # the rest of a word, with nothing known beyond it


class Slot(NamedTuple):
    """A gap, with limits for its length even where its mark states none."""

    shortest: int
    longest: int
    unit: Unit = Unit.CHARACTERS
    stated: bool = True

    @property
    def exact(self) -> bool:
        return self.stated and self.shortest == self.longest


class Origin(NamedTuple):
    """The passage that a site is in, which must not be its own parallel."""

    id: str = ""
    text: str = ""


class Site(NamedTuple):
    kind: Kind
    before: str  # neither side is ever empty: it holds at least an edge symbol
    slots: tuple[Slot, ...]  # if there are several, they are exact and share a unit
    between: tuple[str, ...]
    after: str
    origin: Origin = Origin()

    @property
    def longest(self) -> int:
        return sum(slot.longest for slot in self.slots)

    def context(self, direction: int) -> str:
        """What a direction reads on its way to the site. Direction 1 reads backward."""
        return self.after[::-1] if direction else self.before

    def beyond(self, direction: int) -> str:
        """What it reads after a reading."""
        return self.before[: -REACH - 1 : -1] if direction else self.after[:REACH]

    def joined(self, texts: list[str]) -> str:
        """The reading that puts these texts in the slots."""
        return "".join(map(str.__add__, texts, (*self.between, "")))
