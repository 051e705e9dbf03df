"""Labels that mark spans: BIO, BIOES and their kin."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

OUTSIDE = "O"
_SPAN_LABEL = re.compile(r"[BIMELSU](-.+)?")
_OPENING, _CLOSING = "BSU", "ELSU"


class Span(NamedTuple):
    kind: str
    start: int
    stop: int


def is_span_label(label: str) -> bool:
    return label == OUTSIDE or _SPAN_LABEL.fullmatch(label) is not None


def find_spans(labels: Sequence[str]) -> list[Span]:
    """As conlleval reads them: a label that continues nothing opens a span."""
    spans: list[Span] = []
    previous = OUTSIDE
    for index, label in enumerate(labels):
        if label != OUTSIDE:
            is_open = previous != OUTSIDE and previous[0] not in _CLOSING
            if is_open and label[0] not in _OPENING and label[2:] == previous[2:]:
                spans[-1] = spans[-1]._replace(stop=index + 1)
            else:
                spans.append(Span(label[2:], index, index + 1))
        previous = label
    return spans


@dataclass(frozen=True)
class Scheme:
    """The letter for each place in a span. In BIO they are B, I, I and B."""

    first: str
    inner: str
    last: str
    only: str

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Scheme | None":
        """None for labels that mark no spans, such as parts of speech."""
        distinct = set(labels)
        letters = {label[0] for label in distinct}
        if not all(map(is_span_label, distinct)) or not letters & set("BISU"):
            return None

        def used(choices: str, otherwise: str) -> str:
            return next((letter for letter in choices if letter in letters), otherwise)

        inner = used("IM", "I")
        first, last = used("B", inner), used("EL", inner)
        return cls(first, inner, last, used("SU", last if first == inner else first))

    def repair(self, labels: Sequence[str]) -> list[str]:
        """The same spans, validly written. This turns IOB1 into BIO."""
        repaired = [OUTSIDE] * len(labels)
        for kind, start, stop in find_spans(labels):
            inner = self.inner * (stop - start - 2)
            letters = self.only if stop - start == 1 else self.first + inner + self.last
            repaired[start:stop] = [_label(letter, kind) for letter in letters]
        return repaired

    def complete(self, labels: Iterable[str]) -> set[str]:
        """The labels, and any more that a span of some length would need."""
        distinct = set(labels)
        letters = (self.first, self.inner, self.last, self.only)
        kinds = {label[2:] for label in distinct - {OUTSIDE}}
        return distinct | {_label(letter, kind) for letter in letters for kind in kinds}

    def allows(self, previous: str, label: str) -> bool:
        """Whether `label` may follow `previous`. A sentence has OUTSIDE before and after it."""
        ends = previous[0] in (OUTSIDE, self.last, self.only)
        begins = label[0] in (OUTSIDE, self.first, self.only)
        continues = previous[0] in (self.first, self.inner) and label[0] in (self.inner, self.last)
        return (ends and begins) or (continues and previous[2:] == label[2:])


def _label(letter: str, kind: str) -> str:
    return f"{letter}-{kind}" if kind else letter
