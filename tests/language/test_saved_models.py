from pathlib import Path

import numpy as np
import pytest

from birnn import Filler
from birnn.language.model import BUNDLED

BLANK, LETTER = "The ____ barks by the café", "The owl hoots at #oon"


# These folders must never be made again: people's own look like them.
# The networks run in int8, whose rounding differs by CPU.
@pytest.mark.parametrize(
    ("folder", "text", "readings", "log_odds"),
    [
        ("format_1", BLANK, ["dog", "owl"], pytest.approx(8.7143, abs=0.05)),
        ("format_1", LETTER, ["n", "w"], pytest.approx(4.0250, abs=0.05)),
        ("format_2", BLANK, ["dog", "owl"], pytest.approx(4.49, abs=0.05)),
        ("format_2", LETTER, ["n", "w"], pytest.approx(4.2651, abs=0.05)),
        ("format_3", BLANK, ["dog", "owl"], pytest.approx(2.812, abs=0.05)),
        ("format_3", LETTER, ["n", "w"], pytest.approx(4.863, abs=0.05)),
    ],
)
def test_each_format_still_gives_the_odds_that_it_gave(folder, text, readings, log_odds):
    filler = Filler.from_pretrained(Path(__file__).with_name(folder))
    [gap] = filler.fill(text, gap_char="#", candidates=readings).gaps
    first, second = gap.candidates
    assert [first.text, second.text] == readings
    assert np.log(first.score / second.score) == log_odds


def test_format_3_keeps_its_spellings_and_its_mixtures_for_a_corpus():
    filler = Filler.from_pretrained(Path(__file__).with_name("format_3"))
    for text, reading in [
        ("the mill at noon [.2]", "a(nte) m(eridiem)"),
        ("at dawn ἐν[.4]", "θάδε"),
    ]:
        assert filler.fill(text, notation="leiden").gaps[0].chosen == reading
    assert "corpus_span" in filler.model.corpus_mixtures["long"].weights


def test_the_bundled_model_is_small_and_reads_both_sides():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 20_000_000
    filler = Filler.from_pretrained()
    for verb, filled in [("am", "I"), ("are", "you")]:
        assert filler.fill(f"I think that ____ {verb} right.").gaps[0].chosen == filled
