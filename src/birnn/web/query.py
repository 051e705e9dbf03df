"""A request to fill a text, and its limits."""

import io
from typing import Annotated

from pydantic import BaseModel, Field

from birnn.errors import InputError
from birnn.fill import Filler, Result
from birnn.fill.filler import MAX_TOP_K
from birnn.text import Notation
from birnn.text.notation import DEFAULT_MAX_LENGTH, split_texts

MAX_BYTES = 4_000_000
MAX_GAPS = 10_000

Readings = Annotated[list[str], Field(max_length=MAX_TOP_K)]


class Query(BaseModel, extra="forbid"):
    """The text and the options of `birnn fill`."""

    text: str
    top_k: int = 5
    gap_char: str | None = None
    notation: str = "default"
    max_length: int = DEFAULT_MAX_LENGTH
    candidates: Readings | dict[int, Readings] | None = None
    paragraphs: bool = False

    def answer(self, filler: Filler) -> list[tuple[Result, str]]:
        """Each line's or paragraph's result, and the line end after it."""
        notation = Notation(self.notation, self.gap_char, self.max_length)
        lines = io.StringIO(self.text, newline="")
        texts = list(split_texts(lines, paragraphs=self.paragraphs))
        if (gaps := sum(len(notation.read(body).gaps) for body, _ in texts)) > MAX_GAPS:
            raise InputError(
                f"the text has {gaps:,} gaps, and the limit here is {MAX_GAPS:,};"
                " `birnn fill --input` has none"
            )
        if isinstance(self.candidates, dict) and len(texts) > 1:
            raise InputError("candidates by gap number need a text of one line or paragraph")
        bodies = (body for body, _ in texts)
        results = filler.fill_many(bodies, notation, top_k=self.top_k, candidates=self.candidates)
        return [(result, end) for result, (_, end) in zip(results, texts, strict=True)]
