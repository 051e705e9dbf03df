"""The user's passages, and those among them that support a reading."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Indel

from birnn.documents.passage import Passage
from birnn.errors import InputError
from birnn.language.bare import GREEK_LETTERS
from birnn.language.script import Script
from birnn.language.sites import Origin, Site
from birnn.language.sources.corpus.index import NEIGHBOURS, Index, matches
from birnn.language.sources.corpus.source import CorpusSource
from birnn.text.folding import LINE_END, LOST
from birnn.text.streams import in_parts

MAX_CHARACTERS = 200_000_000
_PART = 1 << 13  # characters, whose passages are freed before they grow old
_LISTED = 3
_SHORTEST_MATCH = 8  # characters, with the reading
_SHORTEST_CONTEXT = 3
_EXCERPT = 50  # characters on each side
_LONGEST_ALIGNED = 10_000  # a longer passage is quoted as the model reads it
_ROUND_BRACKETS = re.compile(r"\([^()]*\)")


@dataclass(frozen=True, slots=True)
class Parallel:
    id: str
    text: str  # an excerpt, as the user's file has it: an editor's brackets show
    start: int  # of the reading in it
    end: int


class Library:
    """A corpus's passages, indexed as a model reads them."""

    def __init__(self, script: Script, passages: Iterable[Passage]) -> None:
        self.script = script
        # Flat lists: an object for each passage would keep the garbage collector busy.
        self._names: list[str] = []  # each passage's id, and then its text
        lines: list[str] = []
        size = 0
        for part in in_parts(passages, lambda passage: len(passage.text), _PART):
            self._names += (name for passage in part for name in (passage.id, passage.text))
            block = script.adapt(LINE_END.join(LOST.join(passage.known) for passage in part))
            lines += block.split(LINE_END)
            if (size := size + len(block)) > MAX_CHARACTERS:
                raise InputError(f"--corpus takes up to {MAX_CHARACTERS:,} characters")
        self._text = LINE_END.join(["", *lines, ""])
        if not self._text.strip() or script.is_foreign(self._text[:: len(self._text) // 9999 + 1]):
            raise InputError("--corpus holds no text in the model's alphabet")
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=1))
        self._last: dict[str, int] = {}
        self._earlier = []  # for each name, the place of the same one before it
        for place, name in enumerate(self._names):
            self._earlier.append(self._last.get(name, -1))
            self._last[name] = place
        self.source = CorpusSource(Index.of(script.alphabet.ids(self._text)), self._edges_of)

    def parallels(self, readings: list[tuple[Site, str]]) -> list[list[Parallel]]:
        """For each site's reading, the passages that have it amid the most of its context."""
        if not readings:
            return []
        alphabet, found = self.script.alphabet, np.empty((4 * NEIGHBOURS, 3), np.int64)
        around = self.source.surroundings([site for site, _ in readings], alphabet)
        lists = []
        for number, (_, reading) in enumerate(readings):
            count = matches(self.source.index, around, number, alphabet.ids(reading), found)
            ranked = sorted(found[:count].tolist(), key=lambda m: (-(1 + m[1]) * (1 + m[2]), m[0]))
            least = max(_SHORTEST_CONTEXT, _SHORTEST_MATCH - len(reading))
            best: dict[int, int] = {}
            for start, left, right in ranked:
                if left + right >= least and len(best) < _LISTED:
                    best.setdefault(bisect_right(self._starts, start) - 1, start)
            lists.append([self._quote(*place, len(reading)) for place in best.items()])
        return lists

    def _edges_of(self, origin: Origin) -> list[int]:
        """A passage is the same one if it has the same id, or the same text under another."""
        numbers = sorted({number for name in origin if name for number in self._named(name)})
        return [edge for n in numbers for edge in (self._starts[n], self._starts[n + 1] - 1)]

    def _named(self, name: str) -> Iterator[int]:
        place = self._last.get(name, -1)
        while place >= 0:
            yield place // 2
            place = self._earlier[place]

    def _quote(self, number: int, place: int, length: int) -> Parallel:
        name, text = self._names[2 * number : 2 * number + 2]
        first, last = self._starts[number], self._starts[number + 1] - 1
        if len(text) > _LONGEST_ALIGNED:
            first, last = max(first, place - 2 * _EXCERPT), min(last, place + length + 2 * _EXCERPT)
            text = self._text[first:last]
        start, end = self._aligned(self._text[first:last], text, place - first, length)
        left, right = max(0, start - _EXCERPT), end + _EXCERPT
        opening, closing = "…" * (left > 0), "…" * (right < len(text))
        shift = len(opening) - left
        return Parallel(name, opening + text[left:right] + closing, start + shift, end + shift)

    def _aligned(self, line: str, text: str, start: int, length: int) -> tuple[int, int]:
        """Where a part of the model's line stands in the user's text."""
        if self.script.abbreviated:
            text = _ROUND_BRACKETS.sub(lambda expansion: "\0" * len(expansion[0]), text)
        blocks = Indel.editops(line, text.translate(GREEK_LETTERS)).as_matching_blocks()
        end = start + length
        inside = [b for b in blocks if b.a < end and b.a + b.size > start]
        if not inside:
            return (place := next(b.b for b in blocks if b.a >= start)), place
        first, last = inside[0], inside[-1]
        return first.b + max(0, start - first.a), last.b + min(last.size, end - last.a)
