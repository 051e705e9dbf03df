import numpy as np
import pytest

from birnn import InputError
from birnn.fill import evaluate
from birnn.fill.evaluation.metrics import Outcome, Scores, Verdict
from birnn.language.mixture import calibration_error


def test_scores_match_a_count_by_hand():
    def outcome(answer, *ranked):
        return Outcome("", answer, ranked[0], [Verdict(0.9, text == answer) for text in ranked])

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


def test_the_first_reading_enters_if_it_is_sure_and_only_whole_ones_are_ranked():
    partial, whole, doubtful = (
        Verdict(0.9, True, whole=False),
        Verdict(0.6, False),
        Verdict(0.4, True),
    )
    lists = [[partial, whole], [partial, doubtful], [doubtful], []]
    scores = Scores.of([Outcome("", "a", "", listed) for listed in lists])
    assert (scores.entered, scores.entered_right, scores.top_1) == (0.5, 1, 0.5)


@pytest.mark.parametrize(
    ("lengths", "groups"), [(True, {"3": 2, "4-6": 1}), (False, {"unknown": 2})]
)
def test_restorations_are_hidden_all_at_once(filler, tmp_path, lengths, groups):
    text = "The [dog] barks by the [mill] at noon.\n[- - - how]ls near the wood\nThe hen\n"
    (tmp_path / "edition.txt").write_text(text, "utf-8")
    found = evaluate(filler, tmp_path / "edition.txt", restorations=True, lengths=lengths)
    assert {name: scores.gaps for name, scores in found.by_length.items()} == groups
    assert found.overall.top_20 == 1


def test_progress_is_told_when_the_work_begins(evaluate_pair):
    told = []
    evaluate_pair("The owl", "T#e o#l", gap_char="#", progress=lambda *counts: told.append(counts))
    assert told == [(0, 2), (1, 2), (2, 2)]
