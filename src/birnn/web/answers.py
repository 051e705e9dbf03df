"""Results in the shapes that the API and the page want."""

from dataclasses import replace
from typing import Any

from birnn.documents import Passage
from birnn.errors import InputError
from birnn.fill import FilledGap, Result


def as_one(results: list[tuple[Result, str]]) -> Result:
    """One result for the whole text. As on the command line, filling no gap at all is an error."""
    gaps: list[FilledGap] = []
    offset = 0
    for result, end in results:
        gaps += (
            replace(gap, start=gap.start + offset, end=gap.end + offset) for gap in result.gaps
        )
        offset += len(result.text) + len(end)
    problem = next((result.problem for result, _ in results if result.problem), None)
    if problem and not any(gap.candidates for gap in gaps):
        raise InputError(problem)
    text = "".join(result.text + end for result, end in results)
    filled = "".join(result.filled + end for result, end in results)
    return Result(Passage(text, [], []), filled, gaps, problem)


def in_pieces(result: Result, end: str) -> dict[str, Any]:
    """A line cut at its gaps, since JavaScript does not count characters as Python does."""
    starts = [0, *(gap.end for gap in result.gaps)]
    stops = [*(gap.start for gap in result.gaps), len(result.text)]
    return {
        "text": result.text,
        "end": end,
        "problem": result.problem,
        "known": [result.text[start:stop] for start, stop in zip(starts, stops, strict=True)],
        "gaps": [
            {
                "chosen": gap.chosen,
                "written": gap.written,
                "candidates": [candidate.to_dict() for candidate in gap.candidates],
            }
            for gap in result.gaps
        ],
    }
