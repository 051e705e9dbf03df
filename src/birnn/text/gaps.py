"""What a notation makes of a text: stretches of known text with gaps between them."""

from dataclasses import dataclass
from typing import NamedTuple


class Gap(NamedTuple):
    """A mark at `start:end` of the user's string, for `shortest` to `longest` lost characters."""

    start: int
    end: int
    shortest: int
    longest: int
    word: bool = False  # only letters may fill it
    bracket: bool = False  # a proposal needs brackets of its own to show that it is one


@dataclass(frozen=True, slots=True)
class GappedText:
    """`known[i]` comes before `gaps[i]` and `known[i + 1]` after it.

    Known text is folded and free of markup. It holds LOST where context stops.
    """

    known: list[str]
    gaps: list[Gap]
