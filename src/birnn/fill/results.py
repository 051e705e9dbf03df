"""What filling a text returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    score: float  # its probability, allowing for readings that are not listed


@dataclass(frozen=True, slots=True)
class FilledGap:
    start: int  # of the mark, in the string that was given
    end: int
    candidates: list[Candidate]  # best first
    chosen: str | None  # its part of the best joint reading; None if the gap was left
    written: str  # what stands for the mark in `filled`: that part, bracketed if need be


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    filled: str  # the best joint reading, with all other text as it was typed
    gaps: list[FilledGap]
    problem: str | None = None  # why gaps were left, if any were

    def to_dict(self) -> dict[str, Any]:
        """The shape that `birnn fill --json` prints."""
        gaps = [
            {
                "start": gap.start,
                "end": gap.end,
                "candidates": [{"text": c.text, "score": c.score} for c in gap.candidates],
            }
            for gap in self.gaps
        ]
        return {"text": self.text, "filled": self.filled, "gaps": gaps}
