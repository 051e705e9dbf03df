"""From a corpus to the n-grams that are worth their bytes."""

import numpy as np

from birnn.language.sources.counts.smoothing import continuation_counts, estimate, sides
from birnn.language.sources.counts.trie import Trie, count_ngrams
from birnn.language.sources.windows import spread_sample

MAX_COUNTED = 64_000_000
_MAX_NGRAMS = 4_000_000  # more would slow the opening of a model
_FULLY_COUNTED = 3_000_000  # longer texts drop rare n-grams early, to bound memory
_LONGEST = 12
_LONGEST_SEEN_ONCE = 2  # longer ones could be chained back into the text that they came from
_BITS_IN_AN_NGRAM = 52  # which makes n-grams shorter in scripts with many symbols


def build(text: np.ndarray, alphabet_size: int, max_bytes: int) -> tuple[Trie, np.ndarray]:
    """As many of the text's n-grams as fit, and the discounts that suit them."""
    sample = spread_sample(text, _FULLY_COUNTED)
    shares = np.bincount(sample) / len(sample)
    bits = -np.sum(shares * np.log2(shares + 1e-12))
    order = int(np.clip(round(_BITS_IN_AN_NGRAM / max(bits, 1)), 4, _LONGEST))
    trie = count_ngrams(sample, alphabet_size, [1] * order)
    discounts = _discounts(trie, order)
    if len(text) > len(sample):
        text = spread_sample(text, MAX_COUNTED)
        excess = len(text) // (4 * _FULLY_COUNTED)
        complete = order // (4 if excess else 2)
        min_counts = [1] * complete + [2 + excess] * (order - complete)
        trie = count_ngrams(text, alphabet_size, min_counts)
    repeated = (trie.counts > 1) | (sides(trie)[0] <= _LONGEST_SEEN_ONCE)
    return _prune(trie.subset(repeated), discounts, max_bytes), discounts


def _discounts(trie: Trie, order: int) -> np.ndarray:
    """Chen and Goodman's estimate, from how many n-grams were seen one to four times."""
    lengths, forward, _ = sides(trie)
    counts = continuation_counts(trie.counts, forward.shorter).clip(0, 5)
    seen = np.bincount(lengths * 6 + counts, minlength=6 * (order + 1)).reshape(-1, 6) + 1.0
    times = np.arange(1, 4)
    ratio = seen[:, 1:2] / (seen[:, 1:2] + 2 * seen[:, 2:3])
    discounts = times - (times + 1) * ratio * seen[:, 2:5] / seen[:, 1:4]
    return discounts.clip(0.3 * times, times - 0.02).astype(np.float32)


def _prune(trie: Trie, discounts: np.ndarray, max_bytes: int) -> Trie:
    """Keep the n-grams that most change a prediction, with their prefixes and suffixes."""
    costs = trie.packed_bytes()
    if len(costs) <= _MAX_NGRAMS and costs.sum() <= max_bytes:
        return trie
    lengths, side, _ = sides(trie)
    probs, _ = estimate(trie.counts, lengths, side.contexts, side.shorter, discounts)
    worth = trie.counts.astype(np.float32) * np.abs(np.log(probs / probs[side.shorter]))
    edges = np.searchsorted(lengths, np.arange(int(lengths[-1]) + 2, dtype=np.uint8))
    for length in range(int(lengths[-1]), 1, -1):
        level = slice(edges[length], edges[length + 1])
        for links in (side.contexts, side.shorter):
            np.maximum.at(worth, links[level], worth[level].copy())
    worth[: edges[2]] = np.inf
    order = np.argsort(-worth)
    fitting = int(np.sum(np.cumsum(costs[order[:_MAX_NGRAMS]], dtype=np.int64) <= max_bytes))
    return trie.subset((worth > worth[order[min(fitting, len(order) - 1)]]) | (lengths <= 1))
