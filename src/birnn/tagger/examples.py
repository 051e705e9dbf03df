"""Labelled sentences, for training and for scoring."""

from collections.abc import Collection, Iterator
from sys import intern
from typing import NamedTuple

from birnn.errors import InputError
from birnn.tagger.columns import Column
from birnn.tagger.layout import ANNOTATIONS, EMPTY
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.spans import OUTSIDE, UNLABELLED, is_span_label, parse

_ALWAYS_LABELLED = ("UPOS", "XPOS")  # so EMPTY there is a label that nobody has given yet


class Example(NamedTuple):
    words: list[str]
    labels: list[str]
    hints: list[list[str]]  # a treebank's other columns, which training also learns to predict


def read_examples(file: SentenceFile, column: Column) -> Iterator[Example]:
    """The sentences in which some word has a label."""
    names = enumerate(file.layout.names)
    others = [n for n, name in names if name in (*ANNOTATIONS, "DEPREL") and n != column.index]
    first_lines: dict[str, int] = {}
    for sentence in file:
        labels = column.read(sentence.rows)
        if column.name in _ALWAYS_LABELLED:
            labels = [UNLABELLED if label == EMPTY else label for label in labels]
        if any(labels):
            for place, label in zip(sentence.places, labels, strict=True):
                first_lines.setdefault(label, sentence.first_line + place)
            columns = sentence.column(file.layout.word), labels, *map(sentence.column, others)
            words, labels, *hints = ([*map(intern, values)] for values in columns)  # to save memory
            yield Example(words, labels, hints)
    if not first_lines:
        raise InputError(f"{file.name} holds no word with a label in column {column.index + 1}")
    # One typing error would otherwise turn span labels into plain ones.
    if OUTSIDE in first_lines and _mark_spans(first_lines):
        for label, line in first_lines.items():
            if not is_span_label(label) or (label == EMPTY and column.key is None):
                file.refuse(line, f"{label[:40]!r} is no span label, such as O, B-name or I-name")


def _mark_spans(labels: Collection[str]) -> bool:
    with_kinds = [parts for parts in map(parse, labels) if parts and parts.kind]
    is_bio = any(label[:2] in ("B-", "I-") for label in labels)
    return is_bio or 2 * len(with_kinds) >= len(labels)
