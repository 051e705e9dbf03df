"""The part of a passage that one answer needs, so that no answer takes long."""

from collections.abc import Mapping
from dataclasses import replace

from birnn.documents import Passage
from birnn.text.folding import LOST

MARGIN = 4  # neighbours that are read on either side; the page's jobs.js has the same number


def around(places: range, count: int) -> range:
    return range(max(places.start - MARGIN, 0), min(places.stop + MARGIN, count))


def excerpt(passage: Passage, gaps: range, settled: Mapping[int, str]) -> tuple[Passage, list[int]]:
    """A passage with only those gaps, less the settled ones, whose text is now known.

    With it come the numbers that its gaps had.
    """
    known, numbers = [LOST * (gaps.start > 0) + passage.known[gaps.start]], []
    for number in gaps:
        if number in settled:
            known[-1] += settled[number] + passage.known[number + 1]
        else:
            numbers.append(number)
            known.append(passage.known[number + 1])
    known[-1] += LOST * (gaps.stop < len(passage.gaps))
    known = [text.replace("  ", " ") for text in known]
    kept = [passage.gaps[number] for number in numbers]
    return replace(passage, known=known, gaps=kept, restorations=[]), numbers


def restorations_excerpt(passage: Passage, restorations: range) -> Passage:
    """A passage with only those restorations, and the gaps among them."""
    kept = passage.restorations[restorations.start : restorations.stop]
    gaps = around(range(kept[0].stretch, kept[-1].stretch), len(passage.gaps))
    known = passage.known[gaps.start : gaps.stop + 1]
    moved = [restoration._replace(stretch=restoration.stretch - gaps.start) for restoration in kept]
    return replace(
        passage, known=known, gaps=passage.gaps[gaps.start : gaps.stop], restorations=moved
    )
