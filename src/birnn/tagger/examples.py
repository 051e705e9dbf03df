"""Labelled sentences, for training and for scoring."""

from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from birnn.errors import InputError
from birnn.tagger.layout import CONLLU_COLUMNS
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.spans import OUTSIDE, is_span_label

_DEPREL = 7


class Example(NamedTuple):
    words: list[str]
    labels: list[str]
    hints: list[list[str]]  # a treebank's other columns, which training also learns to predict


def read_examples(file: SentenceFile, column: int) -> Iterator[Example]:
    conllu = file.layout.format == "conllu"
    others = [index for index in (*CONLLU_COLUMNS.values(), _DEPREL) if conllu and index != column]
    first_lines: dict[str, int] = {}
    for sentence in file:
        if sentence.rows:
            labels = sentence.column(column)
            for place, label in zip(sentence.places, labels, strict=True):
                first_lines.setdefault(label, sentence.first_line + place)
            if "_" in first_lines and conllu and column == CONLLU_COLUMNS["UPOS"]:
                file.refuse(first_lines["_"], "the word has no UPOS")
            columns = sentence.column(file.layout.word), labels, *map(sentence.column, others)
            words, labels, *hints = ([*map(intern, values)] for values in columns)  # to save memory
            yield Example(words, labels, hints)
    if not first_lines:
        raise InputError(f"{file.name} holds no words")
    # One typing error would otherwise turn span labels into plain ones.
    if OUTSIDE in first_lines and any(label[:2] in ("B-", "I-") for label in first_lines):
        for label, line in first_lines.items():
            if not is_span_label(label):
                file.refuse(line, f"{label[:40]!r} is no span label, such as O, B-name or I-name")
