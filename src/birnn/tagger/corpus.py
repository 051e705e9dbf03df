"""The sentences that a tagger learns from, and those that judge it meanwhile."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass

from birnn.errors import InputError
from birnn.tagger.columns import Column, Origin, column_like, given_column, usual_column
from birnn.tagger.examples import Example, read_examples
from birnn.tagger.limits import MOST_LABELS, MOST_TRAINING_WORDS
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.spans import UNLABELLED, Scheme
from birnn.text.files import StrPath

_FEWEST_TO_SPLIT = 100  # sentences
_MOST_HELD_OUT = 2500


@dataclass(frozen=True)
class Corpus:
    training: list[Example]
    held_out: list[Example]  # the very same list where the file is too short to split
    labels: list[str]
    origin: Origin

    @classmethod
    def read(
        cls,
        path: StrPath,
        dev: StrPath | None,
        column: str | int | None,
        encoding: str | None = None,
    ) -> "Corpus":
        file = SentenceFile(path, encoding=encoding)
        chosen = given_column(file, usual_column(file.layout) if column is None else column)
        origin = Origin(chosen.name, file.layout.width)
        examples, labels = _with_valid_labels(_read(file, chosen), file.name)

        if dev is not None:
            file = SentenceFile(dev, encoding=encoding)
            alike = column_like(file, origin, labels)
            held_out = _read(file, alike) if alike else []
            if set(labels).isdisjoint(label for example in held_out for label in example.labels):
                raise InputError(f"{file.name} has none of the labels of the training file")
            return cls(examples, held_out[:: -(-len(held_out) // _MOST_HELD_OUT)], labels, origin)
        if len(examples) < _FEWEST_TO_SPLIT:
            return cls(examples, examples, labels, origin)
        # Neighbours share names and topics, so hold out runs of sentences, not single ones.
        run, period = min(len(examples) // 100, 50), max(10, len(examples) // _MOST_HELD_OUT)
        parts: tuple[list[Example], list[Example]] = [], []
        for number, example in enumerate(examples):
            parts[number // run % period == period - 1].append(example)
        return cls(*parts, labels, origin)

    def word_counts(self) -> Counter[str]:
        return Counter(word for example in self.training for word in example.words)

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for example in (*self.training, None, *self.held_out):
            digest.update(json.dumps(example).encode())
        return digest.hexdigest()


def _read(file: SentenceFile, column: Column) -> list[Example]:
    examples, words = [], 0
    for example in read_examples(file, column):
        examples.append(example)
        words += len(example.words)
        if words > MOST_TRAINING_WORDS:
            raise InputError(
                f"{file.name} has over {MOST_TRAINING_WORDS:,} words; use a part of it"
            )
    return examples


def _with_valid_labels(examples: list[Example], name: str) -> tuple[list[Example], list[str]]:
    labels = {label for example in examples for label in example.labels} - {UNLABELLED}
    if len(labels) == 1:
        raise InputError(f"every word of {name} has the label {min(labels)[:40]}; check --column")
    if len(labels) > MOST_LABELS:
        raise InputError(f"{name} has over {MOST_LABELS:,} different labels; check --column")
    if scheme := Scheme.of(labels):
        examples = [example._replace(labels=scheme.repair(example.labels)) for example in examples]
        labels = scheme.complete(labels)
    return examples, sorted(labels)
