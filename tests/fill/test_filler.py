import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from birnn import Filler, InputError
from birnn.documents import Notation, Unit
from birnn.fill import FillOptions


def readings(result):
    return [[(c.text, round(c.score, 4)) for c in gap.candidates] for gap in result.gaps]


@pytest.mark.parametrize(
    ("text", "options", "filled"),
    [
        ("The ____ barks by the mill", {}, "The dog barks by the mill"),
        ("The owl [MASK] by the mill", {}, "The owl hoots by the mill"),
        ("The hen cl____ by the mill", {}, "The hen clucks by the mill"),
        ("____ cat purrs", {}, "The cat purrs"),
        ("The cat purrs by the mill all ____", {}, "The cat purrs by the mill all day"),
        ("The cat purrs by the o\ufffdce", {}, "The cat purrs by the office"),
        ("#he #### how#s", {"gap_char": "#"}, "The wolf howls"),
        ("The ### #arks by", {"gap_char": "#"}, "The dog barks by"),
        ("THE ____ BARKS BY THE MILL", {}, "THE DOG BARKS BY THE MILL"),
        ("The [...] b(arks) / by", {"notation": "leiden"}, "The [⁅dog⁆] b(arks) / by"),
        ("The ... barks by", {"notation": "leiden"}, "The ⁅dog⁆ barks by"),
        ("The [... ho]ọts(?) by", {"notation": "leiden"}, "The [⁅owl⁆ ho]ọts(?) by"),
        ("The d[.5]ks by", {"notation": "leiden"}, "The d[⁅og bar=.5⁆]ks by"),
        ("The hen [c.5] by", {"notation": "leiden"}, "The hen [⁅clucks=c.5⁆] by"),
        ("The dog b[2-5] by", {"notation": "leiden"}, "The dog b[⁅arks=2-5⁆] by"),
        ("The ____ barks by the 漢 mill", {}, "The dog barks by the 漢 mill"),
        ("no gap", {}, "no gap"),
        ("", {}, ""),
    ],
)
def test_gaps_are_filled_from_both_sides(filler, text, options, filled):
    assert filler.fill(text, **options).filled == filled


@pytest.mark.parametrize("text", ["The ____ ____ by the mill", "The ### ##### by the mill"])
def test_neighbouring_gaps_agree(filler, sentences, text):
    filled = filler.fill(text, gap_char="#").filled
    assert any(sentence.startswith(filled) for sentence in sentences)


def test_scores_are_probabilities_that_do_not_depend_on_top_k(filler):
    few, many = (filler.fill("The cat purrs by the ____ at noon.", top_k=k) for k in (2, 10))
    scores = [candidate.score for candidate in many.gaps[0].candidates]
    assert len(scores) == 10
    assert scores == sorted(scores, reverse=True)
    assert 0.7 < sum(scores) <= 1
    assert scores[0] < 0.6
    assert readings(few)[0] == readings(many)[0][:2]


@pytest.mark.parametrize(
    "text", ["The c#t p#rrs by", "The o## ##### by the ____", "by the ####### at"]
)
def test_no_score_changes_however_many_readings_are_listed(filler, text):
    few, some, many = (readings(filler.fill(text, gap_char="#", top_k=k)) for k in (1, 20, 200))
    for short, longer, longest in zip(few, some, many, strict=True):
        assert short == longer[:1] == longest[:1]
        assert set(longer) <= set(longest)
    assert all(len(longest) > 10 for longest in many[-2:])  # "o##" may have only one


def test_a_reading_that_only_one_side_expects_is_found():
    """No common word before "night" ends in "rk", so the forward beam must go all the way."""
    result = Filler.from_pretrained().fill("It w## a d### night", gap_char="#")
    assert result.filled == "It was a dark night"


def test_top_k_shortens_a_list_of_candidates(filler):
    animals = ["cat", "dog", "owl", "hen", "wolf", "mill"]
    assert len(filler.fill("The ____ barks", candidates=animals).gaps[0].candidates) == 6
    assert readings(filler.fill("The ____ barks", candidates=animals, top_k=1))[0][0][0] == "dog"
    assert len(filler.fill("The ____ barks", candidates=animals, top_k=2).gaps[0].candidates) == 2


def test_a_bad_candidate_is_one_text_s_problem_and_stops_no_other(filler):
    texts = ["The ____ barks", "The ____ barks by the ____"]
    first, second = filler.fill_many(texts, candidates={1: ["mill"]})
    assert "no gap 1" in first.problem
    assert second.filled == "The dog barks by the mill"


def test_own_candidates_are_on_the_same_scale(filler):
    text = "The ____ barks by the mill"
    result = filler.fill(text, candidates=["wolf", "a", "dog", "old cat"])
    best, *others = result.gaps[0].candidates
    assert result.filled == "The dog barks by the mill"
    assert best.score == pytest.approx(filler.fill(text).gaps[0].candidates[0].score, abs=0.01)
    assert {other.text for other in others} == {"wolf", "a", "old cat"}
    unlikely = filler.fill(text, candidates=["hen", "cat"]).gaps[0].candidates
    assert 0 < sum(candidate.score for candidate in unlikely) < 0.1


