import pytest

from birnn import InputError
from birnn.documents import Options, load_document
from birnn.fill import train
from birnn.language.train.corpus import read_corpus
from birnn.text.folding import LOST


def corpus_of(text, **options):
    return read_corpus([load_document(text, "corpus.txt", Options(**options))], None, None, print)


def read(text, **options):
    corpus = corpus_of(text, **options)
    return [corpus.script.alphabet.text(part) for part in (corpus.training, corpus.held_out)]


def test_duplicates_never_straddle_the_split_and_no_line_is_lost(sentences):
    training, held_out = (part.strip().split("\n") for part in read("\n".join(sentences * 2)))
    assert set(training).isdisjoint(held_out)
    assert sorted(training + held_out) == sorted(sentences * 2)
    assert 0.04 < len(held_out) / len(training) < 0.15


def test_one_long_line_is_split_too(sentences):
    line = " ".join(sentences)
    training, held_out = read(line)
    assert 0 < len(held_out) < len(training) / 4
    assert all(piece.strip() in line for piece in (training + LOST + held_out).split(LOST))


@pytest.mark.parametrize(
    ("options", "line", "learned"),
    [
        ({"gap_char": "#"}, "a ____ b##c [MASK]", f"a {LOST} b{LOST}c {LOST}"),
        ({}, "D(is) / M[an- - -] [- - - - - -]", f"D Man{LOST} {LOST}"),
        ({"notation": "leiden"}, "miles |(centuria) [⁅Iuli=- - -⁆] f(ilius)", f"miles {LOST} f"),
        ({}, "Ἐνθάδε κεῖται ΖΩΣΙΜΟϹ", "ενθαδε κειται ζωσιμοσ"),
    ],
)
def test_only_what_was_written_is_learned(options, line, learned):
    assert set(read(f"{line}\n" * 9, **options)[0].strip().split("\n")) == {learned}


def test_an_underdot_is_doubt_unless_the_corpus_has_the_dotted_letter():
    lines = ["ana šarrim ṭuppam iddin", "awīlum bītam īpuš", "šumma eqlam ušēli"] * 30
    text = "\n".join([*lines, "ana ḅēlīya qiḅīma", "aṇa šarrim"])
    assert {c for c in "ṭḅṇ" if c in corpus_of(text, notation="leiden").script.characters} == {"ṭ"}
    assert set("ṭḅṇ") < set(corpus_of(text, notation="default").script.characters)


def test_the_held_out_restorations_are_kept_for_the_fit(sentences):
    corpus = corpus_of("\n".join(f"[The] {s[4:]}" for s in sentences), notation="leiden")
    held_out = corpus.script.alphabet.text(corpus.held_out).strip().split("\n")
    assert sorted(passage.known[0] for passage in corpus.restored) == sorted(held_out)


def test_paragraphs_are_read_across_line_breaks():
    training, _ = read("one long\npara-\ngraph\n\n" * 9, paragraphs=True)
    assert set(training.strip().split("\n")) == {"one long paragraph"}


def test_too_large_a_corpus_is_refused(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("birnn.language.train.trainer.MAX_BYTES", 99)
    with pytest.raises(InputError, match="the limit is"):
        train(corpus, tmp_path)
