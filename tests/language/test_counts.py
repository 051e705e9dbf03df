from collections import Counter

import numpy as np
import pytest

from birnn.language.sources.counts import Counts
from birnn.language.sources.counts.reading import score_rows, states_after
from birnn.language.sources.counts.trie import Trie, count_ngrams
from birnn.text.alphabet import BOUNDARY, UNKNOWN

SYMBOLS = 7
LETTERS = range(3, SYMBOLS)


@pytest.fixture(scope="module")
def text():
    odds = [0, 0.04, 0.01, 0.5, 0.25, 0.15, 0.05]
    return np.random.default_rng(0).choice(SYMBOLS, 3000, p=odds).astype(np.uint8)


def rows(*symbols):
    return np.array(symbols, np.int32)


def log_probs(counts, direction, context, following):
    automaton = counts.automata[direction]
    [state] = states_after(*automaton, context[None, ::-1].copy())
    return score_rows(*automaton, np.full(len(following), state), following)


@pytest.mark.parametrize("least", [1, 3])
def test_ngrams_are_counted_as_by_hand(text, least):
    trie = count_ngrams(text, SYMBOLS, [1] + [least] * 4)
    ngrams = [()]
    for parent, symbol in zip(trie.parents()[1:], trie.symbols[1:], strict=True):
        ngrams.append((*ngrams[parent], symbol))
    windows = (tuple(text[i : i + n]) for n in range(2, 6) for i in range(len(text) - n + 1))
    expected = Counter(w for w in windows if UNKNOWN not in w and BOUNDARY not in w[1:-1])
    found = {ngram: count for ngram, count in zip(ngrams, trie.counts, strict=True) if ngram[1:]}
    assert found == {ngram: count for ngram, count in expected.items() if count >= least}


@pytest.mark.parametrize("max_bytes", [300, 10**6])
@pytest.mark.parametrize("direction", [0, 1])
def test_probabilities_sum_to_one(text, direction, max_bytes):
    counts = Counts.of(text, SYMBOLS, max_bytes)
    counts = Counts(Trie.unpack(counts.trie.pack()), counts.discounts)
    known = rows(*([symbol] for symbol in (BOUNDARY, *LETTERS)))
    for end in range(1, 60):
        probs = np.exp(log_probs(counts, direction, text[:end].astype(np.int32), known))
        assert probs.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("max_bytes", [300, 10**6])
def test_after_a_loss_a_text_is_as_likely_as_it_is_frequent(text, max_bytes):
    counts = Counts.of(text, SYMBOLS, max_bytes)
    for ngram in ([3, 3, 3], [4, 3], [3, 5, 3]):
        windows = np.lib.stride_tricks.sliding_window_view(text, len(ngram))
        found = np.exp(log_probs(counts, 0, rows(5, UNKNOWN), rows(ngram)).sum())
        assert found == pytest.approx((windows == ngram).all(1).mean(), rel=0.1)


def test_the_table_fits_its_bytes(text):
    packed = Counts.of(text, SYMBOLS, 900).trie.pack()
    assert 700 < sum(array.nbytes for array in packed.values()) <= 900


def test_backward_is_forward_on_the_reversed_text(text):
    context, following = rows(3, 4, 3), rows([3, 5, 4, 3, 6])
    counts = Counts.of(text, SYMBOLS, 10**6)
    mirrored = Counts(Counts.of(text[::-1], SYMBOLS, 10**6).trie, counts.discounts)
    expected = log_probs(mirrored, 0, context, following)
    assert log_probs(counts, 1, context, following) == pytest.approx(expected, abs=1e-5)


def test_new_symbols_get_a_share_and_the_old_ones_keep_their_order(text):
    counts = Counts.of(text, SYMBOLS, 10**6)
    wider = Counts(counts.trie.extended(SYMBOLS + 2), counts.discounts)
    every = rows(*([symbol] for symbol in (BOUNDARY, *range(3, SYMBOLS + 2))))
    probs = np.exp(log_probs(wider, 1, rows(3, 4), every)).ravel()
    assert probs.sum() == pytest.approx(1, abs=1e-4)
    assert probs[:-2] == pytest.approx(
        np.exp(log_probs(counts, 1, rows(3, 4), every[:-2])).ravel(), abs=0.01
    )
    assert 0 < probs[-1] == probs[-2] < probs[:-2].min()
