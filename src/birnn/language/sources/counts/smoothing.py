"""Interpolated Kneser-Ney probabilities from pruned counts, as an automaton for each direction.

An n-gram that was pruned hands its whole count to its shorter forms (Siivola, Hirsimäki and
Virpioja's revised Kneser pruning), so a small table still gives a proper distribution.
"""

from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled
from birnn.language.sources.counts.trie import Trie
from birnn.text.alphabet import UNKNOWN

# A state is a context. Its edges run from `first` to the next state's, sorted by symbol.
STATE = np.dtype([("first", "i4"), ("shorter", "i4"), ("backoff", "f4")])
EDGE = np.dtype([("symbol", "i4"), ("target", "i4"), ("log_prob", "f4")])

AFTER_A_LOSS = 1 + UNKNOWN  # the state in which nothing is known of the text before

_NEVER_PREDICTED = 2  # padding and the unknown symbol
_COMMON_SHARE, _COMMON_COUNT = 2e-5, 4  # a context's least share of the corpus, and least count


class Automaton(NamedTuple):
    states: np.ndarray
    edges: np.ndarray


class Side(NamedTuple):
    """The n-grams as one direction reads them."""

    symbols: np.ndarray  # the symbol read last
    contexts: np.ndarray  # the n-gram without that symbol
    shorter: np.ndarray  # the n-gram without the symbol read first


def sides(trie: Trie) -> tuple[np.ndarray, Side, Side]:
    """The n-grams' lengths, and their forward and backward sides."""
    parents = trie.parents()
    lengths, suffixes, initials = _link(trie.symbols, trie.children, parents)
    return lengths, Side(trie.symbols, parents, suffixes), Side(initials, suffixes, parents)


def automaton(
    counts: np.ndarray, lengths: np.ndarray, discounts: np.ndarray, side: Side
) -> Automaton:
    """`discounts[n]` is taken from n-grams that were seen once, twice, and more often."""
    probs, backoffs = estimate(counts, lengths, side.contexts, side.shorter, discounts)
    fresh = _after_a_loss(counts, lengths, discounts, side, probs, backoffs)
    joined = map(np.concatenate, zip((*side, probs, backoffs), fresh, strict=True))
    symbols, contexts, shorter, probs, backoffs = joined
    built = Automaton(np.zeros(len(probs) + 1, STATE), np.empty(len(probs) - 1, EDGE))
    _connect(*built, symbols, contexts, shorter, np.log(probs), np.log(backoffs))
    return built


def _after_a_loss(
    counts: np.ndarray,
    lengths: np.ndarray,
    discounts: np.ndarray,
    side: Side,
    probs: np.ndarray,
    backoffs: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Copies of the common n-grams, as if an unknown symbol began each. It sets that one's backoff.

    A short context otherwise stands for a longer one that was never seen, and so expects what is
    rare. Beside a loss it is all that is known, and the plain counts are right.
    """
    is_common = counts >= max(_COMMON_SHARE * counts[0], _COMMON_COUNT)
    is_common[0] = True
    copied = is_common[side.contexts]
    nodes = np.flatnonzero(copied)[1:].astype(np.int32)
    owners = copied.cumsum(dtype=np.int32)[side.contexts[nodes]] - 1  # 0 is the unknown symbol
    seen = counts[nodes]
    shares = (seen - discounts[lengths[nodes], seen.clip(1, 3) - 1]).clip(min=0)
    shares /= counts[side.contexts[nodes]]
    left = (1 - np.bincount(owners, shares, len(nodes) + 1)).clip(min=1e-7).astype(np.float32)
    backoffs[AFTER_A_LOSS] = left[0]
    contexts = np.where(owners, len(counts) - 1 + owners, AFTER_A_LOSS).astype(np.int32)
    own = (shares + left[owners] * probs[nodes]).astype(np.float32)
    return side.symbols[nodes], contexts, nodes, own, left[1:]


@compiled
def continuation_counts(counts: np.ndarray, shorter: np.ndarray) -> np.ndarray:
    """Counts in which all the occurrences of a longer n-gram that was kept count once."""
    adjusted = counts.copy()
    for node in range(1, len(counts)):
        adjusted[shorter[node]] -= max(counts[node] - 1, 0)
    return adjusted


@compiled
def estimate(
    counts: np.ndarray,
    lengths: np.ndarray,
    contexts: np.ndarray,
    shorter: np.ndarray,
    discounts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's probability given its context, and its backoff weight as a context."""
    adjusted = continuation_counts(counts, shorter)
    totals = counts.copy()
    probs, backoffs = np.zeros(len(counts), np.float32), np.zeros(len(counts), np.float32)
    unigrams = 0
    for node in range(1, len(counts)):
        unigrams += lengths[node] == 1
        totals[contexts[node]] -= counts[node] - adjusted[node]
        if adjusted[node] > 0:
            probs[node] = adjusted[node] - discounts[lengths[node], min(adjusted[node], 3) - 1]
            backoffs[contexts[node]] += probs[node]
    for node in range(len(counts)):
        backoffs[node] = max(1 - backoffs[node] / max(totals[node], 1), 1e-7)
    probs[0] = 1 / (unigrams - _NEVER_PREDICTED)
    for node in range(1, len(counts)):
        context = contexts[node]
        own = probs[node] / max(totals[context], 1)
        probs[node] = own + backoffs[context] * probs[shorter[node]]
    return probs, backoffs


@compiled
def _link(
    symbols: np.ndarray, children: np.ndarray, parents: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lengths, suffixes = np.zeros(len(symbols), np.uint8), np.zeros(len(symbols), np.int32)
    initials, first_child = symbols.copy(), np.ones(len(symbols), np.int32)
    for node in range(1, len(symbols)):
        first_child[node] = first_child[node - 1] + children[node - 1]
        parent = parents[node]
        lengths[node] = lengths[parent] + 1
        if parent > 0:
            initials[node] = initials[parent]
            # Siblings are sorted, so the search goes on from the last one's suffix.
            sibling = parents[node - 1] == parent
            place = suffixes[node - 1] if sibling else first_child[suffixes[parent]]
            while place < node and symbols[place] != symbols[node]:
                place += 1
            if place >= node:
                raise ValueError("an n-gram's suffix is missing")
            suffixes[node] = place
    return lengths, suffixes, initials


@compiled
def _connect(
    states: np.ndarray,
    edges: np.ndarray,
    symbols: np.ndarray,
    contexts: np.ndarray,
    shorter: np.ndarray,
    log_probs: np.ndarray,
    log_backoffs: np.ndarray,
) -> None:
    cursor = np.zeros(len(symbols), np.int32)
    for node in range(1, len(symbols)):
        cursor[contexts[node]] += 1
    # An n-gram with no continuation predicts what its longest suffix with one does.
    resting = np.zeros(len(symbols), np.int32)
    for node in range(len(symbols)):
        resting[node] = node if cursor[node] else resting[shorter[node]]
        states[node]["shorter"] = resting[shorter[node]]
        states[node]["backoff"] = log_backoffs[node]
        states[node + 1]["first"] = states[node]["first"] + cursor[node]
        cursor[node] = states[node]["first"]
    for node in range(1, len(symbols)):
        edge = edges[cursor[contexts[node]]]
        edge["symbol"], edge["target"] = symbols[node], resting[node]
        edge["log_prob"] = log_probs[node]
        cursor[contexts[node]] += 1
