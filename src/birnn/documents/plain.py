"""Plain text, in which a passage is a line or a paragraph."""

from collections.abc import Iterable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import PurePath

from birnn.documents import signs
from birnn.documents.document import Part, StreamedDocument
from birnn.documents.options import Options
from birnn.documents.passage import Passage, apply
from birnn.documents.source import Source


class PlainText(StreamedDocument):
    is_plain = True

    def __init__(self, source: Source, options: Options) -> None:
        super().__init__(source, options)
        self.notation = signs.notation_of(source.head, options, source.name)
        self._paragraphs = signs.is_wrapped(source.head, options)

    def passages(self) -> Iterator[Passage]:
        return map(itemgetter(0), self._read())

    def _parts(self) -> Iterator[Part]:
        for passage, text in self._read():
            yield Part(text, passage, partial(apply, text))

    def _read(self) -> Iterator[tuple[Passage, str]]:
        """Each passage, and its text with the line end after it."""
        name, read = PurePath(self.name).name, self.notation.read
        lines = enumerate(self._source.lines(), 1)
        for number, text in _paragraphs(lines) if self._paragraphs else lines:
            yield read(text.rstrip("\r\n"), f"{name}:{number}", number), text


def _paragraphs(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    first = 1
    for number, line in lines:
        if line.strip():
            held.append(line)
            continue
        if held:
            yield first, "".join(held)
            held.clear()
        yield number, line
        first = number + 1
    if held:
        yield first, "".join(held)
