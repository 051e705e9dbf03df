"""A request to fill a text, and its limits."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field

from birnn.documents import Options, load_document
from birnn.errors import InputError
from birnn.fill import Filler, FillOptions, Result
from birnn.fill.options import MAX_TOP_K
from birnn.language.lines import DEFAULT_MAX_LENGTH

MAX_BYTES = 4_000_000
MAX_GAPS = 10_000
_LINE_END = re.compile(r"\r?\n?")

Readings = Annotated[list[str], Field(max_length=MAX_TOP_K)]


class Query(BaseModel, extra="forbid"):
    """The text and the options of `birnn fill`."""

    text: str
    top_k: int | None = None
    gap_char: str | None = None
    notation: str = "default"
    max_length: int = DEFAULT_MAX_LENGTH
    candidates: Readings | dict[int, Readings] | None = None
    paragraphs: bool = False
    min_score: float | None = None

    def answer(self, filler: Filler) -> list[tuple[Result, str]]:
        """Each line's or paragraph's result, and the line end after it."""
        reading = Options(
            notation=self.notation,
            gap_char=self.gap_char,
            paragraphs=self.paragraphs,
            format="text",
        )
        document = load_document(self.text, "the text", reading)
        passages = [replace(passage, id="") for passage in document.passages()]
        if (gaps := sum(len(passage.gaps) for passage in passages)) > MAX_GAPS:
            raise InputError(
                f"the text has {gaps:,} gaps, and the limit here is {MAX_GAPS:,};"
                " `birnn fill --input` has none"
            )
        if isinstance(self.candidates, dict) and len(passages) > 1:
            raise InputError("candidates by gap number need a text of one line or paragraph")
        options = FillOptions(
            top_k=self.top_k,
            max_length=self.max_length,
            min_score=self.min_score,
            candidates=self.candidates,
        )
        answered, position = [], 0
        encodable = self.text.encode("utf-8", "replace").decode()  # as the document has it
        for result in filler.fill_passages(passages, document.notation, options):
            position = encodable.index(result.text, position) + len(result.text)
            end = next(_LINE_END.finditer(self.text, position))[0]
            typed = self.text[position - len(result.text) : position]
            answered.append((replace(result, passage=replace(result.passage, text=typed)), end))
            position += len(end)
        return answered
