"""What every format does: yield its passages, and write itself back with their answers."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from birnn.documents.leiden.proposals import original_mark
from birnn.documents.notation import Notation
from birnn.documents.options import Options
from birnn.documents.passage import Change, Passage, Proposal
from birnn.documents.source import Source

# From a document's passages, one answer for each in turn. It may read ahead.
Proposer = Callable[[Iterator[Passage]], Iterable[Sequence[Proposal | None]]]
Changer = Callable[[Iterator[Passage]], Iterable[Sequence[Change]]]


class Document(ABC):
    notation: Notation  # in which the passages' text is written
    is_plain = False  # its passages are all that it holds

    def __init__(self, source: Source, options: Options) -> None:
        self.name = source.name
        self._source, self._options = source, options

    @abstractmethod
    def passages(self) -> Iterator[Passage]: ...

    @abstractmethod
    def with_changes(self, changer: Changer) -> Iterator[bytes]:
        """The file, a piece at a time, with each passage's changes, which are in order."""

    def with_proposals(self, proposer: Proposer) -> Iterator[bytes]:
        """The file, a piece at a time, with a proposal or None for each gap of each passage."""

        def changer(passages: Iterator[Passage]) -> Iterator[list[Change]]:
            ahead, behind = tee(passages)
            for passage, proposals in zip(behind, proposer(ahead), strict=True):
                yield _at_gaps(passage, self.notation.write(passage, proposals))

        return self.with_changes(changer)

    def without_proposals(self) -> Iterator[bytes]:
        """The file with the editor's marks back in place of birnn's proposals."""

        def changes(passage: Passage) -> list[Change]:
            marks = [original_mark(passage.text[gap.start : gap.end]) for gap in passage.gaps]
            return _at_gaps(passage, marks)

        return self.with_changes(lambda passages: map(changes, passages))


class Part(NamedTuple):
    """Lines of a file. If they hold a passage, `changed` gives them with its changes."""

    text: str
    passage: Passage | None = None
    changed: Callable[[Sequence[Change]], str] | None = None


class StreamedDocument(Document):
    """A format of lines. It is written back as UTF-8, in which any proposal can be spelled."""

    @abstractmethod
    def _parts(self) -> Iterator[Part]: ...

    def passages(self) -> Iterator[Passage]:
        return _passages_of(self._parts())

    def with_changes(self, changer: Changer) -> Iterator[bytes]:
        ahead, behind = tee(self._parts())
        answers = iter(changer(_passages_of(ahead)))
        start = codecs.BOM_UTF8 if self._source.head and self._needs_byte_order_mark() else b""
        for text, _, changed in behind:
            if changed and (changes := next(answers)):
                text = changed(changes)
            yield start + text.encode("utf-8", "replace")
            start = b""

    def _needs_byte_order_mark(self) -> bool:
        return False


def _passages_of(parts: Iterator[Part]) -> Iterator[Passage]:
    return (part.passage for part in parts if part.passage)


def _at_gaps(passage: Passage, written: list[str]) -> list[Change]:
    return [
        Change(gap.start, gap.end, text)
        for gap, text in zip(passage.gaps, written, strict=True)
        if text != passage.text[gap.start : gap.end]
    ]