def test_a_chosen_candidate_steers_its_neighbour(filler):
    for animal, sound in [("owl", "hoots"), ("cat", "purrs")]:
        result = filler.fill("The ____ ____ by the mill", candidates={0: [animal]})
        assert result.filled == f"The {animal} {sound} by the mill"


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("'", "’"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("ffi", "ﬃ"),
        lambda text: text.replace("farmer", "far\xadmer"),
        lambda text: text.replace("gate", "Gate"),
        lambda text: text.replace(" ", "\xa0 "),
    ],
)
def test_other_typings_get_the_same_answer(filler, retype):
    text = "office café farmer's gate ____ night."
    result = filler.fill(retype(text))
    assert readings(result) == readings(filler.fill(text))
    assert result.filled == retype(text).replace("____", "at")
    assert result.text[result.gaps[0].start : result.gaps[0].end] == "____"


def test_context_stops_at_a_lost_line(filler):
    first, second = (
        filler.fill(
            f"The {animal} [- - - - - -] [.....] by the mill", notation="leiden", min_score=0
        )
        for animal in ("dog", "owl")
    )
    assert readings(first) == readings(second)
    assert re.fullmatch(r"The dog \[- - - - - -\] \[⁅\w{5}⁆\] by the mill", first.filled)


def test_no_candidate_holds_markup(filler):
    text = "The dog barks at noon[.]"
    assert filler.fill(text.replace("[.]", "#"), gap_char="#").gaps[0].chosen == "."
    candidates = filler.fill(text, notation="leiden", top_k=50).gaps[0].candidates
    assert len(candidates) == 50
    assert set(Notation("leiden").markup).isdisjoint("".join(c.text for c in candidates))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Кошка ____ дома.", {}, "outside the model's alphabet"),
        ("🙂🙂 ____ 🙂", {}, "outside the model's alphabet"),
        ("The " + "#" * 101, {"gap_char": "#"}, "over the limit"),
        ("The ____", {"top_k": 0}, "top-k"),
        ("The ____", {"candidates": ["ж"]}, "has no 'ж'"),
        ("The ____", {"candidates": [""]}, "1 to 100 characters"),
        ("The ____", {"candidates": "dog"}, "a list"),
        ("The ____", {"candidates": {1: ["dog"]}}, "no gap 1"),
    ],
)
def test_what_cannot_be_filled_is_refused(filler, text, options, message):
    with pytest.raises(InputError, match=message):
        filler.fill(text, **options)


PIECES = ["The dog", " ", "\n", "e\u0301", "\xad", "𐌰", "____", "#", "\ufffd", "- - -", *"[](.?/'"]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["default", "leiden"]))
def test_nothing_changes_outside_the_gaps(filler, pieces, name):
    text, notation = "".join(pieces), Notation(name, "#")
    [result] = filler.fill_many([text], notation, max_length=6, min_score=0)
    expected = text
    for mark, gap in reversed(list(zip(notation.read(text).gaps, result.gaps, strict=True))):
        if gap.chosen is not None:
            length = (
                sum(map(str.isalpha, gap.chosen)) if mark.unit is Unit.LETTERS else len(gap.chosen)
            )
            assert (mark.shortest or 1) <= length <= (mark.longest or 6)
            assert 0 < sum(c.score for c in gap.candidates if "…" not in c.text) < 1.0001
            assert gap.chosen in gap.written
            expected = expected[: gap.start] + gap.written + expected[gap.end :]
    assert result.filled == expected


def test_a_batch_gives_each_text_its_own_result(filler):
    texts = ["The ____ purrs", "", "Кошка ____", "The hen ____ by the ____ barn", "____"]
    together = list(filler.fill_many(texts))
    assert [bool(result.problem) for result in together] == [False, False, True, False, False]
    assert together[2].filled == texts[2]
    for text, result in zip(texts, together, strict=True):
        assert result.filled == next(filler.fill_many([text])).filled


def test_texts_are_streamed(filler):
    texts = iter(["The ____ purrs" + " by the mill" * 100] * 1000)
    next(filler.fill_many(texts))
    assert len(list(texts)) > 900


def test_a_line_of_a_megabyte(filler):
    stretch = "The cat purrs by the mill at noon. " * 300
    line = (stretch + "The ### barks near the wood all day. ") * 100
    assert len(line) > 10**6
    [result] = filler.fill_many([line], Notation(gap_char="#"))
    assert result.filled == line.replace("###", "dog")


def test_generation_continues_a_prefix(filler):
    assert filler.generate("The owl", length=6, temperature=0) == "The owl hoots"
    first, again, other = (filler.generate("The", length=80, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    with pytest.raises(InputError, match="temperature"):
        filler.generate("The", temperature=-1)


@pytest.mark.parametrize("options", [FillOptions(), FillOptions(bank=["dog", "mill", "owl"])])
def test_progress_adds_up_to_the_gaps_even_where_some_cannot_be_filled(filler, options):
    texts = ["The ____ barks by the ____", "No gap.", "Ἐν ἀρχῇ ἦν ὁ ____"]
    amounts, notation = [], Notation()
    passages = map(notation.read, texts)
    list(filler.fill_passages(passages, notation, options, advance=amounts.append))
    assert sum(amounts) == pytest.approx(3)
    assert 0 < max(amounts) < 3


def test_progress_adds_up_to_the_restorations(filler):
    amounts, leiden = [], Notation("leiden")
    passages = [leiden.read("The d[og] bar[ks] by the [- - -]")]
    assert len(list(filler.review_passages(passages, leiden, advance=amounts.append))) == 2
    assert sum(amounts) == pytest.approx(2)
