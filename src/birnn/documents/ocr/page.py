"""PAGE, which may hold the same text for a region, its lines, their words and their glyphs."""

from collections.abc import Iterator

from birnn.documents.ocr.document import OcrDocument
from birnn.documents.ocr.fields import TEXT, Field, Line, Word, spelled
from birnn.documents.xml import Element


class Page(OcrDocument):
    def _lines(self) -> Iterator[tuple[Element, Line]]:
        for region in self._file.root.iter("{*}TextRegion", "{*}TableCell"):
            lines = region.findall("{*}TextLine")
            if not lines and region.find("{*}TextRegion") is None:
                yield region, Line(spelled([_text(region)]), [[_text(region)]])
            for line in lines:
                words = line.findall("{*}Word")
                glyphs = [
                    [f for g in word.iterchildren("{*}Glyph") for f in _text(g)] for word in words
                ]
                layers = [[_text(line)], [_text(word) for word in words], glyphs]
                yield region, Line(next(filter(None, map(spelled, layers)), ""), layers)

    def _copies(self, values: dict[Field, str]) -> dict[Field, str]:
        """A region repeats its lines."""
        copies = {}
        for region, lines, _ in self._blocks:
            for whole in _text(region):
                rest, done = whole.value, ""
                for own in (field for line in lines for field in line.layers[0][0]):
                    before, found, after = rest.partition(own.value.strip() or "\0")
                    if found and not before.strip():
                        done, rest = done + before + values.get(own, found).strip(), after
                if done + rest != whole.value and whole not in values:
                    copies[whole] = done + rest
        return copies


def _text(element: Element) -> Word:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.iterchildren("{*}TextEquiv"), key=_index)[:1]
    return [
        Field(text, TEXT) for reading in readings for text in reading.iterchildren("{*}Unicode")
    ]


def _index(reading: Element) -> tuple[int, str]:
    index = reading.get("index", "")
    return len(index), index
