"""A dialect is a table of rules, each of which reads one kind of mark."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from birnn.documents.canvas import Canvas, Meaning

DIGITS = "0123456789"
SPACE = "[ \xa0]"
NEWLINE = r"(?:\r\n?|\n)"

Reader = Callable[[re.Match[str], Canvas], Meaning]


class Rule(NamedTuple):
    signs: frozenset[str]  # only a text with one of these characters or strings needs the search
    paint: Callable[[Canvas], None]


def rule(signs: Iterable[str], pattern: str, meaning: Reader | Meaning = "") -> Rule:
    """By default, what matches is not text."""
    read = meaning if callable(meaning) else lambda mark, canvas: meaning
    compiled = re.compile(pattern)
    return Rule(frozenset(signs), lambda canvas: canvas.paint(compiled, read))
