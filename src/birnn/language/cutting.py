"""Cutting seeded gaps into clean text, to fit the mixtures and to evaluate a model."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from birnn.documents.passage import Gap, Passage, Unit
from birnn.language.hiding import Exercise
from birnn.language.script import Script
from birnn.language.sites import CONTEXT, Kind
from birnn.text.folding import LINE_END, LOST, is_on_stone

_LENGTHS = {
    Kind.LETTER: range(1, 2),
    Kind.SHORT: range(2, 4),
    Kind.LONG: range(4, 11),
    Kind.RANGE: range(1, 15),
    Kind.UNKNOWN: range(1, 31),
    Kind.PART: range(1, 11),
}
CUT = (*_LENGTHS, Kind.WORD)
_ATTEMPTS = 20

Span = tuple[int, int, int]  # its start and end, and its length in the gap's unit


class Cutter:
    """Each passage's `known` is one line, as the model reads it."""

    def __init__(self, script: Script, passages: Sequence[Passage], unit: Unit, seed: int) -> None:
        self.script, self.passages, self.unit, self.seed = script, passages, unit, seed
        lines = [passage.known[0] for passage in passages]
        self.text = LINE_END.join(["", *lines, ""])
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=1))

    def cut(
        self, kind: Kind, count: int, lengths: range | None = None, *, off_the_edge: bool = False
    ) -> list[Exercise]:
        """Up to `count` different gaps, each alone in its line and anywhere in the text.

        With `off_the_edge`, some losses take all of a line's start or end.
        """
        random = np.random.default_rng([self.seed, list(Kind).index(kind)])
        text, unit, cuts = self.text, self._unit(kind), {}
        if kind is Kind.WORD or (kind is Kind.PART and self.script.spaced):
            spans = self._words(random, whole=kind is Kind.WORD)
        else:
            spans = self._spans(kind, lengths or _LENGTHS[kind], count * _ATTEMPTS, random)
        for start, end, length in spans:
            if off_the_edge and text.count(LINE_END, start, end) == 1:
                edge = text.index(LINE_END, start)
                start, end = (start, edge) if random.random() < 0.5 else (edge + 1, end)
            answer = text[start:end]
            if not answer or LINE_END in answer or LOST in answer or end >= len(text):
                continue
            if (start, end) in cuts or (kind is Kind.UNKNOWN and answer.isspace()):
                continue
            if unit is Unit.LETTERS and unicodedata.combining(answer[0]):
                continue
            before = text[max(0, start - CONTEXT) : start].rpartition(LINE_END)[2]
            after = text[end : end + CONTEXT].partition(LINE_END)[0]
            gap = Gap(0, 0, *_stated(kind, length, random), unit)
            whole = self.passages[bisect_right(self._starts, start) - 1]
            cuts[start, end] = Exercise(
                replace(whole, known=[before, after], gaps=[gap]), {0: answer}
            )
            if len(cuts) == count:
                break
        return list(cuts.values())

    def _unit(self, kind: Kind) -> Unit:
        if kind in (Kind.WORD, Kind.PART):
            return Unit.WORD
        return Unit.CHARACTERS if kind is Kind.LETTER else self.unit

    def _spans(
        self, kind: Kind, sizes: range, count: int, random: np.random.Generator
    ) -> Iterator[Span]:
        unit, lengths = self._unit(kind), np.array(sizes)
        # Short gaps are the commoner ones, except among those that nobody could measure.
        odds = np.ones(len(lengths)) if kind is Kind.UNKNOWN else 1 / lengths
        draws = random.random((count, 2))
        starts = (draws[:, 0] * len(self.text)).astype(np.int64).tolist()
        drawn = lengths[np.searchsorted(np.cumsum(odds) / odds.sum(), draws[:, 1])].tolist()
        for start, size in zip(starts, drawn, strict=True):
            end = start + size if unit is not Unit.LETTERS else self._after_letters(start, size)
            yield start, end, size

    def _words(self, random: np.random.Generator, *, whole: bool) -> Iterator[Span]:
        found = self.script.word_pattern.finditer(self.text) if self.script.spaced else ()
        words = [word.span() for word in found]
        for start, end in (words[index] for index in random.permutation(len(words))):
            if whole:
                yield start, end, end - start
            elif end - start > 1:
                middle = int(random.integers(start + 1, end))
                yield (start, middle, 0) if random.random() < 0.5 else (middle, end, 0)

    def _after_letters(self, start: int, letters: int) -> int:
        end = start
        while end < len(self.text) and (letters or unicodedata.combining(self.text[end])):
            letters -= is_on_stone(self.text[end])
            end += 1
        return end


def _stated(kind: Kind, length: int, random: np.random.Generator) -> tuple[int | None, int | None]:
    if kind is Kind.RANGE:
        width = int(random.integers(1, max(2, length // 2) + 1))
        shortest = max(1, length - int(random.integers(width + 1)))
        return shortest, shortest + width
    return (length, length) if kind in (Kind.LETTER, Kind.SHORT, Kind.LONG) else (None, None)
