"""`birnn.Tagger`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from birnn.errors import InputError
from birnn.tagger.chunks import chunks
from birnn.tagger.columns import Column, Likeness, column_like, given_column
from birnn.tagger.decoding import Decoder
from birnn.tagger.examples import read_examples
from birnn.tagger.layout import ANNOTATIONS
from birnn.tagger.limits import LONGEST_SENTENCE, LONGEST_WORD, TOO_MANY_LETTERS, TOO_MANY_WORDS
from birnn.tagger.model import Model
from birnn.tagger.scores import Scores
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.vocabulary import normalized
from birnn.text.files import StrPath


class Tagger:
    """Labels each word of a sentence. `birnn tagger train` or `birnn.tagger.train` makes one.

    >>> tagger = birnn.Tagger.from_pretrained("my-tagger")
    >>> tagger.tag([["She", "went", "home"]])
    [['PRON', 'VERB', 'ADV']]
    """

    def __init__(self, model: Model) -> None:
        self.model, self._decoder = model, Decoder(model.labels)

    @classmethod
    def from_pretrained(cls, path: StrPath) -> "Tagger":
        return cls(Model.load(path))

    @property
    def labels(self) -> list[str]:
        return list(self.model.labels)

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """A list of labels for each list of words."""
        tagged = []
        for chunk in chunks(map(_checked, sentences), len):
            if any(chunk):
                batch = self.model.vocabulary.encode([words for words in chunk if words])
                scores = self.model.network.scores(batch)
                tagged += self._decoder.decode(scores, [len(words) for words in chunk])
            else:
                tagged += [[] for _ in chunk]
        return tagged

    def tag_file(
        self,
        path: StrPath | None,
        *,
        column: str | int | None = None,
        format: str | None = None,
        encoding: str | None = None,
    ) -> Iterator[str]:
        """Yield the text of a file, or of standard input for None, with the labels written in."""
        file = SentenceFile(path, format, self.labels, encoding)
        chosen, likeness = self._column(file, column, may_add=True), Likeness(self.labels)
        # A column was judged by its first rows, and further down may hold something else.
        watched = (
            column is None and chosen.index < file.layout.width and chosen.name not in ANNOTATIONS
        )
        for chunk in chunks(file, lambda sentence: len(sentence.rows)):
            if watched:
                likeness.add(chain.from_iterable(chosen.read(s.rows) for s in chunk))
                _check_same_kind(file, chosen, likeness)
            tagged = self.tag(sentence.column(file.layout.word) for sentence in chunk)
            yield "".join(
                file.relabelled(
                    sentence, chosen.index, chosen.filled(sentence.rows, labels), chosen.name
                )
                for sentence, labels in zip(chunk, tagged, strict=True)
            )

    def evaluate(
        self,
        path: StrPath,
        *,
        column: str | int | None = None,
        train: StrPath | None = None,
        encoding: str | None = None,
    ) -> Scores:
        """Tag a labelled file, and compare. `train`, the training file, tells the unseen words."""
        seen = self.model.training_words if train is None else _words_of(train, encoding)
        seen = None if seen is None else set(map(normalized, seen))
        file, scores = SentenceFile(path, encoding=encoding), Scores(self._decoder.scheme)
        likeness = Likeness(self.labels)
        examples = read_examples(file, self._column(file, column))
        for chunk in chunks(examples, lambda example: len(example.words)):
            likeness.add(chain.from_iterable(filter(None, e.labels) for e in chunk))
            for (words, gold, _), found in zip(
                chunk, self.tag(e.words for e in chunk), strict=True
            ):
                unseen = None if seen is None else [normalized(w) not in seen for w in words]
                scores.add(gold, found, unseen, [not self.model.vocabulary.knows(w) for w in words])
        if not likeness.known:
            raise self._no_column(file)
        return scores

    def _column(
        self, file: SentenceFile, column: str | int | None, *, may_add: bool = False
    ) -> Column:
        if column is not None:
            return given_column(file, column, self.model.origin, may_add=may_add)
        if found := column_like(file, self.model.origin, self.labels, may_add=may_add):
            return found
        raise self._no_column(file)

    def _no_column(self, file: SentenceFile) -> InputError:
        return InputError(
            f"{file.name} has none of the model's labels, such as {self.labels[0]}; "
            "check the model, or choose --column"
        )


def _words_of(path: StrPath, encoding: str | None) -> Iterable[str]:
    file = SentenceFile(path, encoding=encoding)
    return (word for sentence in file for word in sentence.column(file.layout.word))


def _check_same_kind(file: SentenceFile, column: Column, likeness: Likeness) -> None:
    if likeness.lead < 0:
        [(cell, _)] = likeness.foreign.most_common(1)
        raise InputError(
            f"column {column.index + 1} of {file.name} holds other things than the model's labels, "
            f"such as {cell[:40]!r}; choose --column, which may be one past the last"
        )


def _checked(sentence: Sequence[str]) -> list[str]:
    if isinstance(sentence, str):
        raise InputError("a sentence must be a list of words: tag([text.split()])")
    words = list(sentence)
    if not all(isinstance(word, str) and word for word in words):
        raise InputError("each word must be a string that is not empty")
    if len(words) > LONGEST_SENTENCE:
        raise InputError(TOO_MANY_WORDS)
    if max(map(len, words), default=0) > LONGEST_WORD:
        raise InputError(TOO_MANY_LETTERS)
    return words
