"""Corrections laid out for checking: each changed word as it was read, and as it is now."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from birnn.cli.console import printable

if TYPE_CHECKING:
    from birnn.correct import Correction

_WORD_END = re.compile(r"\w{0,20}")  # not further, for scripts without spaces


def diff(correction: "Correction", label: str, *, coloured: bool) -> Text:
    """Without colour it is marked as by `git diff --word-diff`."""
    shown, place = Text.assemble((printable(label), "dim")), 0
    for start, end, new, score in _by_word(correction):
        old, new = printable(correction.text[start:end]), printable(new)
        shown.append(_plain(correction.text[place:start]))
        odds = f"({min(score, 0.99):.0%})"  # never rounded up to a certainty
        if coloured:
            shown.append(old, "red strike").append(new, "green").append(odds, "dim")
        else:
            shown.append(f"[-{old}-]{{+{new}+}}{odds}")
        place = end
    return shown.append(_plain(correction.text[place:]))


def _by_word(correction: "Correction") -> Iterator[tuple[int, int, str, float]]:
    """Changes widened to their words. Those of one word are one, with their lowest score."""
    text, changes, number = correction.text, correction.changes, 0
    while number < len(changes):
        place = changes[number].start
        start = place = place - _reach(text[max(place - 20, 0) : place][::-1])
        new, score = "", 1.0
        while True:
            change, number = changes[number], number + 1
            new, place, score = (
                new + text[place : change.start] + change.text,
                change.end,
                min(score, change.score),
            )
            end = place + _reach(text[place : place + 20])
            if number == len(changes) or changes[number].start > end + _reach(text[end : end + 20]):
                break
        yield start, end, new + text[place:end], score


def _reach(text: str) -> int:
    return next(_WORD_END.finditer(text)).end()


def _plain(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))
