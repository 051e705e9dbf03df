"""A site is one gap, or a few so close together that they must be read as one."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

Reading = tuple[str, ...]  # a string for each gap of a site

CONTEXT = 64  # characters that the network reads on its way to a site
REACH = 14  # characters beyond a site through which a reading is scored
_SHORT = 3


class Kind(StrEnum):
    """Each kind of site has its own mixture, fitted on held-out gaps of that kind."""

    LETTER = "letter"
    SHORT = "short"
    LONG = "long"
    WORD = "word"
    UNKNOWN = "unknown"


class Slot(NamedTuple):
    shortest: int
    longest: int
    word: bool = False


@dataclass(frozen=True)
class Site:
    before: str  # neither side is ever empty: it holds at least an edge symbol
    slots: tuple[Slot, ...]
    between: tuple[str, ...]
    after: str
    whole_word: bool = False

    @cached_property
    def kind(self) -> Kind:
        if self.whole_word:
            return Kind.WORD
        if any(slot.shortest != slot.longest for slot in self.slots):
            return Kind.UNKNOWN
        lost = self.fewest_lost
        return Kind.LETTER if lost == 1 else Kind.SHORT if lost <= _SHORT else Kind.LONG

    @property
    def fewest_lost(self) -> int:
        return sum(slot.shortest for slot in self.slots)

    @cached_property
    def mirrored(self) -> "Site":
        """The site as the backward direction reads it."""
        return Site(
            self.after[::-1],
            self.slots[::-1],
            mirror(self.between),
            self.before[::-1],
            self.whole_word,
        )

    @property
    def sides(self) -> tuple["Site", "Site"]:
        return self, self.mirrored

    def span(self, reading: Reading) -> str:
        """The text from the first gap to the last."""
        if not self.between:
            return reading[0]
        return "".join(gap + known for gap, known in zip(reading, (*self.between, ""), strict=True))

    def continuations(self, spans: list[str], direction: int) -> list[str]:
        """What a direction reads after its context: each span, and the text beyond."""
        beyond = self.sides[direction].after[:REACH]
        step = -1 if direction else 1
        return [span[::step] + beyond for span in spans]


def mirror(strings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(string[::-1] for string in reversed(strings))
