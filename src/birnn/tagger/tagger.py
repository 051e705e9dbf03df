"""`birnn.Tagger`."""

from collections.abc import Iterable, Iterator, Sequence

from birnn.errors import InputError
from birnn.tagger.chunks import chunks
from birnn.tagger.decoding import Decoder
from birnn.tagger.examples import read_examples
from birnn.tagger.limits import LONGEST_SENTENCE, LONGEST_WORD, TOO_MANY_LETTERS, TOO_MANY_WORDS
from birnn.tagger.model import Model
from birnn.tagger.scores import Scores
from birnn.tagger.sentences import SentenceFile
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
        self, path: StrPath | None, *, column: str | int | None = None, format: str | None = None
    ) -> Iterator[str]:
        """Yield the text of a file, or of standard input for None, with the labels written in."""
        file = SentenceFile(path, format, self.labels)
        index = self._column(file, column, may_add=True)
        for chunk in chunks(file, lambda sentence: len(sentence.rows)):
            tagged = self.tag(sentence.column(file.layout.word) for sentence in chunk)
            pairs = zip(chunk, tagged, strict=True)
            yield "".join(file.relabelled(sentence, index, labels) for sentence, labels in pairs)

    def evaluate(self, path: StrPath, *, column: str | int | None = None) -> Scores:
        """Tag a labelled file, and compare."""
        file, scores, shares_a_label = SentenceFile(path), Scores(self._decoder.scheme), False
        known = set(self.labels)
        examples = read_examples(file, self._column(file, column))
        for chunk in chunks(examples, lambda example: len(example.words)):
            for example, found in zip(chunk, self.tag(e.words for e in chunk), strict=True):
                unseen = [not self.model.vocabulary.has_seen(word) for word in example.words]
                scores.add(example.labels, found, unseen)
                shares_a_label = shares_a_label or not known.isdisjoint(example.labels)
        if not shares_a_label:
            raise InputError(
                f"{file.name} has none of the model's labels, such as {self.labels[0]}; "
                "check the model and --column"
            )
        return scores

    def _column(
        self, file: SentenceFile, column: str | int | None, *, may_add: bool = False
    ) -> int:
        if column is None:
            column = self.model.origin.column_in(file.layout, may_add=may_add)
        return file.layout.index_of(str(column), file.name, may_add=may_add)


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
