import textwrap

import pytest

from birnn import InputError
from birnn.fill.corpus import CorpusReader, looks_wrapped
from birnn.text import Notation
from birnn.text.folding import LOST


@pytest.fixture
def read(tmp_path):
    def read(text, notation=None, paragraphs=False):
        (path := tmp_path / "corpus.txt").write_text(text, "utf-8")
        corpus = CorpusReader(notation or Notation(), paragraphs, print).read([path], [path], [])
        return [corpus.alphabet.text(part) for part in (corpus.training, corpus.held_out)]

    return read


def test_duplicates_never_straddle_the_split_and_no_line_is_lost(read, sentences):
    training, held_out = (part.strip().split("\n") for part in read("\n".join(sentences * 2)))
    assert set(training).isdisjoint(held_out)
    assert sorted(training + held_out) == sorted(sentences * 2)
    assert 0.04 < len(held_out) / len(training) < 0.15


def test_one_long_line_is_split_too(read, sentences):
    line = " ".join(sentences)
    training, held_out = read(line)
    assert 0 < len(held_out) < len(training) / 4
    assert all(piece.strip() in line for piece in (training + LOST + held_out).split(LOST))


@pytest.mark.parametrize(
    ("notation", "line", "learned"),
    [
        (Notation(gap_char="#"), "a ____ b##c [MASK]", f"a {LOST} b{LOST}c {LOST}"),
        (Notation("leiden"), "D(is) / M[an- - -] [- - - - - -]", f"Dis Man{LOST} {LOST}"),
    ],
)
def test_gap_marks_are_not_learned(read, notation, line, learned):
    assert set(read(f"{line}\n" * 9, notation)[0].strip().split("\n")) == {learned}


def test_paragraphs_are_read_across_line_breaks(read):
    training, _ = read("one long\npara-\ngraph\n\n" * 9, paragraphs=True)
    assert set(training.strip().split("\n")) == {"one long paragraph"}


def test_hard_wrapped_prose_is_noticed(sentences):
    assert looks_wrapped(textwrap.fill(" ".join(sentences), 70))
    assert not looks_wrapped("\n".join(sentences))


def test_too_large_a_corpus_is_refused(read, monkeypatch):
    monkeypatch.setattr("birnn.fill.corpus.MAX_BYTES", 99)
    with pytest.raises(InputError, match="the limit is"):
        read("a" * 100)
