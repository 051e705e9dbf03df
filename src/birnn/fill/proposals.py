"""The cheap first stage: readings from the counts and the two-sided heads, roughly ranked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from birnn.fill.counts import Counts
from birnn.fill.heads import Head
from birnn.fill.script import APOSTROPHE, Script
from birnn.fill.sites import REACH, Kind, Reading, Site, Slot, mirror
from birnn.text.alphabet import RESERVED
from birnn.text.folding import LINE_END, is_letter


class Effort(NamedTuple):
    beam: int  # readings that the counts propose from each side
    from_head: int  # and that a two-sided head proposes
    shortlist: int  # the best of them all, which the network scores
    head_share: float = 0.6  # of the rough score that picks those, where a head applies


EFFORT = {
    Kind.LETTER: Effort(16, 16, 8),
    Kind.SHORT: Effort(64, 0, 24),
    Kind.LONG: Effort(128, 0, 32),
    Kind.WORD: Effort(16, 48, 12),
    Kind.UNKNOWN: Effort(96, 0, 32),
}


@dataclass
class Shortlist:
    """Readings for the network to score. Those after the first `searched` were asked for."""

    readings: list[Reading]
    searched: int
    left_out: float  # the rough probability of the readings that were found but not listed


class Proposer:
    def __init__(self, script: Script, counts: Counts, markup: str) -> None:
        self.script, self.counts, self.alphabet = script, counts, script.alphabet
        self.banned = frozenset(markup + RESERVED)
        permitted = ~script.mask(markup + RESERVED)
        letters = script.mask(self.alphabet.letters + APOSTROPHE)
        self._allowed = np.stack([permitted, permitted & letters])

    def shortlist(
        self, site: Site, effort: Effort, head: Head | None, wanted: int, offered: Sequence[Reading]
    ) -> Shortlist:
        """Each gap should get `wanted` readings."""
        found = self._search(site, max(effort.beam, wanted))
        if head is not None:
            found += self._from_head(site, head, max(effort.from_head, wanted))
        pool = [reading for reading in dict.fromkeys(found) if self._fits(site, reading)]
        scores = self._rough_scores(site, pool) if pool else np.zeros(0)
        if head is not None and pool:
            scores += effort.head_share * (head.log_probs([text for (text,) in pool]) - scores)
        order = np.argsort(-scores, kind="stable")
        ranked = [pool[index] for index in order]
        weights = np.exp(scores[order] - scores.max(initial=-np.inf))
        left_out = weights[effort.shortlist :].sum() / max(weights.sum(), 1)
        searched = ranked[: effort.shortlist]
        readings = list(dict.fromkeys([*searched, *_varied(ranked, wanted), *offered]))
        return Shortlist(readings, len(searched), left_out)

    def first_guess(self, site: Site) -> list[Reading]:
        """From the counts alone, best first."""
        return self.shortlist(site, EFFORT[site.kind], None, 1, ()).readings

    def log_probs(self, site: Site, readings: Sequence[Reading]) -> list[np.ndarray]:
        """By the counts, in each direction: a row for each reading and the text beyond it."""
        spans = [site.span(reading) for reading in readings]
        return [
            self.counts.log_probs(
                direction,
                self.alphabet.ids(side.before),
                self.alphabet.encode(site.continuations(spans, direction)),
            )
            for direction, side in enumerate(site.sides)
        ]

    def _search(self, site: Site, width: int) -> list[Reading]:
        found: list[Reading] = []
        for direction, side in enumerate(site.sides):
            rows = self.counts.search(
                direction,
                self.alphabet.ids(side.before),
                np.array([slot[:2] for slot in side.slots]),
                self._allowed[[int(slot.word) for slot in side.slots]],
                self.alphabet.encode([*side.between, side.after[:REACH]]),
                width,
            )
            readings = (tuple(row.split(LINE_END)[:-1]) for row in self.alphabet.decode(rows))
            found += map(mirror, readings) if direction else readings
        return found

    def _from_head(self, site: Site, head: Head, count: int) -> list[Reading]:
        longest, texts = site.slots[0].longest, head.best(count)
        return [(text,) for text in texts if len(text) <= longest and self.banned.isdisjoint(text)]

    def _rough_scores(self, site: Site, pool: list[Reading]) -> np.ndarray:
        forward, backward = self.log_probs(site, pool)
        return (forward.sum(1) + backward.sum(1)) / 2

    @staticmethod
    def _fits(site: Site, reading: Reading) -> bool:
        if len(reading) == 1:
            return _plausible(site.slots[0], site.before, reading[0], site.after)
        lefts, rights = (site.before, *site.between), (*site.between, site.after)
        return all(map(_plausible, site.slots, lefts, reading, rights))


def _plausible(slot: Slot, before: str, text: str, after: str) -> bool:
    """A gap of unknown length is more than a space, and a word's apostrophe is inside it."""
    if not slot.word:
        return slot.shortest == slot.longest or not text.isspace()
    whole = f"{before[-1:]}{text}{after[:1]}"
    return APOSTROPHE not in text or all(
        0 < place < len(whole) - 1 and is_letter(whole[place - 1]) and is_letter(whole[place + 1])
        for place in range(len(before[-1:]), len(before[-1:]) + len(text))
        if whole[place] == APOSTROPHE
    )


def _varied(ranked: list[Reading], wanted: int) -> Iterable[Reading]:
    """For each gap, the best joint reading for each of its `wanted` best texts."""
    for gap in range(len(ranked[0]) if ranked else 0):
        best: dict[str, Reading] = {}
        for reading in ranked:
            if len(best) == wanted:
                break
            best.setdefault(reading[gap], reading)
        yield from best.values()
