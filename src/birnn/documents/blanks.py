"""The marks that every notation has: word blanks, a gap character and U+FFFD."""

import re

from birnn.documents.canvas import Canvas, Extent, Meaning
from birnn.documents.passage import Unit
from birnn.text.folding import LOST

_WORD_MARKS = ("[MASK]", "<mask>")
_UNDERSCORES = r"_{3,}+|(?<!_)_(?: _){2,}+(?!_)"
_LONGEST_LIGATURE = 3


class Blanks:
    def __init__(self, gap_char: str | None, *, doubts: bool) -> None:
        """With `doubts`, `(?)` is an editor's doubt even if `?` is the gap character."""
        self._signs = ["___", "_ _ _", LOST, *_WORD_MARKS, *(gap_char or "")]
        kinds = [
            r"\([?!]\)" if doubts else "",
            f"(?P<exact>{re.escape(gap_char)}+)" if gap_char else "",
            rf"^[ \t]*+(?!____[ \t\r]*$)(?:{_UNDERSCORES})[ \t\r]*$",  # a rule across the page
            f"(?P<word>{'|'.join([_UNDERSCORES, *map(re.escape, _WORD_MARKS)])})",
            f"(?P<replaced>{LOST}+)",
        ]
        self._pattern = re.compile("|".join(filter(None, kinds)), re.MULTILINE)

    def may_be_in(self, text: str) -> bool:
        # Searching for each mark as a substring is many times faster than the pattern.
        return any(map(text.__contains__, self._signs))

    def paint(self, canvas: Canvas) -> None:
        if self.may_be_in(canvas.text):
            canvas.paint(self._pattern, _meaning)


def _meaning(mark: re.Match[str], _: Canvas) -> Meaning:
    count = len(mark[0])
    if mark.lastgroup == "exact":
        return Extent(count, count, Unit.CHARACTERS)
    if mark.lastgroup == "replaced":
        return Extent(count, _LONGEST_LIGATURE * count, Unit.CHARACTERS)
    return Extent(None, None, Unit.WORD) if mark.lastgroup == "word" else None
