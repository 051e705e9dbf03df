"""What ALTO, PAGE and hOCR share. Only text is ever rewritten, so every coordinate stays."""

from abc import abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import PurePath

from birnn.documents import signs
from birnn.documents.document import Changer, Document
from birnn.documents.ocr.fields import Field, Line, share_out
from birnn.documents.options import Options
from birnn.documents.passage import Change, Passage
from birnn.documents.source import Source
from birnn.documents.xml import Element, XmlFile


class OcrDocument(Document):
    def __init__(self, source: Source, options: Options, file: XmlFile) -> None:
        super().__init__(source, options)
        self._file = file
        self.notation = signs.notation_of([text for *_, text in self._blocks], options, self.name)

    @abstractmethod
    def _lines(self) -> Iterable[tuple[Element, Line]]:
        """Each line, after the element of its block."""

    def _copies(self, values: dict[Field, str]) -> dict[Field, str]:
        """New values for other fields that repeat the changed ones."""
        return {}

    def passages(self) -> Iterator[Passage]:
        name = PurePath(self.name).name
        for block, _, text in self._blocks:
            id = block.get("ID") or block.get("id") or block.sourceline
            yield self.notation.read(text, f"{name}:{id}", block.sourceline or 1)

    def with_changes(self, changer: Changer) -> Iterator[bytes]:
        values: dict[Field, str] = {}
        for (_, lines, _), changes in zip(self._blocks, changer(self.passages()), strict=True):
            for number, own in _by_line(lines, changes).items():
                values |= share_out(lines[number], own)
        values |= self._copies(values)
        yield self._file.edited(field.edit(self._file, value) for field, value in values.items())

    @cached_property
    def _blocks(self) -> list[tuple[Element, list[Line], str]]:
        grouped = groupby((pair for pair in self._lines() if pair[1].text), lambda pair: pair[0])
        blocks = [(block, [line for _, line in pairs]) for block, pairs in grouped]
        return [(block, lines, "\n".join(line.text for line in lines)) for block, lines in blocks]


def _by_line(lines: list[Line], changes: Sequence[Change]) -> dict[int, list[Change]]:
    starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
    shares = defaultdict(list)
    for start, end, text in changes:
        number = bisect_right(starts, start) - 1
        if end >= starts[number + 1]:
            raise ValueError("a change cannot span two lines of a page")
        shares[number].append(Change(start - starts[number], end - starts[number], text))
    return shares
