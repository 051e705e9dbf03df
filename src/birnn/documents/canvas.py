"""A text on its way to being known text, in which every character keeps its place."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from birnn.documents.passage import Gap, Unit
from birnn.text.folding import LOST

# More noncharacters, beside those that mark expansions.
SKIP = "\ufdd2"  # pads what is not text
GAP = "\ufdd3"  # starts a gap's mark
RESTORED = "\ufdd4"  # stands on both sides of a restoration
NONCHARACTERS = re.compile("[\ufdd0-\ufdef]")

_SHOWN_OF_A_MARK = 30


class Extent(NamedTuple):
    """How much a mark says is lost."""

    shortest: int | None
    longest: int | None
    unit: Unit = Unit.LETTERS


UNKNOWN = Extent(None, None)


def exactly(letters: int) -> Extent:
    return Extent(letters, letters)


class Unread(NamedTuple):
    """A mark that is not understood, and what to do about it."""

    advice: str = ""


# What a mark is: a gap, not understood, or this known text, which is no longer. None is no mark.
Meaning = Extent | Unread | str | None


class Canvas:
    """Marks are painted over one kind at a time, so that no later rule sees an earlier mark."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = source if source.isascii() else NONCHARACTERS.sub(SKIP, source)
        self.unread: list[str] = []
        self.brackets: list[int] = []  # where each stretch in square brackets starts and ends
        self.erasures: list[int] = []  # and in double ones, where letters can be lost too
        self._gaps: dict[int, Gap] = {}

    def paint(
        self, pattern: re.Pattern[str], read: Callable[[re.Match[str], "Canvas"], Meaning]
    ) -> None:
        self.text = pattern.sub(
            lambda mark: self.cover(mark.start(), mark.end(), read(mark, self)), self.text
        )

    def cover(self, start: int, end: int, meaning: Meaning) -> str:
        """What should stand at `start:end` from now on."""
        if meaning is None:
            return self.text[start:end]
        if isinstance(meaning, Extent):
            self._gaps[start] = Gap(start, end, *meaning)
            meaning = GAP
        elif isinstance(meaning, Unread):
            mark = self.source[start:end][:_SHOWN_OF_A_MARK]
            self.unread.append(f"cannot read the mark {mark!r}{meaning.advice}")
            meaning = LOST
        return meaning.ljust(end - start, SKIP)

    def put(self, marks: list[tuple[int, int, Meaning]]) -> None:
        """Paint over spans that are in order."""
        pieces: list[str] = []
        position = 0
        for start, end, meaning in marks:
            pieces += self.text[position:start], self.cover(start, end, meaning)
            position = end
        self.text = "".join(pieces) + self.text[position:]

    def put_gaps(self, gaps: Sequence[Gap]) -> None:
        """Make one gap of all that each of these covers."""
        self.put([(gap.start, gap.end, Extent(*gap[2:])) for gap in gaps])

    def gaps(self) -> list[Gap]:
        """In order, and without those in text that turned out to be an aside."""
        return sorted(gap for gap in self._gaps.values() if self.text[gap.start] == GAP)
