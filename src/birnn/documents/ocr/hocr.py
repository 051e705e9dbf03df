"""hOCR, as XHTML."""

from collections.abc import Iterator

from lxml import etree

from birnn.documents.ocr.document import OcrDocument
from birnn.documents.ocr.fields import TAIL, TEXT, Field, Line, spelled
from birnn.documents.xml import Element, local_name

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}
_RIVALS = ("lstm_choices", "timestep", "symbol")  # how Tesseract's ids for other readings start


class Hocr(OcrDocument):
    def _lines(self) -> Iterator[tuple[Element, Line]]:
        for line in _of_class(self._file.root, _LINES):
            if _of_class(line, _LINES):
                continue
            words = [list(_texts(word)) for word in _of_class(line, _WORDS)]
            if words:
                yield line.getparent(), Line(spelled(words), [words])
            else:
                fields = list(_texts(line))
                text = "".join(field.value for field in fields).strip()
                yield line.getparent(), Line(text, [[[field] for field in fields]])


def is_hocr(root: Element) -> bool:
    return local_name(root) == "html" and bool(_of_class(root, {"ocr_page", *_LINES}))


def _of_class(parent: Element, classes: set[str]) -> list[Element]:
    elements = parent.iterdescendants(etree.Element)
    return [e for e in elements if not classes.isdisjoint(e.get("class", "").split())]


def _texts(element: Element) -> Iterator[Field]:
    yield Field(element, TEXT)
    for child in element.iterchildren(etree.Element):
        if local_name(child) != "del" and not child.get("id", "").startswith(_RIVALS):
            yield from _texts(child)
        yield Field(child, TAIL)
