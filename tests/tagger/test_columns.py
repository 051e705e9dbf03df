"""Labels go to a column of their own kind, and nothing else of a file is lost."""

import pytest

from birnn import InputError
from birnn.tagger import sentences, train
from birnn.tagger.columns import Origin, column_like
from birnn.tagger.corpus import Corpus
from birnn.tagger.sentences import SentenceFile

PLUS = "# global.columns = ID FORM UPOS X:NE\n1-2\tboth\t_\t_\n1\tthe\t{}\t{}\n2\trun\t{}\t{}\n"


def treebank(*, xpos="__", misc="__", words=("mr", "Бгд")):
    rows = enumerate(zip(words, xpos, misc, strict=True), 1)
    return "".join(f"{n}\t{w}\t_\tX\t{x}\t_\t0\tdep\t_\t{m}\n" for n, (w, x, m) in rows) + "\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the DT B-NP O\nrun NN I-NP O\n", "the DT B-NP O DET\nrun NN I-NP O NOUN\n"),
        ("the\tX\tO\nrun\tVERB\tO\n", "the\tDET\tO\nrun\tNOUN\tO\n"),
        ("the\t_\nrun\t_\n", "the\tDET\nrun\tNOUN\n"),
        ("# Made by me\nthe a b X\nrun a b X\n", "# Made by me\nthe a b DET\nrun a b NOUN\n"),
        ('"the"\t"X"\n"run"\t"X"\n', '"the"\t"DET"\n"run"\t"NOUN"\n'),
        ("1\tthe\n2\trun\n", "1\tthe\tDET\n2\trun\tNOUN\n"),
        ("Token\tLemma\nthe\ta\nrun\tb\n", "Token\tLemma\tUPOS\nthe\ta\tDET\nrun\tb\tNOUN\n"),
        (PLUS.format(*"_O_O"), PLUS.format("DET", "O", "NOUN", "O")),
        (
            "# global.columns = ID FORM X:NE\n1-2\tboth\t_\n1\tthe\t_\n2\trun\t_\n",
            "# global.columns = ID FORM X:NE UPOS\n"
            "1-2\tboth\t_\t_\n1\tthe\t_\tDET\n2\trun\t_\tNOUN\n",
        ),
    ],
    ids=["2003", "middle", "blank", "note", "quoted", "numbered", "header", "plus", "plus without"],
)
def test_only_a_column_of_the_taggers_kind_is_replaced(speech, saved, text, expected):
    assert "".join(speech.tag_file(saved(text, "file.conll"))) == expected


def test_a_numbered_verse_keeps_its_words(speech, saved):
    tagged = "".join(speech.tag_file(saved("1.1\tArma virumque cano\n")))
    assert tagged.split()[::2] == ["1.1", "Arma", "virumque", "cano"]


def test_a_column_that_only_starts_blank_is_spared(speech, saved, monkeypatch):
    monkeypatch.setattr(sentences, "_HEAD_LINES", 2)
    with pytest.raises(InputError, match="such as 'my note'"):
        list(speech.tag_file(saved("the\t_\nrun\t_\nrun\tmy note\n")))


@pytest.mark.parametrize(
    ("origin", "text", "index"),
    [
        (Origin("last", 3), "a\tN\tO\n", 2),
        (Origin("last", 3), "a\t_\n", 2),
        (Origin("last", 2), "a\tB-NP\nb\tO\nc\tO\n", 2),
        (Origin("last", 2), "a\tS_x\tO\n", 1),
        (Origin("2", 3), "a\tO\tO\n", 1),
        (Origin("XPOS", 10), "a\n", 1),
        (Origin("XPOS", 10), treebank(), 4),
        (Origin("last", 2), treebank(misc=["O", "B-x"]), 9),
    ],
)
def test_labels_go_where_their_kind_stands(saved, origin, text, index):
    assert column_like(SentenceFile(saved(text)), origin, ["B-x", "O"], may_add=True).index == index


@pytest.mark.parametrize(
    ("text", "column", "labels"),
    [
        (PLUS.format("A", "O", "B", "B-x"), None, ["O", "B-x"]),
        (PLUS.format("A", "O", "B", "B-x"), "upos", ["A", "B"]),
        (PLUS.format("A", "O", "B", "B-x").partition("\n")[2], 3, ["A", "B"]),
        ('"word"\t"NER tag"\na\tO\nb\tB-x\n', None, ["O", "B-x"]),
        ("sentence\tword\ttag\n7\ta\tA\n7\tb\tB\n", "tag", ["A", "B"]),
        ("tag\tword\tremark\nA\ta\tx\nB\tb\ty\n", None, ["A", "B"]),
        ("0\t1\t2\n" + "a\tx\tA\nb\ty\tB\n" * 10, None, ["A", "B"] * 10),
        ("Export 2024\n" + "a A\nb B\n" * 10, None, ["A", "B"] * 10),
        ("слово\tметка\n" + "a\tA\nb\tB\n" * 10, None, ["A", "B"] * 10),
        ("\t".join("abcdefghij") + "\n" + treebank(xpos="AB"), 5, ["A", "B"]),
        (treebank(misc=["SpaceAfter=No|O", "B-x"]), 10, ["O", "B-x"]),
        (treebank(misc=["SpaceAfter=No", "name=B-x|A=b"]), 10, ["_", "B-x"]),
        (treebank(misc=["Lang=en", "A=b|Lang=ru"]), "MISC:Lang", ["en", "ru"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_only_words_and_their_labels_are_learned(saved, text, column, labels):
    (example,) = Corpus.read(saved(text), None, column).training
    assert example.labels == labels


def test_names_join_what_the_tenth_column_holds(names, saved):
    for before, after in [
        (["SpaceAfter=No", "_"], ["SpaceAfter=No|O", "B-PER"]),
        (["NE=B-LOC|A=b", "NE=O"], ["NE=O|A=b", "NE=B-PER"]),
    ]:
        assert "".join(names.tag_file(saved(treebank(misc=before)), column=10)) == treebank(
            misc=after
        )


def test_words_without_a_part_of_speech_are_neither_learned_nor_scored(saved, tmp_path):
    path = saved(treebank(xpos="N_") + treebank(xpos="__") + treebank(xpos="NV"))
    tagger = train(path, tmp_path / "model", column="XPOS", steps=2)
    assert (tagger.labels, tagger.evaluate(path).words) == (["N", "V"], 3)


def test_spans_spelled_otherwise_are_scored_as_spans(names, data, saved):
    text = (data / "test.conll").read_text("utf-8")
    respelled = saved(text.replace("B-PER", "PER-B").replace("I-", "I_"))
    assert names.evaluate(respelled).as_dict() == names.evaluate(data / "test.conll").as_dict()
