"""Editions as scholars hold them: letters on the stone, open gaps, and the user's own spelling."""

import random
import unicodedata
from types import SimpleNamespace

import pytest

from birnn.documents import Notation
from birnn.fill import train
from birnn.fill.edges import partial_readings
from birnn.fill.joint import Answer
from birnn.language.lines import Line
from birnn.language.search import Ranking

NAMES = ["Iulius", "Aelius", "Flavius", "Ulpius", "Valerius", "Aurelius"]
GREEK = [
    "ἐνθάδε κῖτε Ζώσιμος ἔτη εἴκοσι",
    "ἐνθάδε κῖτε Εὐτυχία ἡ χρηστή",
    "Ἔδοξε τῇ βουλῇ καλέσαι τοὺς ἄνδρας",
    "Ἔδοξε τῷ δήμῳ καλέσαι τοὺς ξένους",
    "θύειν κατ᾽ ἐνιαυτόν τοῖς θεοῖς",
]
OTHERS = [
    "ana šarrim ṭuppam iddin",
    "a-na lu₂-kur i-din",
    "a-na be-li₂-ia qi₂-bi₂-ma",
    "مرد کتاب می‌خواند امروز",
]


def lines_of(draw):
    for _ in range(150):
        yield f"Iovi {draw(NAMES)} {draw(NAMES)} v(otum) s(olvit) l(ibens) m(erito)"
        yield f"D(is) M(anibus) {draw(NAMES)} vixit ann(os) {draw(['XX', 'LX'])} {draw(NAMES)}"
        yield f"{draw(NAMES)} {draw(NAMES)} bene merenti fecit {draw(NAMES)}"
        yield f"{draw(NAMES)} miles cohortis praetoriae centuria {draw(NAMES)}"
        yield f"{draw(GREEK)} {draw(GREEK)}"
        yield f"{draw(OTHERS)} {draw(OTHERS)}"


@pytest.fixture(scope="module")
def stones(tmp_path_factory):
    path = tmp_path_factory.mktemp("stones") / "stones.txt"
    path.write_text("\n".join(lines_of(random.Random(0).choice)), "utf-8")
    return train(path, path.with_name("model"), steps=160, notation="leiden")


def gap_of(filler, text, **options):
    return filler.fill(text, **{"notation": "leiden"} | options).gaps[0]


@pytest.mark.parametrize(
    ("text", "options", "reading"),
    [
        ("ἐνθ[.5]τε", {}, "άδε κῖ"),
        ("v(otum) s(olvit) [.2]", {}, "l(ibens) m(erito)"),
        ("v s [.1](ibens) m(erito)", {}, "l"),
        ("bene me-\n[.3]ti fecit", {}, "ren"),
        ("ana šarrim [.]uppam iddin", {}, "ṭ"),
        ("a-na [.4]-ia qi₂-bi₂-ma", {}, "be-li₂"),
        ("ΕΔΟΞΕ ΤΗ ΒΟΥΛ# ΚΑΛΕΣΑΙ", {"notation": "default", "gap_char": "#"}, "Η"),
        ("Ἔδοξε τῷ δήμῳ καλέϲ## τοὺϲ", {"notation": "default", "gap_char": "#"}, "αι"),
        ("θύειν κα#\u1fbd ἐνιαυτόν", {"notation": "default", "gap_char": "#"}, "τ"),
        ("θύειν κα#\u1fbf ἐνιαυτόν", {"notation": "default", "gap_char": "#"}, "τ"),
        ("ἐνθ######τε", {"notation": "default", "gap_char": "#"}, "άδε κῖ"),
        ("مرد کتاب ____ امروز", {"notation": "default"}, "می\u200cخواند"),
        ("a-na ____ i-din", {"notation": "default"}, "lu₂-kur"),
    ],
)
def test_gaps_are_read_as_their_owner_means_them(stones, text, options, reading):
    assert gap_of(stones, text, **options).candidates[0].text == reading


def test_gaps_that_touch_share_their_letters(stones):
    assert [gap.chosen for gap in stones.fill("bene me[.1][.2]ti", notation="leiden").gaps] == [
        "r",
        "en",
    ]


def test_no_reading_has_a_space_beside_another_or_beside_lost_text(stones):
    gaps = stones.fill("[- - -]/[- - -]i fecit [.6] [- - -]", notation="leiden").gaps
    assert all(len(gap.candidates) == 5 for gap in gaps)
    assert not any(c.text.startswith(" ") or "  " in c.text for g in gaps for c in g.candidates)


def test_every_reading_has_the_stated_letters_whatever_its_spaces(stones):
    candidates = gap_of(stones, "Iulius [.7]ti fecit", top_k=30).candidates
    bare = [Notation("leiden").read_reading(candidate.text) for candidate in candidates]
    letters = {sum(map(str.isalpha, stones.model.script.adapt(text))) for text in bare}
    assert letters == {7}
    assert len({text.count(" ") for text in bare}) > 1


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("ἐνθάδε κῖτε [.7] ἔτη", "Ζώσιμος"),
        (unicodedata.normalize("NFD", "ἐνθάδε κῖτε [.7] ἔτη"), "Ζώσιμος"),
        ("Ενθαδε κιτε [.7] ετη", "Ζωσιμος"),
        ("ενθαδε κιτε [.7] ετη", "ζωσιμος"),
        ("ΕΝΘΑΔΕ ΚΙΤΕ [.7] ΕΤΗ", "ΖΩΣΙΜΟΣ"),
    ],
)
def test_greek_gets_the_same_scores_in_the_style_that_it_is_typed_in(stones, text, reading):
    printed, typed = (gap_of(stones, t).candidates for t in ("ἐνθάδε κῖτε [.7] ἔτη", text))
    assert typed[0].text == reading
    assert [c.score for c in typed] == pytest.approx([c.score for c in printed])


