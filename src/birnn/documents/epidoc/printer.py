"""An edition's tree as Leiden text, so that both are read by the same rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from birnn.documents.canvas import Extent
from birnn.documents.epidoc import gaps, proposals
from birnn.documents.leiden.reader import ORNAMENTS
from birnn.documents.options import Options
from birnn.documents.passage import Gap
from birnn.documents.xml import Element, local_name
from birnn.text.folding import is_on_stone

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_PASSED_OVER = {
    *("am", "bibl", "certainty", "desc", "figure", "fw", "head", "listApp", "note"),
    *("precision", "rdg", "rdgGrp", "wit", "witDetail"),
}
_BRACKETS = {"ex": "()", "surplus": "{}", "del": "⟦⟧"}
_SUPPLIED = {"lost": "[]", "illegible": "[]", "damage": "[]", "omitted": "⟨⟩", "subaudible": "()"}
# Of alternatives, the scribe's own spelling is read, and otherwise what the editor prefers.
_PREFERRED = {
    "choice": ("orig", "corr", "expan"),
    "app": ("lem",),
    "subst": ("add",),
}
_BLOCKS = {"div": " // ", "ab": " ", "p": " ", "l": " ", "lg": " ", "item": " "}
_WORDS = ("w", "expan", "num")

# While printing, these noncharacters stand for a gap, other language, and two kinds of break.
_GAP, _FOREIGN, _JOIN, _BREAK = "\ufde0\ufde1\ufde2\ufde3"
_PRIVATE = re.compile("[\ufde0-\ufde3]")
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\s+", " "),
        (rf"(?: ?{_JOIN})+ ?", "/"),
        (rf"(?: ?{_BREAK})+ ?", _BREAK),
        (rf"{_BREAK}?(?: ?//{_BREAK}?)+ ?", " // "),
        (_BREAK, " / "),
        (r"\[ ?\]|⟦⟧|\(\)|⟨⟩", ""),
        (rf"(?<!{_GAP})\]\[(?!{_GAP})", ""),
        (r"\]( (?:∙ )?)\[", r"\1"),
        (r"\A[ /]+|(?<![ /])[ /]++\Z| (?= )", ""),
    )
]


class Site(NamedTuple):
    """The elements that make one gap: the editor's, and any proposal of ours."""

    elements: list[Element]
    mark: str
    extent: Extent


class Printed(NamedTuple):
    text: str
    gaps: list[Gap]
    sites: list[Site]
    foreign: list[range]  # text in another language than the one asked for


class _Setting(NamedTuple):
    wanted: bool  # its language
    lost: bool = False
    unclear: bool = False
    in_word: bool = False


def print_edition(edition: Element, language: str, options: Options) -> Printed:
    printer = _Printer(options)
    text = "".join(printer.within(edition, _Setting(options.accepts(language))))
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    pieces, found, edges, size = [], [], [], 0
    sites = iter(printer.sites)
    for piece in re.split(f"([{_GAP}{_FOREIGN}])", text):
        if piece == _FOREIGN:
            edges.append(size)
            continue
        if piece == _GAP:
            _, piece, extent = next(sites)
            found.append(Gap(size, size + len(piece), *extent))
        pieces.append(piece)
        size += len(piece)
    foreign = list(map(range, edges[::2], edges[1::2]))
    return Printed("".join(pieces), found, printer.sites, foreign)


class _Printer:
    def __init__(self, options: Options) -> None:
        self.sites: list[Site] = []
        self._options = options
        self._taken: set[Element] = set()

    def within(self, element: Element, setting: _Setting) -> Iterator[str]:
        yield self._text(element.text, setting)
        for child in element:
            yield from self._element(child, setting)
            yield self._text(child.tail, setting)

    def _text(self, text: str | None, setting: _Setting) -> str:
        if not text or text.isspace():
            return "" if not text or (setting.in_word and "\n" in text) else " "
        text = _PRIVATE.sub("", text)
        if setting.unclear:
            text = "".join(c + "\u0323" if is_on_stone(c) else c for c in text)
        return text if setting.wanted else _FOREIGN + text + _FOREIGN

    def _element(self, element: Element, setting: _Setting) -> Iterator[str]:
        name = local_name(element)
        if not name or name in _PASSED_OVER or element in self._taken:
            return
        if language := element.get(LANGUAGE):
            setting = setting._replace(wanted=self._options.accepts(language))
        if name == "gap" or proposals.is_ours(element):
            yield self._gap(element, setting)
        elif name in ("lb", "cb", "pb"):
            joined = element.get("break") == "no" or element.get("type") == "worddiv"
            yield _JOIN if joined else _BREAK if name == "lb" else ""
        elif name == "space":
            yield "(vac.)" if setting.in_word else " vac. "
        elif name == "g" and not any(map(is_on_stone, sign := "".join(element.itertext()).strip())):
            yield "" if setting.in_word else _symbol(element, sign)
        elif name in _PREFERRED:
            for chosen in _chosen(element, _PREFERRED[name]):
                yield from (
                    self.within(chosen, setting)
                    if name == "app"
                    else self._element(chosen, setting)
                )
        elif name != "supplied" or element.get("reason") != "explanation":
            yield from self._enclosed(element, name, setting)

    def _enclosed(self, element: Element, name: str, setting: _Setting) -> Iterator[str]:
        pair = _BRACKETS.get(name, "")
        if name == "supplied" and element.get("evidence", "").lower() != "previouseditor":
            pair = _SUPPLIED.get(element.get("reason", "lost"), "")
        if pair == "[]":
            pair, setting = "" if setting.lost else pair, setting._replace(lost=True)
        elif name == "unclear":
            setting = setting._replace(unclear=True)
        elif name in _WORDS:
            setting = setting._replace(in_word=True)
        edge = _BLOCKS.get(name, "")
        yield pair[:1] + edge
        yield from self.within(element, setting)
        yield edge + pair[1:]

    def _gap(self, element: Element, setting: _Setting) -> str:
        elements, attributes = proposals.site_at(element)
        self._taken.update(elements)
        mark, extent = gaps.describe(attributes)
        bare = setting.lost or mark.startswith("+")
        if extent is None or not setting.wanted:
            mark = mark if extent is None else _FOREIGN + mark + _FOREIGN
        else:
            self.sites.append(Site(elements, mark, extent))
            mark = _GAP
        return mark if bare else f"[{mark}]"


def _chosen(element: Element, preferred: tuple[str, ...]) -> list[Element]:
    children = [child for child in element if local_name(child)]
    for name in preferred:
        if named := [child for child in children if local_name(child) == name]:
            return named if name == "add" else named[:1]
    return children[:1]


def _symbol(element: Element, sign: str) -> str:
    kind = re.split("[#:/]", element.get("ref") or element.get("type") or "")[-1]
    if sign in ("·", "\u0387") or kind == "interpunct":
        return " ∙ "
    name = re.sub(r"^[^a-z]+|[^\w-]", "", kind)[:40] or "sign"
    return f" {sign} " if len(sign) == 1 and sign in ORNAMENTS else f" *{name}* "
