"""What every format gives a model to read, and what it takes back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from birnn.text.folding import EXPANSION_END, EXPANSION_START


class Unit(StrEnum):
    """What a gap's length counts."""

    CHARACTERS = "characters"
    LETTERS = "letters"  # on the stone: spaces, punctuation and expansions are free
    WORD = "word"  # no length: one word, or the rest of the word that it touches


class Gap(NamedTuple):
    """A mark at `start:end` of a passage's text. Both lengths are None where it states none."""

    start: int
    end: int
    shortest: int | None
    longest: int | None
    unit: Unit


class Restoration(NamedTuple):
    """An editor's, at `start:end` of a passage's text. It reads as `known[stretch][first:last]`."""

    start: int
    end: int
    stretch: int
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Passage:
    """A line, a paragraph, a cell or an inscription.

    `known[i]` comes before `gaps[i]` and `known[i + 1]` after it. Known text is folded and free of
    markup. It holds LOST where context stops, and an editor's expansions between EXPANSION_START
    and EXPANSION_END.
    """

    text: str  # as the user has it; for EpiDoc, as Leiden text
    known: list[str]
    gaps: list[Gap]
    id: str = ""
    line: int = 1  # of its file, where it starts
    restorations: list[Restoration] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # marks that were not understood, as messages
    language: str = ""  # its tag, where the file gives one


class Proposal(NamedTuple):
    """A reading for a gap. An open side has more lost text beyond it, of unknown length."""

    text: str  # it may hold expansions, marked as in known text
    open_start: bool = False
    open_end: bool = False
    accepted: bool = False  # by the editor, so that it is written as their own restoration


class Change(NamedTuple):
    """A correction: `text` takes the place of `start:end` of a passage's text."""

    start: int
    end: int
    text: str


def shown(text: str) -> str:
    """Known text or a reading as an editor prints it, with its expansions in round brackets."""
    return text.replace(EXPANSION_START, "(").replace(EXPANSION_END, ")")


def apply(text: str, changes: Iterable[Change]) -> str:
    """The text after changes that are in order and do not overlap."""
    pieces: list[str] = []
    position = 0
    for start, end, new in changes:
        pieces += text[position:start], new
        position = end
    return "".join(pieces) + text[position:]
