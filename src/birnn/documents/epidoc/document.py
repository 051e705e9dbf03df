"""A TEI file, in which a passage is a text's primary edition."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

from birnn.documents.document import Changer, Document, Proposer
from birnn.documents.epidoc import proposals
from birnn.documents.epidoc.printer import LANGUAGE, Site, print_edition
from birnn.documents.leiden.reader import LeidenReader
from birnn.documents.notation import Notation
from birnn.documents.options import Options
from birnn.documents.passage import Change, Passage
from birnn.documents.source import Source
from birnn.documents.xml import Element, XmlFile, local_name
from birnn.errors import InputError

_ABOUT_AN_EDITION = {"apparatus", "bibliography", "commentary", "translation"}
_READER = LeidenReader("leiden", None)


class EpiDoc(Document):
    notation = Notation("leiden")

    def __init__(self, source: Source, options: Options, file: XmlFile) -> None:
        super().__init__(source, options)
        self._file = file

    def passages(self) -> Iterator[Passage]:
        return (passage for passage, _ in self._editions)

    def with_changes(self, changer: Changer) -> Iterator[bytes]:
        raise InputError(f"{self.name} is an edition in EpiDoc, whose text birnn never changes")

    def with_proposals(self, proposer: Proposer) -> Iterator[bytes]:
        edits = []
        for (_, sites), answers in zip(self._editions, proposer(self.passages()), strict=True):
            for site, proposal in zip(sites, answers, strict=True):
                if proposal is not None:
                    start, end, gap = self._undo(site.elements)
                    written = proposals.write(gap, proposal, is_open=site.extent.longest is None)
                    edits.append(Change(start, end, written))
        yield self._file.edited(edits)

    def without_proposals(self) -> Iterator[bytes]:
        sites = [site.elements for _, sites in self._editions for site in sites]
        yield self._file.edited(self._undo(s) for s in sites if any(map(proposals.is_ours, s)))

    def _undo(self, elements: list[Element]) -> Change:
        """The change that leaves only the editor's gap."""
        spans = self._file.spans
        kept = next((element for element in elements if local_name(element) == "gap"), elements[0])
        gap = proposals.original(kept, self._file.text[spans[kept].start : spans[kept].end])
        return Change(spans[elements[0]].start, spans[elements[-1]].end, gap)

    @cached_property
    def _editions(self) -> list[tuple[Passage, list[Site]]]:
        texts = list(self._file.root.iter("{*}TEI", "TEI.2")) or [self._file.root]
        stem = PurePath(self.name).stem
        return [
            self._read(edition, stem if len(texts) == 1 else f"{stem}:{edition.sourceline}")
            for text in texts
            if text.find("{*}TEI") is None
            for edition in _primary_editions(text)
            if any(map(self._options.accepts, _languages(edition)))
        ]

    def _read(self, edition: Element, id: str) -> tuple[Passage, list[Site]]:
        language = _languages(edition)[0]
        text, gaps, sites, foreign = print_edition(edition, language, self._options)
        passage = _READER.read_marked(text, gaps, foreign)
        site_of = dict(zip(gaps, sites, strict=True))
        passage = replace(passage, id=id, line=edition.sourceline or 1, language=language)
        return passage, [site_of[gap] for gap in passage.gaps]


def is_epidoc(root: Element) -> bool:
    return local_name(root) in ("TEI", "TEI.2", "teiCorpus") or _is_edition(root)


def _is_edition(element: Element) -> bool:
    return local_name(element) == "div" and element.get("type") == "edition"


def _primary_editions(text: Element) -> list[Element]:
    """Those that say they are, or else the first. Other TEI is read whole."""
    divisions = list(text.iter("{*}div"))
    editions = [
        d for d in divisions if _is_edition(d) and not any(map(_is_edition, d.iterancestors()))
    ]
    if not editions and _ABOUT_AN_EDITION.isdisjoint(d.get("type") for d in divisions):
        return list(text.iter("{*}body"))[:1]
    primary = [edition for edition in editions if edition.get("subtype") == "primary"]
    return primary or [e for e in editions if e.get("subtype") != "diplomatic"][:1] or editions[:1]


def _languages(edition: Element) -> list[str]:
    """Its own, and then those of its parts."""
    own = (tag for e in (edition, *edition.iterancestors()) if (tag := e.get(LANGUAGE)))
    parts = (
        part.get(LANGUAGE) for part in edition.iterdescendants("{*}div", "{*}ab", "{*}foreign")
    )
    return [next(own, ""), *filter(None, parts)]
