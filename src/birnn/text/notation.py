"""The one reader of gaps, shared by training, filling and evaluation."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from birnn.errors import InputError
from birnn.text import leiden
from birnn.text.folding import LOST, fold
from birnn.text.gaps import Gap, GappedText

MAX_GAP = 100
DEFAULT_MAX_LENGTH = 20
NOTATIONS = ("default", "leiden")

_BLANK = "____"
_LONGEST_BLANK = 24  # more underscores than this are a rule
_WORD_MARKS = ("[MASK]", "<mask>")


@dataclass(frozen=True)
class Notation:
    """How gaps are written.

    >>> Notation(gap_char="#").read("a##d")
    GappedText(known=['a', 'd'], gaps=[Gap(start=1, end=3, shortest=2, longest=2, ...)])
    """

    name: str = "default"
    gap_char: str | None = None
    max_length: int = DEFAULT_MAX_LENGTH

    def __post_init__(self) -> None:
        if self.name not in NOTATIONS:
            raise InputError(f"unknown notation {self.name!r}; choose {' or '.join(NOTATIONS)}")
        if self.gap_char is not None and (len(self.gap_char) != 1 or self.gap_char.isspace()):
            raise InputError(f"the gap character must be one visible character: {self.gap_char!r}")
        if not 1 <= self.max_length <= MAX_GAP:
            raise InputError(f"the maximum length must be 1 to {MAX_GAP}, not {self.max_length}")

    @property
    def markup(self) -> str:
        """The characters that no proposal may hold."""
        return "_" + (self.gap_char or "") + (leiden.MARKUP if self.name == "leiden" else "")

    def read(self, text: str) -> GappedText:
        """Split a text at its gaps."""
        known: list[list[str]] = [[]]
        gaps, position = [], 0
        for gap in self._marks(text):
            if gap.start < position:
                continue
            known[-1].append(text[position : gap.start])
            position = gap.end
            if gap.longest:
                gaps.append(gap)
                known.append([])
            else:
                known[-1].append(LOST)
        known[-1].append(text[position:])
        stretches = [self.clean("".join(parts)) for parts in known]
        stretches[0] = stretches[0].lstrip()
        stretches[-1] = stretches[-1].rstrip()
        return GappedText(stretches, gaps)

    def clean(self, text: str) -> str:
        """Text with no gap in it, as a model reads it."""
        return fold(leiden.strip_markup(text) if self.name == "leiden" else text)

    def _marks(self, text: str) -> list[Gap]:
        # Searching for each mark as a substring is many times faster than the pattern.
        marks = list(self._plain_marks(text)) if any(s in text for s in self._signs) else []
        if self.name != "leiden":
            return marks
        spans = list(leiden.stretches(text)) if marks else []
        starts = [start for start, _, _ in spans]
        marks = [m._replace(bracket=not spans[bisect_right(starts, m.start) - 1][2]) for m in marks]
        return sorted([*marks, *leiden.find_marks(text, self.max_length)], key=lambda m: m.start)

    def _plain_marks(self, text: str) -> Iterator[Gap]:
        for match in self._pattern.finditer(text):
            count = len(match[0])
            if match.lastgroup == "exact":
                yield Gap(*match.span(), count, count)
            elif match.lastgroup == "replaced":
                yield Gap(*match.span(), count, 3 * count)
            elif match.lastgroup == "word" and count <= _LONGEST_BLANK:
                yield Gap(*match.span(), 1, self.max_length, word=True)

    @cached_property
    def _signs(self) -> list[str]:
        return ["___", LOST, *_WORD_MARKS, *(self.gap_char or "")]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        doubts = r"(?P<doubt>\([?!]\))|" if self.name == "leiden" else ""
        exact = f"(?P<exact>{re.escape(self.gap_char)}+)|" if self.gap_char else ""
        rule = rf"(?P<rule>^[ \t]*+(?!{_BLANK}[ \t\r]*$)_{{3,}}+[ \t\r]*$)"
        word = "|".join(["_{3,}", *map(re.escape, _WORD_MARKS)])
        pattern = f"{doubts}{exact}{rule}|(?P<word>{word})|(?P<replaced>{LOST}+)"
        return re.compile(pattern, re.MULTILINE)


def split_texts(lines: Iterable[str], *, paragraphs: bool) -> Iterator[tuple[str, str]]:
    """Each text with the line end after it: a line, or the lines up to a blank one."""
    for text in _paragraphs(lines) if paragraphs else lines:
        body = text.rstrip("\r\n")
        yield body, text[len(body) :]


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for line in lines:
        if not line.isspace():
            held.append(line)
            continue
        if held:
            yield "".join(held)
            held.clear()
        yield line
    if held:
        yield "".join(held)
