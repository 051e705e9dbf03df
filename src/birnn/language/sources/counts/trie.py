"""How often each n-gram of a corpus occurs. One table serves both reading directions."""

from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled
from birnn.storage import DamageError
from birnn.text.alphabet import BOUNDARY, UNKNOWN

_SATURATED = np.iinfo(np.uint8).max


class Trie(NamedTuple):
    """N-grams by length, then alphabetically; the first is the empty one.

    Every symbol has a unigram, and an n-gram's prefix and suffix are always present.
    """

    symbols: np.ndarray  # its last symbol
    children: np.ndarray  # how many n-grams extend it to the right
    counts: np.ndarray

    def parents(self) -> np.ndarray:
        """Each n-gram without its last symbol."""
        nodes = np.arange(len(self.children), dtype=np.int32)
        return np.concatenate([nodes[:1], np.repeat(nodes, self.children)])

    def subset(self, keep: np.ndarray) -> "Trie":
        children = np.bincount(self.parents()[1:][keep[1:]], minlength=len(keep))
        return Trie(self.symbols[keep], children[keep].astype(np.int32), self.counts[keep])

    def extended(self, alphabet_size: int) -> "Trie":
        """With a unigram, never seen, for each further symbol."""
        known = int(self.children[0])
        new = np.arange(known, alphabet_size)
        children = np.insert(self.children, known + 1, 0 * new)
        children[0] = alphabet_size
        symbols = np.insert(self.symbols, known + 1, new)
        return Trie(symbols, children, np.insert(self.counts, known + 1, 0 * new))

    def pack(self) -> dict[str, np.ndarray]:
        """Three bytes an n-gram for most alphabets: the few large counts stand apart."""
        return {
            "symbols": self.symbols.astype(self._narrow),
            "children": self.children.astype(self._narrow),
            "small_counts": np.minimum(self.counts, _SATURATED).astype(np.uint8),
            "large_counts": self.counts[self.counts >= _SATURATED],
        }

    def packed_bytes(self) -> np.ndarray:
        """What `pack` spends on each n-gram."""
        large = (self.counts >= _SATURATED).astype(np.uint8)
        return 2 * self._narrow.itemsize + 1 + self.counts.itemsize * large

    @property
    def _narrow(self) -> np.dtype:
        return np.min_scalar_type(int(self.children[0]))

    @classmethod
    def unpack(cls, arrays: dict[str, np.ndarray]) -> "Trie":
        symbols, children, counts = (
            arrays[name].astype(np.int32) for name in ("symbols", "children", "small_counts")
        )
        counts[counts == _SATURATED] = arrays["large_counts"]
        # Compiled code trusts these arrays with its indices.
        whole = len(symbols) == len(children) == len(counts) == children.sum() + 1
        if not whole or symbols.max() >= children[0] or children.min() < 0:
            raise DamageError("the n-gram table is inconsistent")
        return cls(symbols, children, counts)


def count_ngrams(text: np.ndarray, alphabet_size: int, min_counts: list[int]) -> Trie:
    """Count n-grams of each length that occur at least `min_counts[length - 1]` times.

    None holds an unknown symbol or reaches across the end of a line.
    """
    text = np.concatenate([text, [UNKNOWN]], dtype=np.uint16, casting="unsafe")
    starts = np.arange(len(text) - 1, dtype=np.int32)
    occurrences = np.array([len(starts)], np.int32)
    symbols, counts = [np.zeros(1, np.int32)], [occurrences]
    children: list[np.ndarray] = []
    for depth, min_count in enumerate(min_counts):
        level = _extend(text, starts, occurrences, depth, min_count, alphabet_size)
        starts, occurrences = level[3:]
        for column, values in zip((symbols, children, counts), level, strict=False):
            column.append(values)
    children.append(np.zeros_like(symbols[-1]))
    return Trie(*map(np.concatenate, (symbols, children, counts)))


@compiled
def _extend(
    text: np.ndarray,
    starts: np.ndarray,
    occurrences: np.ndarray,
    depth: int,
    min_count: int,
    alphabet_size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """One pass of a radix sort: split each n-gram's run of `starts` by the symbol that follows."""
    capacity = len(starts) // max(min_count, 1) + alphabet_size
    symbols, counts = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    open_counts = np.empty(capacity, np.int32)
    children = np.zeros(len(occurrences), np.int32)
    sorted_starts = np.empty_like(starts)
    following = np.empty(len(starts), np.uint16)
    for i in range(len(starts)):
        following[i] = text[starts[i] + depth]
    tally, cursor = np.zeros(alphabet_size, np.int32), np.empty(alphabet_size, np.int32)
    seen = np.arange(alphabet_size).astype(np.int32)
    first = nodes = written = 0
    for parent in range(len(occurrences)):
        last = first + occurrences[parent]
        distinct = alphabet_size if depth == 0 else 0
        for i in range(first, last):
            symbol = following[i]
            if tally[symbol] == 0 and depth > 0:
                place = distinct
                while place > 0 and seen[place - 1] > symbol:
                    seen[place] = seen[place - 1]
                    place -= 1
                seen[place] = symbol
                distinct += 1
            tally[symbol] += 1
        for k in range(distinct):
            symbol = seen[k]
            count = 0 if symbol == UNKNOWN else tally[symbol]
            tally[symbol], cursor[symbol] = 0, -1
            if depth == 0 or count >= min_count:
                closed = count == 0 or (symbol == BOUNDARY and depth > 0)
                symbols[nodes], counts[nodes] = symbol, count
                open_counts[nodes] = 0 if closed else count
                if not closed:
                    cursor[symbol] = written
                    written += count
                children[parent] += 1
                nodes += 1
        for i in range(first, last):
            place = cursor[following[i]]
            if place >= 0:
                sorted_starts[place] = starts[i]
                cursor[following[i]] = place + 1
        first = last
    return (
        symbols[:nodes].copy(),
        children,
        counts[:nodes].copy(),
        sorted_starts[:written],
        open_counts[:nodes],
    )
