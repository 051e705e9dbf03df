from dataclasses import replace

import pytest

from birnn.correct.language import Language
from birnn.correct.numbers import keeps_numbers
from birnn.correct.view import View
from birnn.correct.writing import quote_forms
from birnn.documents.passage import Change, apply
from birnn.text.folding import EXPANSION_START


@pytest.mark.parametrize(
    ("read", "corrected", "kept"),
    [
        ("in 1376", "in 1876", False),
        ("in 1376", "in 1876 ", False),
        ("1 000", "1000", False),
        ("3.50", "3,50", False),
        ("a 5 b", "a b", False),
        ("£5", "5", False),
        ("-4", "4", False),
        ("5 l", "51", False),
        ("XIII", "XII", False),
        ("18T6", "1976", False),
        ("18T6", "1876", True),
        ("l876", "1876", True),
        ("1 am", "I am", True),
        ("wi11", "will", True),
        ("tbe 12 men.", "the 12 men,", True),
    ],
)
def test_a_plausible_number_never_becomes_another(read, corrected, kept):
    assert keeps_numbers(read, corrected) is kept


@pytest.fixture(scope="module")
def greek(english):
    """A model that reads Greek without accents or capitals, and has an edition's marks."""
    script = english.model.script
    own = " αβγδεζηθικλμνξοπρστυφχψω" + EXPANSION_START
    characters = own + "".join(c for c in script.characters if c not in own and not "Ͱ" < c < "Ͽ")
    script = replace(
        script,
        characters=characters[: len(script.characters)],
        bare_greek=True,
        writing_systems=["GREEK"],
    )
    return Language(replace(english.model, script=script))


def changed(language, text, old, new, quotes=None):
    view = View(language, text)
    start = view.text.index(old)
    change = view.to_source(Change(start, start + len(old), new), quotes or {})
    return apply(text, [change] if change else [])


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("ὁ λόγας ἦν", "α", "ο", "ὁ λόγος ἦν"),
        ("ὁ λάγος ἦν", "α", "ο", "ὁ λάγος ἦν"),  # it cannot say which accent the new letter has
        ("Ο ΛΟΓΑΣ ΗΝ", "α", "ο", "Ο ΛΟΓΟΣ ΗΝ"),
        ("ὁ Ζωκράτης", "ζ", "σ", "ὁ Σωκράτης"),
        ("ὁ λόγοζ ἦν", "ζ", "σ", "ὁ λόγος ἦν"),
    ],
)
def test_accents_and_case_that_the_model_cannot_see_are_kept(greek, text, old, new, expected):
    assert changed(greek, text, old, new) == expected


def test_an_editions_marks_are_never_written(greek):
    assert not greek.writable[greek.alphabet.ids(EXPANSION_START + "\n")].any()
    assert greek.writable[greek.alphabet.ids("α ")].all()


def test_quotation_marks_are_written_as_the_text_has_them(english):
    language, quotes = Language(english.model), quote_forms("\n„Ja“, sagte er, „gut“.")
    assert changed(language, "he said *no^ to it", "*", '"', quotes) == "he said „no^ to it"
    assert changed(language, "he said *no^ to it", "^", '"', quotes) == "he said *no“ to it"


def test_no_change_reaches_over_a_line_break(english):
    assert changed(Language(english.model), "a war-\nning", "rn", "m") == "a war-\nning"
