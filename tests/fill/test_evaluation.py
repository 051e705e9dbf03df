from dataclasses import replace

import numpy as np
import pytest

from birnn import Filler, InputError
from birnn.fill import Candidate, evaluate
from birnn.fill.calibration import calibrate
from birnn.fill.metrics import Outcome, Scores, calibration_error
from birnn.fill.mixing import Mixture
from birnn.fill.sites import Kind


def test_scores_match_a_count_by_hand():
    def outcome(answer, *ranked):
        return Outcome("", answer, ranked[0], [Candidate(text, 0.9) for text in ranked])

    outcomes = [outcome("ab", "ab"), outcome("abc", "xabc", "abc"), outcome("abc", *"a" * 5, "abc")]
    scores = Scores.of(outcomes)
    assert (scores.character_accuracy, scores.character_error_rate) == (3 / 8, 3 / 8)
    assert (scores.top_1, scores.top_5, scores.top_20) == (1 / 3, 2 / 3, 1)
    assert scores.calibration_error == pytest.approx(0.9 - 1 / 3)


def test_errors_in_different_bins_do_not_cancel():
    confidence, right = np.array([0.1, 0.9]), np.array([True, False])
    assert calibration_error(confidence, right) == pytest.approx(0.9)


@pytest.fixture
def evaluate_pair(filler, tmp_path):
    def run(gold, masked, **options):
        for name, text in {"gold": gold, "masked": masked}.items():
            (tmp_path / name).write_text(text, "utf-8")
        return evaluate(filler, tmp_path / "gold", tmp_path / "masked", **options)

    return run


def test_masked_lines_are_scored_by_length(evaluate_pair):
    gold = "The dog barks by the mill\n\nThe owl hoots by\nThe hen barks by\n"
    masked = "The dog b#rks by the mill\nThe ____ hoots by\nThe ### barks by\n"
    found = evaluate_pair(gold, masked, gap_char="#")
    assert {name: s.top_1 for name, s in found.by_length.items()} == {"1": 1, "3": 0, "word": 1}
    assert found.overall.character_accuracy == 4 / 7


def test_an_edition_can_be_the_gold(evaluate_pair):
    found = evaluate_pair("The [owl] h(oots) by", "The [- - -] h(oots) by", notation="leiden")
    assert found.by_length["unknown"].top_1 == 1


@pytest.mark.parametrize(
    ("masked", "message"),
    [
        ("The ____ barks\nThe hen", "line 1"),
        ("The ____ purrs", "fewer lines"),
        ("The cat purrs\nThe hen", "no gaps"),
    ],
)
def test_files_that_do_not_match_are_refused(evaluate_pair, masked, message):
    with pytest.raises(InputError, match=message):
        evaluate_pair("The cat purrs\nThe hen", masked)


def test_clean_text_gets_seeded_gaps_of_every_kind(filler, corpus):
    first, again, other = (evaluate(filler, corpus, gaps=20, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert {"1", "2", "4-6", "word", "unknown"} <= set(first.by_length)
    assert first.by_length["1"].top_1 > 0.9


def test_calibration_repairs_overconfident_scores(filler, corpus, sentences):
    def error(mixtures):
        model = replace(filler.model, mixtures=mixtures)
        return evaluate(Filler(model), corpus, gaps=100).overall.calibration_error

    sure = Mixture({"counts_inside": 50, "counts_beyond": 50}, {"constant": 20})
    fitted = calibrate(filler.model, sentences, gaps=100, seed=1)
    assert error(fitted) < 0.05 < error(dict.fromkeys(Kind, sure))
