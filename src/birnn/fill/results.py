"""What filling and reviewing return."""

from dataclasses import asdict, dataclass, field
from typing import Any

from birnn.documents import Passage, Proposal
from birnn.language.sources.corpus import Parallel

OPEN = "…"  # at a partial reading's side, where more is lost


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    score: float  # its probability, allowing for readings that are not listed
    fits: bool = True  # false for a user's reading that has not the gap's stated length
    parallels: list[Parallel] | None = None  # None without a corpus

    def to_dict(self) -> dict[str, Any]:
        misfit = {} if self.fits else {"fits": False}
        return {"text": self.text, "score": self.score, **misfit, **_listed(self.parallels)}


@dataclass(frozen=True, slots=True)
class FilledGap:
    start: int  # of the mark, in the string that was given
    end: int
    shortest: int | None  # as the mark states; None for an unknown length
    longest: int | None
    candidates: list[Candidate]  # best first
    chosen: str | None  # the reading that entered the text; None if the gap was left
    written: str  # what stands for the mark in `filled`

    def to_dict(self) -> dict[str, Any]:
        names = "start", "end", "shortest", "longest", "chosen"
        candidates = [candidate.to_dict() for candidate in self.candidates]
        return {name: getattr(self, name) for name in names} | {"candidates": candidates}


@dataclass(frozen=True, slots=True)
class Result:
    passage: Passage
    filled: str  # with the chosen readings, and all other text as it was typed
    gaps: list[FilledGap]
    problem: str | None = None  # why gaps got no readings, if any did
    proposals: list[Proposal | None] = field(default_factory=list)  # for a document to write

    @property
    def text(self) -> str:
        return self.passage.text

    def to_dict(self) -> dict[str, Any]:
        """The shape that `birnn fill --json` prints."""
        gaps = [gap.to_dict() for gap in self.gaps]
        return {**_named(self.passage), "text": self.text, "filled": self.filled, "gaps": gaps}


@dataclass(frozen=True, slots=True)
class Review:
    """An editor's restoration, beside what the model would have put there."""

    passage: Passage
    start: int  # in the passage's text
    end: int
    reading: str
    score: float
    rank: int | None  # among readings of its length, from 1. None if the model cannot read it
    rivals: list[Candidate]
    parallels: list[Parallel] | None = None

    def to_dict(self) -> dict[str, Any]:
        names = "start", "end", "reading", "score", "rank"
        return {
            **_named(self.passage),
            "text": self.passage.text,
            **{name: getattr(self, name) for name in names},
            **_listed(self.parallels),
            "rivals": [rival.to_dict() for rival in self.rivals],
        }


def _listed(parallels: list[Parallel] | None) -> dict[str, Any]:
    return {} if parallels is None else {"parallels": list(map(asdict, parallels))}


def _named(passage: Passage) -> dict[str, str]:
    return {"id": passage.id} if passage.id else {}
