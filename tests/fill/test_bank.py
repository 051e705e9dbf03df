from itertools import permutations

import numpy as np
import pytest

from birnn import InputError
from birnn.fill.bank import sharings


@pytest.mark.parametrize(("blanks", "words"), [(1, 1), (1, 3), (2, 2), (4, 4), (3, 6)])
def test_shares_agree_with_listing_every_sharing(blanks, words):
    alone = np.exp(2 * np.random.default_rng(words).normal(size=(blanks, words)))
    weights = {p: alone[range(blanks), p].prod() for p in permutations(range(words), blanks)}
    expected = np.zeros_like(alone)
    for sharing, weight in weights.items():
        expected[range(blanks), sharing] += weight / sum(weights.values())
    best, shares = sharings(alone)
    assert tuple(best) == max(weights, key=weights.get)
    assert shares == pytest.approx(expected, abs=0.02)


def test_each_word_is_used_once_across_a_whole_worksheet(filler):
    lines = ["The ____ barks by the mill.", "No blank.", "The ____ by the mill."]
    results = list(filler.fill_many(lines, bank=["dog", "owl hoots", "church"]))
    assert [result.filled for result in results][::2] == [
        "The dog barks by the mill.",
        "The owl hoots by the mill.",
    ]
    twice = filler.fill("The ____ barks. The ____ barks.", bank=["dog", "cat"])
    assert {gap.chosen for gap in twice.gaps} == {"dog", "cat"}
    assert all(sum(c.score for c in gap.candidates) == pytest.approx(1) for gap in twice.gaps)


def test_too_small_a_bank_is_refused(filler):
    with pytest.raises(InputError, match="2 blanks, and the bank only 1"):
        filler.fill("The ____ barks by the ____.", bank=["dog"])
    with pytest.raises(InputError, match="too few words of the lengths"):
        filler.fill("The ### barks. The ### purrs.", gap_char="#", bank=["dog", "wolf"])
