"""Files as they really come are read, and written back with only their labels changed."""

import pytest

from birnn import InputError
from birnn.tagger import sentences
from birnn.tagger.corpus import Corpus
from birnn.tagger.sentences import SentenceFile

CONLLU = """\
# text = del # New York
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\t{}\tp\t_\t0\troot\t_\t_
2\t#\t#\t{}\ts\tA=B\t1\tdep\t_\tSpaceAfter=No
2.1\tgone\t_\tVERB\t_\t_\t_\t_\t1:dep\t_
3\tNew York\t_\t{}\tn\t_\t1\tdep\t_\t_

#last
1\t"\t_\t{}\tq\t_\t0\troot\t_\t_"""
LABELS = ["B-x", "I-x", "O", "B-y"]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def rewritten(path, column, format=None):
    """The words of each sentence, and the text with LABELS written in."""
    file, labels = SentenceFile(path, format, LABELS), iter(LABELS)
    words, text = [], ""
    for sentence in file:
        words.append(sentence.column(file.layout.word))
        text += file.relabelled(sentence, column, [next(labels) for _ in sentence.rows])
    return list(filter(None, words)), text


@pytest.mark.parametrize("name", ["file.conllu", "file.txt"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_conllu(saved, name, encoding, newline):
    template = CONLLU.replace("\n", newline)
    words, text = rewritten(saved(template.format(*"____"), name, encoding), 3)
    assert words == [["de", "#", "New York"], ['"']]
    assert text == template.format(*LABELS)


@pytest.mark.parametrize(
    ("template", "column"),
    [
        ('#\t{}\n"\t{}\n\n#é\t{}\n#\t{}\n', 1),
        ('# {}\n" {}\n\n\n#é {}\n# {}', 1),
        ('#\t{}\n"\t{}\n\t\n#é\t{}\n#\t{}\n\t\n', 1),
        ('#\t\t{}\t\n "  {} \r\n  \n#é \t {}\n#\t{}\n', 1),
        ('#\t{}\n""""\t{}\n\n#é\t{}\n#\t{}\n', 1),
        ('-DOCSTART- -X- O\n\n# a {}\n" b {}\n\n-DOCSTART-\n#é c {}\n# d {}\n', 2),
        ('# id 1 of 2\n#\t{}\ta\n"\t{}\tb\n\n# id = 2\n#é\t{}\tc\n#\t{}\td\n', 1),
        ('1\t#\t{}\n2\t"\t{}\n\n1\t#é\t{}\n2\t#\t{}\n', 2),
    ],
    ids=["tabs", "spaces", "lone tab", "by eye", "spreadsheet", "documents", "notes", "numbered"],
)
def test_columns(saved, template, column):
    words, text = rewritten(saved(template.format(*"OOOO")), column)
    assert words == [["#", '"'], ["#é", "#"]]
    assert text == template.format(*LABELS)


def test_quotes_are_removed_only_where_a_spreadsheet_put_them(saved):
    (example,) = Corpus.read(saved('"a"\t"A"\n"b"\tB\n","\tB\n""\tB\n'), None, None).training
    assert (example.words, example.labels) == (["a", '"b"', ",", '""'], ["A", "B", "B", "B"])


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("a\r\nb\r\n\r\nc\t\r\nd", 1, "a\tB-x\r\nb\tI-x\r\n\r\nc\tO\r\nd\tB-y"),
        ("a N\nb V\n\nc N\nd V\n", 2, "a N B-x\nb V I-x\n\nc N O\nd V B-y\n"),
    ],
)
def test_labels_are_added_as_a_new_column(saved, text, column, expected):
    assert rewritten(saved(text, "file.conll"), column)[1] == expected


def test_plain_text_comes_back_as_columns(saved):
    words, text = rewritten(saved("# a\n\n b  .\n"), 1)
    assert (words, text) == ([["#", "a"], ["b", "."]], "#\tB-x\na\tI-x\n\nb\tO\n.\tB-y\n\n")


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("He left .\nShe ran .\n" * 10, "text"),
        ("He left .\n\nShe ran .\n\n" * 10, "text"),
        ("Yes\nNo\nNot at all\n", "text"),
        ("1.1\tArma virumque cano\n1.2\tItaliam fato profugus\n", "text"),
        ("1 little 2 little\n", "text"),
        ("He PRP\nleft VBD\n. .\n\n" * 3, "columns"),
        ("He O\nleft O\n", "columns"),
        ("He\nleft\n", "columns"),
    ],
)
def test_sentences_are_told_from_columns(saved, text, format):
    assert SentenceFile(saved(text), None, ["O", "."]).layout.format == format
    for given in ("text", "columns"):
        assert SentenceFile(saved(text), given, ["O", "."]).layout.format == given


@pytest.mark.parametrize(
    ("column", "labels"), [(None, "ABCD"), ("xpos", "psnq"), ("FEATS", ["_", "A=B", "_", "_"])]
)
def test_column_chooses_the_labels(saved, column, labels):
    corpus = Corpus.read(saved(CONLLU.format(*"ABCD")), None, column)
    assert [label for example in corpus.training for label in example.labels] == list(labels)


GOOD = CONLLU.format(*"ABCD")


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("a\tO\nb\tB-x\n\nc\n", None, "file.txt, line 4: expected 2 columns, found 1"),
        ("a O\nb B-x\nc d O\n", None, "file.txt, line 3: expected 2 columns, found 3"),
        ("a O\nb B-x\nc I+x\n", None, "file.txt, line 3: 'I.x' is no span label"),
        (GOOD.replace("\tA=B", "\t"), None, "file.txt, line 4: expected 10 columns, found 9"),
        (GOOD.replace("\n\n#last", ""), None, "file.txt, line 7: expected the ID 4, found 1"),
        (CONLLU.format(*"____"), None, "no word with a label in column 4"),
        ("a O\nb B-x\nc _\n", None, "line 3: '_' is no span label"),
        ("a,N\nb,V\n", None, "commas or semicolons"),
        ("a" * 10_001 + " A\n", None, "line 1: a word has over 10,000 characters"),
        (GOOD, "FORM", "--column must be 3 or .* or MISC"),
        ("a b A\n", "UPOS", "not CoNLL-U"),
        ("a b A\n", 1, "--column must be 2 or 3"),
        ("a\nb\n", None, "has no labels"),
        ("", None, "has no labels"),
        ("a A\nb A\n", None, "every word of .* has the label A"),
        ("".join(f"a {n}\n" for n in range(4001)), None, "over 4,000 different labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_file_that_cannot_be_learned_from(saved, text, column, cause):
    with pytest.raises(InputError, match=cause):
        Corpus.read(saved(text), None, column)


@pytest.mark.parametrize(("text", "line"), [("a O\n" * 9, 4), ("a b\na b c d\n", 2)])
def test_endless_sentence_is_refused_where_it_passes_the_limit(saved, monkeypatch, text, line):
    monkeypatch.setattr(sentences, "LONGEST_SENTENCE", 3)
    with pytest.raises(InputError, match=f"line {line}: a sentence has over"):
        list(SentenceFile(saved(text), None, LABELS))
