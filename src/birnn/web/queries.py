"""The API's requests and their limits. Each is answered for the whole of its text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from birnn.correct import Correction, Corrector
from birnn.correct.corrector import MIN_SCORE
from birnn.correct.files import AS_READ
from birnn.documents import Notation, Options, Passage, load_document
from birnn.documents.passage import Change, apply
from birnn.errors import InputError
from birnn.fill import FilledGap, Filler, FillOptions, Result
from birnn.fill.options import DEFAULT_TOP_K, MAX_TOP_K
from birnn.language.lines import DEFAULT_MAX_LENGTH

MAX_BYTES = 4_000_000
MAX_PLACES = 10_000  # gaps or restorations

Readings = Annotated[list[str], Field(max_length=MAX_TOP_K)]
Watch = Callable[[Iterable[Any]], Iterator[Any]]  # passes work on for as long as it is wanted
Placed = tuple[int, Passage]  # after its start in the whole text


class FillQuery(BaseModel, extra="forbid"):
    """The text and the options of `birnn fill`."""

    text: str
    top_k: int | None = None
    gap_char: str | None = None
    notation: str = "default"
    max_length: int = DEFAULT_MAX_LENGTH
    min_score: float | None = None
    candidates: Readings | dict[int, Readings] | None = None
    paragraphs: bool = False

    def answer(self, filler: Filler, watch: Watch) -> dict[str, Any]:
        """As on the command line, filling no gap at all is an error."""
        options = FillOptions(
            top_k=self.top_k,
            max_length=self.max_length,
            min_score=self.min_score,
            candidates=self.candidates,
        )
        reading = Options(
            notation=self.notation, gap_char=self.gap_char, paragraphs=self.paragraphs
        )
        notation, placed = _read(self.text, reading)
        if isinstance(self.candidates, dict) and len(placed) > 1:
            raise InputError("candidates by gap number need a text of one line or paragraph")
        gaps: list[FilledGap] = []
        problem = None
        placed = _having(placed, "gaps", "fill")
        results = watch(filler.fill_passages([p for _, p in placed], notation, options))
        for (at, _), result in zip(placed, results, strict=True):
            gaps += (replace(g, start=g.start + at, end=g.end + at) for g in result.gaps)
            problem = problem or result.problem
        if problem and not any(gap.candidates for gap in gaps):
            raise InputError(problem)
        filled = apply(self.text, (Change(gap.start, gap.end, gap.written) for gap in gaps))
        return Result(Passage(self.text, [], []), filled, gaps).to_dict()


class ReviewQuery(BaseModel, extra="forbid"):
    """The text and the options of `birnn review`."""

    text: str
    top_k: int = Field(DEFAULT_TOP_K, ge=1, le=MAX_TOP_K)
    gap_char: str | None = None
    notation: str | None = None
    paragraphs: bool = False

    def answer(self, filler: Filler, watch: Watch) -> dict[str, Any]:
        reading = Options(
            notation=self.notation,
            gap_char=self.gap_char,
            paragraphs=self.paragraphs,
            is_edition=True,
        )
        notation, placed = _read(self.text, reading)
        starts = {passage.line: start for start, passage in placed}
        passages = [passage for _, passage in _having(placed, "restorations", "review")]
        reviews = list(watch(filler.review_passages(passages, notation, top_k=self.top_k)))
        if reviews and all(review.rank is None for review in reviews):
            raise InputError("the model can read none of the restorations; train one on such text")
        restorations = []
        for review in sorted(reviews, key=lambda review: (review.rank is None, review.score)):
            at = starts[review.passage.line]
            found = replace(review, start=review.start + at, end=review.end + at).to_dict()
            restorations.append({k: v for k, v in found.items() if k not in ("id", "text")})
        return {"text": self.text, "restorations": restorations}


class CorrectQuery(BaseModel, extra="forbid"):
    """The text and the options of `birnn correct`."""

    text: str
    min_score: float = MIN_SCORE

    def answer(self, corrector: Corrector, watch: Watch) -> dict[str, Any]:
        _, placed = _read(self.text, AS_READ)
        texts = [passage.text for _, passage in placed]
        corrections = watch(corrector.correct_many(texts, min_score=self.min_score))
        changes = [
            change._replace(start=change.start + at, end=change.end + at)
            for (at, _), correction in zip(placed, corrections, strict=True)
            for change in correction.changes
        ]
        return Correction(self.text, changes).to_dict()


def _read(text: str, options: Options) -> tuple[Notation, list[Placed]]:
    document = load_document(text, "the text", replace(options, format="text"))
    # A line's byte-order mark is no part of its passage.
    starts = [0] + [end.end() for end in re.finditer(r"\r\n?|\n", text)]
    starts = [start + text.startswith("\ufeff", start) for start in starts]
    return document.notation, [(starts[p.line - 1], p) for p in document.passages()]


def _having(placed: list[Placed], places: str, command: str) -> list[Placed]:
    """The passages that have any such places."""

    def count(item: Placed) -> int:
        return len(getattr(item[1], places))

    if (total := sum(map(count, placed))) > MAX_PLACES:
        raise InputError(
            f"the text has {total:,} {places}, and the limit here is {MAX_PLACES:,};"
            f" `birnn {command} --input` has none"
        )
    return list(filter(count, placed))
