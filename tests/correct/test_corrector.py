import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import compress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from birnn import Corrector, InputError
from birnn.correct import Change, Correction, batches, evaluate
from birnn.correct.language import Language
from birnn.correct.view import View


@pytest.mark.parametrize(
    ("read", "true"),
    [
        ("He shut tbe door and sat by tbe fire.", "He shut the door and sat by the fire."),
        ("tbe door", "the door"),
        ("She opened tbe door.", "She opened the door."),
        ("She opened the dooor and went in.", "She opened the door and went in."),
        (
            "She opened the door and went into the gardn.",
            "She opened the door and went into the garden.",
        ),
        ("She opened the door andwent in.", "She opened the door and went in."),
        ("She opened the win dow and looked out.", "She opened the window and looked out."),
        ("It was a fine rnorning in spring.", "It was a fine morning in spring."),
        ("SHE OPENED TIIE DOOR AND WENT IN.", "SHE OPENED THE DOOR AND WENT IN."),
    ],
)
def test_a_lone_line_is_mended(english, read, true):
    assert english.correct(read).corrected == true


def test_clean_text_is_unchanged_even_with_a_noisy_profile(english, taught, story):
    assert english.correct(story).changes == taught.correct(story).changes == []


def test_it_learns_confusions_from_the_text_itself(taught, misread, story):
    assert {c[:2] for c in taught.profile.commonest(2)} == {("e", "«"), ("h", "b")}
    assert evaluate([taught.correct(misread)], [story]).errors_removed > 0.9


def test_examples_teach_what_a_line_cannot(english, story):
    line = "It was a very %et day, and the road was %ide."
    corrector = english.learn(examples=[(story.replace("w", "%"), story)])
    assert corrector.correct(line).corrected == line.replace("%", "w")
    assert english.correct(line).corrected != line.replace("%", "w")


def test_a_saved_profile_gives_the_same_corrections(taught, misread, tmp_path):
    (tmp_path / "profile.json").write_bytes(taught.profile.to_json())
    again = Corrector(taught.model, type(taught.profile).load(tmp_path / "profile.json"))
    assert again.correct(misread) == taught.correct(misread)


def test_a_recurring_name_is_kept_and_repaired_towards(english, misread):
    text = misread
    text += "".join(f"\n{verb} Mr. Wojciechowski, and {rest}." for verb, rest in VISITS)
    corrected = english.correct(text + "\nAt last Mr. Wojcieehowski went home.").corrected
    assert corrected.count("Wojciechowski") == len(VISITS) + 1


VISITS = [
    ("They saw", "bowed"),
    ("Then came", "sat down"),
    ("She met", "smiled"),
    ("He asked", "waited"),
]


@pytest.mark.parametrize(
    "layout",
    [
        "{} old man  opened the win-\ndow of {} house,\r\n\tand\xa0left the cot-\n  tage.\n\n",
        "\ufeff{} “old” man’s ﬁre was in {} house\x0c",
    ],
)
def test_layout_survives(taught, layout):
    assert taught.correct(layout.format("Tbe", "th«")).corrected == layout.format("The", "the")


def test_words_are_read_across_lines_and_passages(taught):
    lines = ["He went back to his daugb-", "ter, who was in the gar-", "d«n of the house."]
    true = ["He went back to his daugh-", "ter, who was in the gar-", "den of the house."]
    assert [c.corrected for c in taught.correct_many(lines)] == true
    assert taught.correct("\n".join(lines)).corrected == "\n".join(true)
    assert taught.correct(" ".join(lines)).corrected == " ".join(true)


@pytest.mark.parametrize(
    "kept",
    [
        "in 1376, with 8,301 men and £7.35, under Louis XVII, on page 9 of 11",
        "at https://tbe.example/tbe and tbe@bouse.example, with ____ <b>and</b>",
        "a very **good** thing 👩 for the \x1b[31mking\x1b[0m and his people",
        "ὁ λόγος ἦν πρὸς τὸν θεόν, и слово было",
    ],
)
def test_numbers_addresses_and_other_scripts_are_kept(taught, kept):
    text = "{} old man had been in the house that morning, and he said that it was {}."
    assert kept in taught.correct(text.format("Tbe", kept), min_score=0.05).corrected


