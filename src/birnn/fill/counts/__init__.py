"""Smoothed n-gram counts. On a few megabytes of text they are as strong as the network."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np

from birnn.fill.counts import building, search, smoothing
from birnn.fill.counts.trie import Trie


class Counts:
    """A character n-gram model that reads forward (direction 0) or backward (1)."""

    def __init__(self, trie: Trie, discounts: np.ndarray) -> None:
        self.trie, self.discounts = trie, discounts
        self.order = len(discounts) - 1

    @classmethod
    def of(cls, text: np.ndarray, alphabet_size: int, max_bytes: int) -> "Counts":
        return cls(*building.build(text, alphabet_size, max_bytes))

    def pack(self) -> dict[str, np.ndarray]:
        return {**self.trie.pack(), "discounts": self.discounts}

    @classmethod
    def unpack(cls, arrays: dict[str, np.ndarray]) -> "Counts":
        return cls(Trie.unpack(arrays), arrays["discounts"])

    def log_probs(self, direction: int, context: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each symbol of each padded row, read after the context."""
        return search.score_rows(*self._automata[direction], context[-self.order :], rows)

    def search(
        self,
        direction: int,
        context: np.ndarray,
        lengths: np.ndarray,
        allowed: np.ndarray,
        known: np.ndarray,
        width: int,
    ) -> np.ndarray:
        """See `search.beam_search`."""
        automaton = self._automata[direction]
        return search.beam_search(
            *automaton, context[-self.order :], lengths, allowed, known, width
        )

    @cached_property
    def _automata(self) -> list[smoothing.Automaton]:
        lengths, *sides = smoothing.sides(self.trie)
        build = partial(smoothing.automaton, self.trie.counts, lengths, self.discounts)
        with ThreadPoolExecutor(len(sides)) as pool:
            return list(pool.map(build, sides))
