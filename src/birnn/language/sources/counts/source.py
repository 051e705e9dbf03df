"""The counts as a source: they search every gap, and score readings in both directions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.language.sources import base
from birnn.language.sources.base import Batch, Columns, Guide, Proposals, Readings, Scores
from birnn.language.sources.counts import building, smoothing
from birnn.language.sources.counts.halves import NO_GUIDE, Halves, frontier, grow
from birnn.language.sources.counts.joining import Pool, join
from birnn.language.sources.counts.reading import score_rows, states_after
from birnn.language.sources.counts.trie import Trie
from birnn.language.sources.parallel import in_parallel
from birnn.storage import Arrays, DamageError


class Effort(NamedTuple):
    width: int  # of the beam from each side
    listed: tuple[int, ...]  # the most readings to propose, for each band of lengths
    margin: float  # in nats behind the best, past which a reading is not worth scoring
    guided: bool = False


EFFORT = {
    Kind.LETTER: Effort(16, (6,), 6),
    Kind.SHORT: Effort(32, (20,), 8),
    Kind.LONG: Effort(48, (96,), 11, guided=True),
    Kind.WORD: Effort(4, (2,), 3),
    Kind.UNKNOWN: Effort(24, (12, 6, 3, 2), 7),
    Kind.RANGE: Effort(32, (48,), 10, guided=True),
    Kind.PART: Effort(16, (16,), 7),
    Kind.EDGE: Effort(12, (10,), 5),
}
_FEWEST = 6  # readings, whatever the margin


@dataclass(frozen=True)
class _Description:
    """The arrays say it all."""


class Counts(base.StoredSource):
    """A character n-gram model that reads forward (direction 0) or backward (1)."""

    type = "counts"

    def __init__(self, trie: Trie, discounts: np.ndarray, name: str = "counts") -> None:
        self.trie, self.discounts, self.name = trie, discounts, name
        self.order = len(discounts) - 1

    @classmethod
    def of(cls, text: np.ndarray, alphabet_size: int, max_bytes: int, name: str = "counts") -> Self:
        return cls(*building.build(text, alphabet_size, max_bytes), name)

    @cached_property
    def automata(self) -> list[smoothing.Automaton]:
        lengths, *sides = smoothing.sides(self.trie)
        build = partial(smoothing.automaton, self.trie.counts, lengths, self.discounts)
        with ThreadPoolExecutor(len(sides)) as pool:
            return list(pool.map(build, sides))

    def prior(self, kind: Kind) -> dict[str, float]:
        """Counts of another corpus start with a say in the blend alone, where they veto nothing."""
        return {"counts_inside": 0.2, "counts_beyond": 0.2}

    def view(self, batch: Batch) -> "_View":
        return _View(self, batch)

    def pack(self) -> tuple[object, Arrays]:
        return _Description(), {**self.trie.pack(), "discounts": self.discounts}

    @classmethod
    def unpack(cls, name: str, script: Script, fields: Any, arrays: Arrays) -> Self:
        trie = Trie.unpack(arrays)
        if trie.children[0] != len(script.alphabet):
            raise DamageError("the alphabet does not match the counts")
        return cls(trie, arrays["discounts"], name)

    def extended(self, script: Script) -> Self:
        return self.__class__(self.trie.extended(len(script.alphabet)), self.discounts, self.name)


class _View(base.View):
    def __init__(self, counts: Counts, batch: Batch) -> None:
        self.counts, self.batch, self.patterns = counts, batch, batch.patterns
        contexts = self.patterns.beyond[::-1]
        self.states = [states_after(*a, c) for a, c in zip(counts.automata, contexts, strict=True)]

    def propose(self, guides: list[Guide], count: int | None = None) -> Proposals:
        effort = EFFORT[self.batch.kind]
        if count:
            effort = Effort(count, (count,), np.inf)
        pool = self._search(effort, guides if effort.guided else [])
        order = np.argsort(-pool.scores, axis=2, kind="stable")
        scores = np.take_along_axis(pool.scores, order, 2).astype(np.float64)
        best = scores.max((1, 2), keepdims=True).clip(min=-1e3)
        ranks = np.arange(scores.shape[2])
        always = np.array([_FEWEST, 1, 1, 1])[: len(effort.listed), None]
        worthy = (scores >= best - effort.margin) | (ranks < always)
        listed = worthy & (ranks < np.array(effort.listed)[:, None]) & np.isfinite(scores)
        sites, bands, _ = listed.nonzero()
        texts = iter(self.batch.rules.alphabet.decode(pool.rows[sites, bands, order[listed]]))
        by_site = [[next(texts) for _ in range(size)] for size in listed.sum((1, 2)).tolist()]
        shares = np.exp(scores - best)
        total = shares.sum((1, 2)).clip(min=1)
        signs = {
            "left_out": np.log((shares * ~listed).sum((1, 2)) / total + 1e-3),
            f"{self.counts.name}_fit": (best.ravel() + np.log(total)).clip(min=-30),
        }
        return Proposals(by_site, signs)

    def score(self, readings: Readings, so_far: Columns) -> Scores:
        sides = zip(self.counts.automata, self.states, readings.rows, strict=True)
        steps = [score_rows(*a, states[readings.owners], rows) for a, states, rows in sides]
        return Scores(base.summed(self.counts.name, steps, readings.lengths), steps)

    def _search(self, effort: Effort, guides: list[Guide]) -> Pool:
        patterns, automata, width = self.patterns, self.counts.automata, effort.width
        halves = [Halves.start(patterns, states, width) for states in self.states]
        pool = Pool.empty(halves[0], [2 * count for count in effort.listed])
        sites = len(patterns.most)
        growers = [partial(grow, *automata[d], patterns, d, halves[d], width) for d in (0, 1)]
        for guide, grower, side in zip(guides, growers, halves, strict=False):
            grower(guide.expectations(), 0, sites)
            while len((growing := frontier(side, width))[0]):
                guide.follow(*growing)
                grower(guide.expectations(), 0, sites)

        def finish(first: int, last: int) -> None:
            for grower in () if guides else growers:
                grower(NO_GUIDE, first, last)
            join(*automata[0], patterns, halves[0], halves[1], pool, first, last)

        in_parallel(finish, sites)
        return pool