def test_the_spaces_and_marks_of_a_phrase_in_another_script_are_locked(taught):
    view = View(Language(taught.model), "He said, ὁ λόγος, и слово to me.")
    free = "".join(compress(view.text, ~view.locked))
    assert "He said,to me." in free


def test_another_language_is_left_alone(taught, misread):
    german = "Der Bundesrat bat gestern beschlossen, die Verbandlungen wieder aufzunehmen."
    assert german in taught.correct(f"{misread}\n\n{german} {german[::-1]}").corrected
    assert not taught.can_read(german)
    assert taught.can_read(misread)


def test_loose_accents_stay_with_their_letters(taught):
    text = unicodedata.normalize("NFD", "He sat in {} café with his fiancée all day.")
    assert taught.correct(text.format("tbe")).corrected == text.format("the")


def test_a_higher_min_score_makes_fewer_of_the_same_changes(taught, misread):
    many, few = (taught.correct(misread, min_score=s).changes for s in (0.1, 0.99))
    assert [change for change in many if change.score >= 0.99] == few != many
    with pytest.raises(InputError, match="0 to 1"):
        taught.correct(misread, min_score=50)


def test_a_text_longer_than_a_batch_is_corrected_across_its_cuts(
    taught, misread, story, monkeypatch
):
    monkeypatch.setattr(batches, "_BATCH", 100)
    corrections = list(taught.correct_many([misread, "", misread]))
    assert [c.text for c in corrections] == [misread, "", misread]
    assert evaluate(corrections, [story, "", story]).errors_removed > 0.9


def test_threads_can_share_a_corrector(english, misread):
    lines = misread.split("\n")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(english.correct, lines)) == list(map(english.correct, lines))
    assert english.profile is None


def test_a_model_of_ones_own_keeps_its_spellings(filler):
    corrector = Corrector(filler.model)
    correction = corrector.correct(
        "The hen clucks near the café at dawn.\nThe owl boots by the mill at noon."
    )
    assert [change[:3] for change in correction.changes] == [(46, 47, "h")]


PIECES = [
    "tbe",
    "the",
    "door",
    "b«en",
    "1876",
    "ΛΌΓΟΣ",
    "İ",
    "ß",
    "\u0301",
    "\0",
    "\ud800",
    "\ufffd",
]
GAPS = [" ", "  ", "\n", "-\n", "- ", "\r\n\r\n", "\t", "\xad", ".", "ﬂ"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES + GAPS) | st.characters(), max_size=25).map("".join))
def test_any_text_keeps_its_lines_and_gets_orderly_changes(taught, text):
    correction = taught.correct(text, min_score=0)
    places = [place for change in correction.changes for place in change[:2]]
    assert places == sorted(places)
    assert all(0 <= place <= len(text) for place in places)
    assert [c for c in correction.corrected if c in "\r\n\t"] == [c for c in text if c in "\r\n\t"]


@settings(max_examples=20)
@given(st.text(max_size=12))
def test_anything_can_be_learned_from(english, text):
    assert english.correct(text).text == text


def test_evaluation_counts_errors_and_right_changes():
    corrections = [
        Correction("tbe dog sat", [Change(1, 2, "h", 0.9), Change(8, 9, "c", 0.7)]),
        Correction("a cat", [Change(0, 1, "o", 0.7)]),
        Correction("rnen", [Change(0, 2, "m", 0.9)]),
    ]
    found = evaluate(corrections, ["the dog sat", "a cat", "men"])
    assert (found.character_errors_before, found.character_errors_after) == (3 / 19, 2 / 19)
    assert (found.word_errors_before, found.word_errors_after) == (2 / 6, 2 / 6)
    assert (found.changes, found.changes_right, found.passages_worse) == (4, 0.5, 1 / 3)
    assert found.calibration_error == pytest.approx((0.2 + 1.4) / 4)


def test_a_word_with_a_letter_that_the_model_lacks_is_kept_whole(english):
    text = "She opened {} door, said Dvořák."
    assert english.correct(text.format("tbe")).corrected == text.format("the")


@pytest.mark.parametrize("name", ["Gödel", "Müller", "Zürich", "Pérez", "a naïve girl", "Björn"])
def test_an_accent_that_the_model_hardly_knows_stays_on_a_name_or_loan(english, name):
    text = f"She {{}} to the door, and they spoke for a long time of {name} and of the weather."
    assert english.correct(text.format("wént")).corrected == text.format("went")
