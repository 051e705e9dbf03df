"""ALTO, of any version."""

from collections.abc import Iterator
from itertools import pairwise

from birnn.documents.ocr.document import OcrDocument
from birnn.documents.ocr.fields import Field, Line, spelled
from birnn.documents.xml import Element

_HYPHENS = ("-", "¬", "\xad", "⸗")


class Alto(OcrDocument):
    def _lines(self) -> Iterator[tuple[Element, Line]]:
        for line in self._file.root.iter("{*}TextLine"):
            words = [[Field(string, "CONTENT")] for string in line.iterchildren("{*}String")]
            text = spelled(words)
            is_broken = text and line.find("{*}HYP") is not None and not text.endswith(_HYPHENS)
            yield line.getparent(), Line(text + "-" if is_broken else text, [words])

    def _copies(self, values: dict[Field, str]) -> dict[Field, str]:
        """Both halves of a hyphenated word hold the whole of it."""
        copies: dict[Field, str] = {}
        for pair in pairwise(self._file.root.iter("{*}String")):
            if [string.get("SUBS_TYPE") for string in pair] != ["HypPart1", "HypPart2"]:
                continue
            first, second = (Field(string, "CONTENT") for string in pair)
            if first in values or second in values:
                start = values.get(first, first.value).rstrip("".join(_HYPHENS))
                wholes = [Field(string, "SUBS_CONTENT") for string in pair]
                whole = start + values.get(second, second.value)
                copies |= {field: whole for field in wholes if field.value}
        return copies
