"""A stream of texts as batches of bounded size, each with the edges of its neighbours."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from birnn.text.streams import in_parts

_BATCH = 1 << 16  # characters
_OVERLAP = 200


class Piece(NamedTuple):
    """All of a text, or `start:end` of a long one."""

    text: str
    start: int
    end: int
    joint: str  # what parts it from the next text; empty where its own goes on

    @property
    def source(self) -> str:
        return self.text[self.start : self.end] + self.joint


class Batch(NamedTuple):
    pieces: list[Piece]
    source: str
    start: int  # of the first piece, in the source


def batches(texts: Iterable[str], *, continuous: bool) -> Iterator[Batch]:
    """`continuous` texts are lines that follow each other. A blank line parts others."""
    pieces = (piece for text in texts for piece in _pieces(text, "\n" if continuous else "\n\n"))
    parts = in_parts(pieces, lambda piece: piece.end - piece.start + 1, _BATCH)
    before = ""
    for part, following in pairwise(chain(parts, [[]])):
        own = "".join(piece.source for piece in part)
        after = "".join(piece.source for piece in following[:_OVERLAP])[:_OVERLAP]
        yield Batch(part, before + own + after, len(before))
        before = own[-_OVERLAP:]


def _pieces(text: str, joint: str) -> Iterator[Piece]:
    start = 0
    while len(text) - start > _BATCH:
        end = text.rfind(" ", start + _BATCH // 2, start + _BATCH) + 1 or start + _BATCH
        yield Piece(text, start, end, "")
        start = end
    yield Piece(text, start, len(text), joint)
