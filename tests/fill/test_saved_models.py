from pathlib import Path

import numpy as np
import pytest

from birnn import Filler
from birnn.fill.model import BUNDLED

# Written by version 0.1.0. It must never be made again: people's own folders look like it.
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    ("text", "readings", "log_odds"),
    [
        ("The ____ barks by the café", ["dog", "owl"], 8.7143),
        ("The owl hoots at #oon", ["n", "w"], 4.0250),
    ],
)
def test_format_1_still_gives_the_odds_that_it_gave(text, readings, log_odds):
    [gap] = Filler.from_pretrained(FORMAT_1).fill(text, gap_char="#", candidates=readings).gaps
    first, second = gap.candidates
    assert [first.text, second.text] == readings
    assert np.log(first.score / second.score) == pytest.approx(log_odds, abs=0.002)


def test_the_bundled_model_is_small_and_reads_both_sides():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 5_000_000
    filler = Filler.from_pretrained()
    for verb, filled in [("am", "I"), ("are", "you")]:
        assert filler.fill(f"I think that ____ {verb} right.").gaps[0].chosen == filled
