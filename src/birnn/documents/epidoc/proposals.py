"""birnn's own readings in EpiDoc, from which the editor's `<gap>` can be recovered byte for byte.

A `<supplied>` that took a gap's place keeps it in a processing instruction. One that is open on a
side stands beside the gap, and its instruction names that side.
"""

import re
from collections.abc import Mapping
from xml.sax.saxutils import escape

from lxml import etree

from birnn.documents.epidoc.gaps import attributes_of
from birnn.documents.passage import Proposal
from birnn.documents.xml import Element, local_name
from birnn.text.folding import EXPANSION_END, EXPANSION_START, is_on_stone

RESP = "#birnn"
TARGET = "birnn"
_EXPANSION = f"{EXPANSION_START}([^{EXPANSION_END}]*){EXPANSION_END}"
_LETTERS = r"[\w\u0300-\u036f]"
_WORD = re.compile(rf"((?:{_LETTERS}|{EXPANSION_START}[^{EXPANSION_END}]*{EXPANSION_END})+)")
_NAMESPACES = re.compile(r"""\sxmlns(?::[^\s=]+)?\s*=\s*(?:"[^"]*"|'[^']*')""")
_KEPT = re.compile(rf"<\?{TARGET}\s+(<.*?)\?>", re.DOTALL)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def is_ours(node: Element) -> bool:
    return local_name(node) in ("supplied", "gap") and RESP in node.get("resp", "").split()


def site_at(first: Element) -> tuple[list[Element], Mapping[str, str]]:
    """The elements of the gap that starts at a `<gap>` or a proposal, and that gap's attributes."""
    second = _next(first)
    third = _next(second)
    if _is_gap(first):
        side = _open_side(second)
        if side == "both" and _is_gap(third) and is_ours(third):
            return [first, second, third], first.attrib
        return [first, second] if side in ("start", "both") else [first], first.attrib
    if _open_side(first) == "end" and _is_gap(second):
        return [first, second], second.attrib
    return [first], attributes_of(original(first, etree.tostring(first, encoding="unicode")))


def original(element: Element, written: str) -> str:
    """The XML of a gap, or of the one that a proposal replaced."""
    if _is_gap(element):
        return written
    if kept := _KEPT.search(written):
        return _unshield(kept[1])
    expanded = "".join(text for ex in element.iter("{*}ex") for text in ex.itertext())
    letters = sum(map(is_on_stone, "".join(element.itertext()))) - sum(map(is_on_stone, expanded))
    return new_gap(written, f'quantity="{max(letters, 1)}"')


def new_gap(beside: str, attributes: str) -> str:
    prefix, namespaces = _naming(beside)
    return f'<{prefix}gap{namespaces} reason="lost" {attributes} unit="character"/>'


def write(gap: str, proposal: Proposal, *, is_open: bool) -> str:
    """What takes the place of a gap's XML. `is_open` says that its length is unknown."""
    text, before, after, accepted = proposal
    prefix, namespaces = _naming(gap)
    ours = "" if accepted else f' resp="{RESP}" cert="low"'

    def supplied(note: str, content: str) -> str:
        instruction = "" if accepted else f"<?{TARGET} {note}?>"
        start = f'<{prefix}supplied{namespaces} reason="lost"{ours}>'
        return f"{start}{instruction}{content}</{prefix}supplied>"

    text = text.lstrip() if before else text
    content = _content(text.rstrip() if after else text, prefix)
    if not ((before or after) and (is_open or accepted)):
        return supplied(_shield(gap), "…" * before + content + "…" * after)
    if not is_open:
        gap = new_gap(gap, 'extent="unknown"')
    second = (
        new_gap(gap, f'resp="{RESP}" ' * (not accepted) + 'extent="unknown"') if before else gap
    )
    side = "both" if before and after else "start" if before else "end"
    return (
        gap * before
        + supplied(f'open="{side}"', " " * before + content + " " * after)
        + second * after
    )


def _next(element: Element | None) -> Element:
    """The element that follows with nothing between them, or None."""
    return None if element is None or element.tail else element.getnext()


def _is_gap(element: Element | None) -> bool:
    return element is not None and local_name(element) == "gap"


def _open_side(element: Element | None) -> str | None:
    notes = element.iterchildren(etree.PI) if element is not None and is_ours(element) else ()
    return next((note.get("open") for note in notes if note.target == TARGET), None)


def _naming(element: str) -> tuple[str, str]:
    """The prefix of an element's name, and the namespaces that it declares itself."""
    tag = element.partition(">")[0]
    prefix = re.match(r"<([^\s:/]+:)?", tag)
    return (prefix and prefix[1]) or "", "".join(_NAMESPACES.findall(tag))


def _content(text: str, prefix: str) -> str:
    def element(name: str, content: str) -> str:
        return f"<{prefix}{name}>{content}</{prefix}{name}>" if content else ""

    def word(letters: str) -> str:
        if EXPANSION_START not in letters:
            return escape(letters)
        pieces = enumerate(re.split(_EXPANSION, letters))
        return element(
            "expan", "".join(element(("abbr", "ex")[n % 2], escape(p)) for n, p in pieces)
        )

    return "".join(map(word, _WORD.split(_NOT_XML.sub("", text))))


def _shield(xml: str) -> str:
    """An instruction cannot hold `?>`."""
    return re.sub(r"\?(\\*)>", r"?\\\1>", xml)


def _unshield(text: str) -> str:
    return re.sub(r"\?\\(\\*)>", r"?\1>", text)
