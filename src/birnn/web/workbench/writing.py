"""The user's file, with what the page shows in it."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel

from birnn.documents import Change, Notation, Passage, Proposal
from birnn.documents.leiden.proposals import CLOSE, OPEN
from birnn.errors import InputError
from birnn.web.workbench.listed import as_proposal
from birnn.web.workbench.sources import Source


class Entry(NamedTuple):
    """A gap's reading or a correction, for `start:end` of a passage."""

    start: int
    end: int
    text: str
    is_marked: bool  # as a proposal, which nobody has reviewed

    @property
    def written(self) -> str:
        return OPEN + self.text + CLOSE if self.is_marked else self.text


class WriteRequest(BaseModel, extra="forbid"):
    source: Source
    entries: dict[int, list[Entry]]  # in order, by the passage's number from 0

    def written(self) -> bytes:
        document = self.source.open()

        def proposals(passages: Iterator[Passage]) -> Iterator[list[Proposal | None]]:
            for number, passage in enumerate(passages):
                yield _proposals(passage, self.entries.get(number, []), document.notation)

        def changes(passages: Iterator[Passage]) -> Iterator[list[Change]]:
            for number, _ in enumerate(passages):
                yield [Change(e.start, e.end, e.written) for e in self.entries.get(number, [])]

        if self.source.mode == "correct":
            return b"".join(document.with_changes(changes))
        return b"".join(document.with_proposals(proposals))


def _proposals(passage: Passage, entries: list[Entry], notation: Notation) -> list[Proposal | None]:
    found = {entry[:2]: _proposal(entry, notation) for entry in entries}
    if found.keys() - {gap[:2] for gap in passage.gaps}:
        raise InputError(f"line {passage.line} has no gap where the page has one; reload the page")
    return [found.get(gap[:2]) for gap in passage.gaps]


def _proposal(entry: Entry, notation: Notation) -> Proposal:
    if not notation.is_edition:  # only editions have a form of their own for proposals
        return Proposal(entry.written)
    return as_proposal(entry.text, notation)._replace(accepted=not entry.is_marked)