def test_lunate_sigma_is_written_where_the_user_writes_it(stones):
    assert gap_of(stones, "ΖΩϹΙΜΟϹ ΕΤΗ ΕΙΚ[.3]").chosen == "ΟϹΙ"
    assert gap_of(stones, "ἐνθάδε κῖτε Ζώϲιμ[.2] ἔτη").chosen == "οϲ"


def test_no_second_accent_is_put_on_a_word(stones):
    assert gap_of(stones, "ἐνθάδε κῖτε Ζ[.2]ίμος ἔτη").chosen == "ωσ"


def test_a_candidate_of_the_wrong_length_is_marked_and_ranked_last(stones):
    gap = gap_of(stones, "vixit an[.1] XX", candidates=["nos", "nis", "n"])
    assert [(c.text, c.fits) for c in gap.candidates] == [
        ("n", True),
        ("nos", False),
        ("nis", False),
    ]
    assert gap.candidates[1].to_dict() == {"text": "nos", "score": 0, "fits": False}
    assert gap_of(stones, "vixit an[.1] XX", candidates=["nos"], min_score=0).chosen is None


def test_a_doubtful_gap_stays_open_and_that_is_no_error(stones):
    text = "Iovi [.6] Flavius v(otum) s(olvit) l(ibens) m(erito)"
    result = stones.fill(text, notation="leiden")
    [gap] = result.gaps
    assert (result.filled, result.problem, gap.chosen) == (text, None, None)
    assert {c.text for c in gap.candidates[:3]} == {"Iulius", "Aelius", "Ulpius"}
    assert gap_of(stones, text, min_score=0.2).chosen == gap.candidates[0].text
    blank = "Iovi ____ Flavius"
    assert gap_of(stones, blank).chosen is not None
    assert gap_of(stones, blank, min_score=0.8).chosen is None


def test_a_broken_word_is_completed_and_the_rest_left_open(stones):
    results = [stones.fill("[- - -]nti fecit", notation="leiden", max_length=n) for n in (3, 40)]
    assert {result.filled for result in results} == {"[- - - ⁅mere⁆]nti fecit"}
    short, long = (result.gaps[0].candidates[0] for result in results)
    assert short == long
    assert short.text == results[0].to_dict()["gaps"][0]["chosen"] == "…mere"
    assert stones.fill("miles cohor[- - -]", notation="leiden").filled == "miles cohor[⁅tis⁆ - - -]"


def test_the_surest_reading_enters_unless_every_gap_is_to_be_filled_whole(stones):
    text = "miles cohor[- - -]"
    partial, *others = gap_of(stones, text).candidates
    whole = next(c for c in others if "…" not in c.text)
    assert partial.text == "tis…"
    assert gap_of(stones, text, min_score=whole.score / 2).chosen == partial.text
    assert gap_of(stones, text, min_score=0).chosen == whole.text


@pytest.mark.parametrize(
    ("text", "wholes", "listed"),
    [
        ("cohor[- - -]", {"Tis praetoriae": 0.7, "tis": 0.1}, ["tes"]),
        ("cohor[- - -]", {"tis praetoriae": 0.3, "tis": 0.3}, ["tis", "tes"]),
        ("[- - -]nti", {"bene tes": 0.5, "tis mere": 0.45}, ["tis"]),
        ("cohor[- - -]que", {"tis": 0.5}, ["tis", "tes", "tis", "tes"]),
    ],
)
def test_no_partial_reading_scores_below_a_whole_one_that_includes_it(stones, text, wholes, listed):
    search = SimpleNamespace(rank=lambda sites: [Ranking({"tis": 0.4, "tes": 0.3}, 0)] * len(sites))
    line = Line(stones.model.script, Notation("leiden").read(text))
    [found] = partial_readings(search, [line], [{0: Answer(wholes, next(iter(wholes)))}])
    assert [partial.proposal.text for partial in found[0]] == listed


def test_the_list_for_an_unknown_length_has_a_long_reading(stones):
    texts = [c.text for c in gap_of(stones, "Iulius [- - -] Aelius").candidates]
    assert any(len(text) >= 8 and "…" not in text for text in texts)


def test_guesses_do_not_prove_each_other(filler):
    """Any animal's sound settles the animal, but nothing here settles either."""
    gaps = filler.fill("The [.3] [- - -] by the mill at noon.", notation="leiden").gaps
    assert all(gap.candidates[0].score < 0.5 and gap.chosen is None for gap in gaps)


def test_proposals_are_read_back_as_the_gaps_that_they_were(stones):
    first = stones.fill(
        "[- - -]nti fecit / Iovi Iulius Aelius v(otum) s(olvit) [.2]", notation="leiden"
    )
    assert first.filled.count("⁅") == 2
    assert stones.fill(first.filled, notation="leiden").filled == first.filled


def test_review_puts_the_most_doubtful_restoration_first(stones):
    text = "Iulius [bene] mere[ati] fecit [Ulpius]"
    wrong, guess, right = stones.review(text)
    assert [review.reading for review in (wrong, guess, right)] == ["ati", "Ulpius", "bene"]
    assert text[wrong.start : wrong.end] == "ati"
    assert (right.rank, wrong.rank > 1, wrong.rivals[0].text) == (1, True, "nti")
    assert wrong.score < 0.01 < guess.score < 0.6 < right.score
    assert all(len(rival.text.replace(" ", "")) == 6 for rival in guess.rivals[:2])
    assert "Ulpius" not in [rival.text for rival in guess.rivals]
    assert stones.review("Iulius [жж] fecit")[0].rank is None
