"""The places in an XML file that hold a page's text, and how changes are shared among them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from rapidfuzz.distance import Levenshtein

from birnn.documents.passage import Change
from birnn.documents.xml import Element, XmlFile

TEXT, TAIL = "<text>", "<tail>"
_ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_IN_ATTRIBUTES = {'"': "&quot;", "'": "&apos;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


class Field(NamedTuple):
    """An element's attribute, its TEXT or its TAIL."""

    element: Element
    name: str

    @property
    def value(self) -> str:
        if self.name in (TEXT, TAIL):
            return (self.element.text if self.name == TEXT else self.element.tail) or ""
        return self.element.get(self.name, "")

    def edit(self, file: XmlFile, value: str) -> Change:
        span = file.spans[self.element]
        if self.name not in (TEXT, TAIL):
            attributes = _ATTRIBUTE.finditer(file.text, span.start, span.inner_start)
            found = next(a for a in attributes if a[1] == self.name)
            start, end = found.span(found.lastindex or 0)
            return Change(start, end, escape(value, _IN_ATTRIBUTES))
        start = span.inner_start if self.name == TEXT else span.end
        end = file.end_of_text(start)
        text = escape(value, {"\r": "&#13;"})
        return Change(
            start, end, text.replace("\n", "\r\n") if "\r\n" in file.text[start:end] else text
        )


Word = list[Field]  # or a whole line, where the file has no words


class Line(NamedTuple):
    text: str
    layers: list[list[Word]]  # each spells the text, apart from its spaces and any final hyphen


def spelled(words: Sequence[Word]) -> str:
    return " ".join(filter(None, ("".join(map(_letters, word)).strip() for word in words)))


def _letters(field: Field) -> str:
    """Without the spaces that only lay the file out."""
    value = field.value
    is_layout = "\n" in value or (value.isspace() and (field.name == TAIL or len(field.element)))
    return value.strip() if is_layout else value


def share_out(line: Line, changes: Sequence[Change]) -> dict[Field, str]:
    """The new values of a line's fields. No box moves, so of two joined words one is left empty."""
    becomes, inserted = _by_character(line.text, changes)
    values: dict[Field, str] = {}
    for layer in line.layers:
        position, is_joined = 0, False
        last = None  # the field that ends the word so far
        for field, start, end, starts_word in _placed(line.text, layer):
            between = "".join(becomes[position:start])
            if any(map(str.isspace, between)):
                last = None
            if starts_word:
                is_joined = start > position and last is not None
            # What is inserted at a field's end belongs to it, as does a letter read as a space.
            text = "".join(becomes[n] + inserted[n + 1] for n in range(start, end))
            if start > position or not start:
                text = between.strip() + inserted[start] + text
            if is_joined and last:
                values[last] += text
                text = ""
            values[field], position, last = text, end, field if text else last
    return {
        field: field.value.replace(field.value.strip(), value, 1)
        for field, value in values.items()
        if value != field.value.strip()
    }


def _by_character(text: str, changes: Sequence[Change]) -> tuple[list[str], list[str]]:
    """What each character becomes, and what is inserted before it."""
    becomes, inserted = list(text), [""] * (len(text) + 1)
    for start, end, new in changes:
        for edit in Levenshtein.editops(text[start:end], new):
            if edit.tag == "insert":
                inserted[start + edit.src_pos] += new[edit.dest_pos]
            else:
                becomes[start + edit.src_pos] = new[edit.dest_pos] if edit.tag == "replace" else ""
    return becomes, inserted


def _placed(text: str, layer: list[Word]) -> list[tuple[Field, int, int, bool]]:
    """Where each field stands in the text. A layer that spells another text has no place."""
    placed, position = [], 0
    for field, value, starts_word in _filled(layer):
        start = text.find(value, position)
        if start < 0 or text[position:start].strip():
            return []
        position = start + len(value)
        placed.append((field, start, position, starts_word))
    return placed


def _filled(layer: list[Word]) -> Iterator[tuple[Field, str, bool]]:
    for word in layer:
        fields = [field for field in word if field.value.strip()]
        yield from ((field, field.value.strip(), field == fields[0]) for field in fields)
