"""An XML file as a tree, and each element's place among the file's own characters.

lxml would write the tree back with other quotes, entities and line ends, so edits are spliced in.
"""

import codecs
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from lxml import etree

from birnn.documents.passage import Change, apply
from birnn.errors import InputError

Element = Any  # lxml has no types

MAX_BYTES = 200_000_000
_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_MARKUP = re.compile(
    rf"""<(?:
        (?P<end>/[^>]*+) | (?P<start>[^!?](?:[^>"']++|{_QUOTED})*+)
      | !--.*?-- | !\[CDATA\[.*?\]\] | \?.*?\?
    )> | <!(?:[^>\["']++|{_QUOTED})*+[>\[]""",
    re.VERBOSE | re.DOTALL,
)
_TEXT = re.compile(r"(?:[^<]++|<!\[CDATA\[.*?\]\]>)++", re.DOTALL)
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Span(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    end: int


class _NothingOutside(etree.Resolver):
    """A DTD that a file names is never opened."""

    def resolve(self, url: str, id: str, context: object) -> object:
        return self.resolve_string(" ", context)


class XmlFile:
    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        if len(data) > MAX_BYTES:
            raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB for an XML file")
        self.data, self.name = data, name
        try:
            parser = etree.XMLParser(
                encoding=encoding and _libxml_name(encoding),
                resolve_entities="internal",
                no_network=True,
                collect_ids=False,  # a repeated xml:id does no harm here
            )
            parser.resolvers.add(_NothingOutside())
            self.root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r", line \d+, column \d+$", "", error.msg or "").strip()
            raise InputError(
                f"{name}, line {error.lineno or 1} is not well-formed XML: {cause}"
            ) from None
        except LookupError:
            raise InputError(f"{name} cannot be read as XML in {encoding}") from None
        declared = encoding or self.root.getroottree().docinfo.encoding or "utf-8"
        self._encoding = _WIDE.get(data[:2], declared)

    @cached_property
    def text(self) -> str:
        try:
            text = self.data.decode(self._encoding)
            if text.encode(self._encoding) == self.data:
                return text
        except (LookupError, UnicodeError):
            pass
        raise InputError(f"{self.name} cannot be written as {self._encoding}; save it as UTF-8")

    @cached_property
    def spans(self) -> dict[Element, Span]:
        spans: list[Span] = []
        opened: list[int] = []
        for tag in _MARKUP.finditer(self.text):
            start, end = tag.span()
            if tag["start"]:
                if not tag["start"].endswith("/"):
                    opened.append(len(spans))
                spans.append(Span(start, end, end, end))
            elif tag["end"]:
                index = opened.pop()
                spans[index] = Span(*spans[index][:2], start, end)
        elements = list(self.root.iter(etree.Element))
        if len(elements) != len(spans):
            raise InputError(f"{self.name} has elements inside entities, so it cannot be written")
        return dict(zip(elements, spans, strict=True))

    def end_of_text(self, start: int) -> int:
        text = _TEXT.match(self.text, start)
        return text.end() if text else start

    def edited(self, edits: Iterable[Change]) -> bytes:
        if not (edits := sorted(edits)):
            return self.data
        return apply(self.text, edits).encode(self._encoding, "xmlcharrefreplace")


def local_name(node: Element) -> str:
    """An element's name without its namespace, and nothing for a comment or an instruction."""
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def _libxml_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.removesuffix("-sig").replace("mac-roman", "macintosh")
