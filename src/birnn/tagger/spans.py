"""Labels that mark spans: BIO, BIOES and their kin."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

OUTSIDE = "O"
OUTSIDES = (OUTSIDE, "o", "0", "_")
UNLABELLED = ""  # in a file's own labels, a word that is neither learned nor scored
_LETTER, _MARK, _KIND = "(?P<letter>[BIMELSU])", "(?P<mark>[-_])", "(?P<kind>.+)"
_PREFIXED = re.compile(f"{_LETTER}(?:{_MARK}{_KIND})?", re.IGNORECASE | re.ASCII)
_SUFFIXED = re.compile(f"{_KIND}{_MARK}{_LETTER}", re.IGNORECASE | re.ASCII)
_OPENING, _CLOSING = "BSU", "ELSU"


class Span(NamedTuple):
    kind: str
    start: int
    stop: int


class Spelling(NamedTuple):
    """B-PER, b_PER or PER-B."""

    mark: str = "-"
    suffixed: bool = False
    lower: bool = False

    def write(self, letter: str, kind: str) -> str:
        letter = letter.lower() if self.lower else letter
        return (
            self.mark.join((kind, letter) if self.suffixed else (letter, kind)) if kind else letter
        )


class Parts(NamedTuple):
    letter: str  # a capital
    kind: str
    spelling: Spelling


@lru_cache(maxsize=1 << 14)
def parse(label: str, suffixed: bool = False) -> Parts | None:
    """None unless the label is within a span. `suffixed` settles one such as E-MAIL-B."""
    for pattern in (_SUFFIXED, _PREFIXED) if suffixed else (_PREFIXED, _SUFFIXED):
        if match := pattern.fullmatch(label):
            spelling = Spelling(
                match["mark"] or "-", pattern is _SUFFIXED, match["letter"].islower()
            )
            return Parts(match["letter"].upper(), match["kind"] or "", spelling)
    return None


def is_span_label(label: str) -> bool:
    return label in OUTSIDES or parse(label) is not None


def find_spans(labels: Sequence[str], *, suffixed: bool = False) -> list[Span]:
    """As conlleval reads them: a label that continues nothing opens a span."""
    spans: list[Span] = []
    previous = None
    for index, label in enumerate(labels):
        if parts := parse(label, suffixed):
            is_open = previous and previous.letter not in _CLOSING and previous.kind == parts.kind
            if is_open and parts.letter not in _OPENING:
                spans[-1] = spans[-1]._replace(stop=index + 1)
            else:
                spans.append(Span(parts.kind, index, index + 1))
        previous = parts
    return spans


@dataclass(frozen=True)
class Scheme:
    """The letter for each place in a span. In BIO they are B, I, I and B."""

    first: str
    inner: str
    last: str
    only: str
    outside: str
    spelling: Spelling

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Scheme | None":
        """None for labels that mark no spans, such as parts of speech."""
        distinct = sorted(set(labels))
        if not all(map(is_span_label, distinct)):
            return None
        sides = Counter(parts.spelling.suffixed for parts in map(parse, distinct) if parts)
        suffixed = sides[True] > sides[False]
        within = [parts for label in distinct if (parts := parse(label, suffixed))]
        letters = {parts.letter for parts in within}
        # Bare small letters are more often parts of speech or classes.
        if not letters & set("BISU") or all(p.spelling.lower and not p.kind for p in within):
            return None

        def used(choices: str, otherwise: str) -> str:
            return next((letter for letter in choices if letter in letters), otherwise)

        inner = used("IM", "I")
        first, last = used("B", inner), used("EL", inner)
        only = used("SU", last if first == inner else first)
        outside = next((label for label in OUTSIDES if label in distinct), OUTSIDE)
        [(spelling, _)] = Counter(parts.spelling for parts in within).most_common(1)
        return cls(first, inner, last, only, outside, spelling)

    def spans(self, labels: Sequence[str]) -> list[Span]:
        return find_spans(labels, suffixed=self.spelling.suffixed)

    def repair(self, labels: Sequence[str]) -> list[str]:
        """The same spans, validly written. This turns IOB1 into BIO."""
        repaired = [self.outside] * len(labels)
        for kind, start, stop in self.spans(labels):
            inner = self.inner * (stop - start - 2)
            letters = self.only if stop - start == 1 else self.first + inner + self.last
            repaired[start:stop] = [self.spelling.write(letter, kind) for letter in letters]
        return repaired

    def complete(self, labels: Iterable[str]) -> set[str]:
        """The labels that `repair` writes for spans of these kinds, of any length."""
        letters = (self.first, self.inner, self.last, self.only)
        kinds = {self._parts(label) for label in labels}
        return {
            self.outside if found == OUTSIDE else self.spelling.write(letter, kind)
            for letter in letters
            for found, kind in kinds
        }

    def allows(self, previous: str, label: str) -> bool:
        """Whether `label` may follow `previous`. A sentence has OUTSIDE before and after it."""
        (before, open_kind), (letter, kind) = self._parts(previous), self._parts(label)
        ends = before in (OUTSIDE, self.last, self.only)
        begins = letter in (OUTSIDE, self.first, self.only)
        continues = before in (self.first, self.inner) and letter in (self.inner, self.last)
        return (ends and begins) or (continues and open_kind == kind)

    def _parts(self, label: str) -> tuple[str, str]:
        parts = parse(label, self.spelling.suffixed)
        return (parts.letter, parts.kind) if parts else (OUTSIDE, "")
