from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birnn import InputError
from birnn.documents import Notation
from birnn.fill import FillOptions
from birnn.language.lines import Line
from birnn.language.search import Search
from birnn.language.sites import Kind, Site, Slot
from birnn.language.sources.corpus import CorpusSource, Index, Library
from birnn.language.sources.corpus.index import matches
from birnn.text.alphabet import Alphabet

LEIDEN = Notation("leiden")
TEXTS = {
    "A": "The owl ho[ots] by the o[ld] barn at dawn.",
    "B": "The wolf howls near the wood / all day. " * 4 + "The owl hoots by the river.",
    "C": "The hen clucks at the crooked wicket behind the orchard wall.",
}


@pytest.fixture(scope="module")
def cited(filler):
    return filler.with_corpus(LEIDEN.read(text, name) for name, text in TEXTS.items())


def first(filler, text, name="", **options):
    [result] = filler.fill_passages([LEIDEN.read(text, name)], LEIDEN, FillOptions(**options))
    return result.gaps[0].candidates[0]


def test_a_reading_lists_the_passages_that_have_it_as_their_editors_print_them(cited):
    best = first(cited, "The owl [.5] by the old barn")
    assert [(p.id, p.text[p.start : p.end]) for p in best.parallels] == [
        ("A", "ho[ots"),
        ("B", "hoots"),
    ]
    assert best.parallels[0].text == TEXTS["A"]
    assert best.parallels[1].text.startswith("…")
    assert set(best.to_dict()["parallels"][0]) == {"id", "text", "start", "end"}


def test_there_are_no_parallels_without_a_corpus_or_a_match(filler, cited):
    assert "parallels" not in first(filler, "The owl [.5] by").to_dict()
    assert first(cited, "The cat [.5] in spring").parallels == []


def test_a_passage_is_not_its_own_parallel_by_its_id_or_its_text(cited):
    assert [p.id for p in first(cited, "The owl [.5] by the old barn", "A").parallels] == ["B"]
    reviews = list(cited.review_passages([replace(LEIDEN.read(TEXTS["A"]), id="copy")], LEIDEN))
    assert [[p.id for p in review.parallels] for review in reviews] == [["B"], []]


def test_the_corpus_proposes_what_the_model_never_learned(filler):
    model, passages = filler.model, [LEIDEN.read(text, name) for name, text in TEXTS.items()]
    with_corpus = model.with_corpus(Library(model.script, passages).source)

    def is_listed(model, name=""):
        line = Line(model.script, LEIDEN.read("at the crooked [.6] behind the orchard", name))
        return "wicket" in Search(model).rank([line.site(range(1))])[0].probabilities

    assert [is_listed(model), is_listed(with_corpus), is_listed(with_corpus, "C")] == [0, 1, 0]


def test_a_corpus_in_another_script_is_refused(filler):
    with pytest.raises(InputError, match="alphabet"):
        filler.with_corpus([LEIDEN.read("Кошка сидит дома")])


WORDS = st.text("ab", min_size=1, max_size=3)


@given(st.text("ab\n", min_size=1, max_size=11), WORDS, WORDS, WORDS)
def test_the_index_finds_what_a_scan_finds(body, before, reading, after):
    alphabet, text = Alphabet("ab"), f"\n{body}\n"
    corpus, found = CorpusSource(Index.of(alphabet.ids(text))), np.empty((99, 3), np.int64)
    around = corpus.surroundings([Site(Kind.LONG, before, (Slot(1, 3),), (), after)], alphabet)
    count = matches(corpus.index, around, 0, alphabet.ids(reading), found)
    assert sorted(found[:count].tolist()) == [
        [
            start,
            max(
                n
                for n in range(len(before) + 1)
                if text[:start].endswith(before[len(before) - n :])
            ),
            max(n for n in range(len(after) + 1) if text.startswith(reading + after[:n], start)),
        ]
        for start in range(len(text))
        if text.startswith(reading, start)
    ]
