"""What a corpus's editors add to its letters, seen in its first passages."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from statistics import median

from birnn.language.bare import bare_greek, spelled_out, without_expansions
from birnn.language.spelling import Spelling
from birnn.text.folding import EXPANSION_START

_UNDERDOT = "\u0323"
_ABBREVIATED_SHARE = 0.01  # of the lines
_COMMON_LETTERS = 15
# Doubt falls on all letters alike, so a letter that is dotted far more often is a letter itself.
_DOTTED_SHARE, _TIMES_THE_USUAL, _TIMES_SEEN = 0.01, 8, 3


@dataclass(frozen=True)
class Habits:
    is_edition: bool
    abbreviated: bool
    doubts: re.Pattern[str]  # the underdots that are no part of a letter

    @classmethod
    def of(cls, lines: list[str], *, is_edition: bool, abbreviated: bool = False) -> "Habits":
        expanded = sum(EXPANSION_START in line for line in lines)
        abbreviated = abbreviated or expanded > _ABBREVIATED_SHARE * len(lines)
        letters = _dotted_letters("".join(lines)) if is_edition else ""
        doubts = re.compile(f"(?<![\0{letters}]){_UNDERDOT}", re.IGNORECASE)
        return cls(is_edition, abbreviated, doubts)

    def bare(self, text: str) -> str:
        text = self._undoubted(text)
        return bare_greek(without_expansions(text) if self.abbreviated else spelled_out(text))

    def spelling(self, lines: list[str]) -> Spelling:
        if not self.abbreviated:
            lines = [spelled_out(line) for line in lines if bare_greek(line) != line]
        return Spelling.of(map(self._undoubted, lines))

    def _undoubted(self, text: str) -> str:
        if not self.is_edition or _UNDERDOT not in (apart := unicodedata.normalize("NFD", text)):
            return text
        return unicodedata.normalize("NFC", self.doubts.sub("", apart))


def _dotted_letters(text: str) -> str:
    text = unicodedata.normalize("NFD", text).lower()
    dotted = Counter(re.findall(rf"\w(?={_UNDERDOT})", text))
    if not dotted:
        return ""
    letters = Counter({c: n for c, n in Counter(text).items() if c.isalnum() or c in dotted})
    usual = median(dotted[c] / n for c, n in letters.most_common(_COMMON_LETTERS))
    least = max(_DOTTED_SHARE, _TIMES_THE_USUAL * usual)
    return "".join(c for c, n in dotted.items() if n >= max(_TIMES_SEEN, least * letters[c]))
