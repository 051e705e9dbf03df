"""Cutting seeded gaps into clean text, to fit the mixtures and to evaluate a model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from birnn.fill.passage import Passage
from birnn.fill.script import Script
from birnn.fill.sites import CONTEXT, Kind, Site, Slot
from birnn.text.folding import LINE_END, LOST
from birnn.text.notation import DEFAULT_MAX_LENGTH

_LENGTHS = {Kind.LETTER: (1, 1), Kind.SHORT: (2, 3), Kind.LONG: (4, 10), Kind.UNKNOWN: (1, 10)}
_ATTEMPTS = 20


class Cut(NamedTuple):
    passage: Passage
    answer: str

    @property
    def site(self) -> Site:
        return self.passage.site(range(1))


def cut_gaps(script: Script, lines: Sequence[str], kind: Kind, count: int, seed: int) -> list[Cut]:
    """Up to `count` different gaps, each alone in its line and anywhere in the text."""
    text = LINE_END.join(["", *lines, ""])
    cuts: dict[tuple[int, int], Cut] = {}
    for start, end in _spans(script, text, kind, count * _ATTEMPTS, seed):
        answer = text[start:end]
        if LINE_END in answer or LOST in answer or end >= len(text) or (start, end) in cuts:
            continue
        if kind is Kind.UNKNOWN and answer.isspace():
            continue
        exact = kind not in (Kind.WORD, Kind.UNKNOWN)
        slot = (
            Slot(len(answer), len(answer))
            if exact
            else Slot(1, DEFAULT_MAX_LENGTH, kind is Kind.WORD)
        )
        before = text[max(0, start - CONTEXT) : start].rpartition(LINE_END)[2]
        after = text[end : end + CONTEXT].partition(LINE_END)[0]
        cuts[start, end] = Cut(Passage(script, [before, after], [slot]), answer)
        if len(cuts) == count:
            break
    return list(cuts.values())


def _spans(
    script: Script, text: str, kind: Kind, count: int, seed: int
) -> Iterator[tuple[int, int]]:
    random = np.random.default_rng([seed, list(Kind).index(kind)])
    if kind is Kind.WORD:
        words = (
            [word.span() for word in script.word_pattern.finditer(text)] if script.spaced else []
        )
        return (words[index] for index in random.permutation(len(words)))
    shortest, longest = _LENGTHS[kind]
    lengths = np.arange(shortest, longest + 1)
    odds = 1 / lengths  # short gaps are the commoner ones
    draws = random.random((count, 2))
    starts = (draws[:, 0] * len(text)).astype(np.int64)
    ends = starts + lengths[np.searchsorted(np.cumsum(odds) / odds.sum(), draws[:, 1])]
    return zip(starts.tolist(), ends.tolist(), strict=True)
