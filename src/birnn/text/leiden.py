"""The Leiden conventions, in which editors of inscriptions and papyri print their texts."""

import re
import unicodedata
from collections.abc import Iterator

from birnn.text.folding import LOST
from birnn.text.gaps import Gap

MARKUP = "[]⟦⟧()<>⟨⟩{}/|?!#$&@=.…-–—\u0323"

_DASH = "[-–—]"
_SPACE = "[ \xa0]"
_UNDERDOT = "\u0323"
_DASHES_OF_A_LOST_LINE = 6
_ABOUT = rf"(?:(?<!\w)ca?\.?{_SPACE}?|[±~])"
_MARK = re.compile(
    rf"""
      (?P<aside>\([^()\[\]]*\)|\{{[^{{}}]*\}})
    | (?:{_DASH}{_SPACE}?)*+
      (?: (?:{_ABOUT}|\.)?(?P<least>\d{{1,6}}){_DASH}(?P<most>\d{{1,6}})
        | {_ABOUT}(?P<about>\d{{1,6}})
        | (?P<unsure>{_ABOUT}\?) )
      (?:{_SPACE}?{_DASH})*
    | \.(?P<count>\d{{1,6}})
    | (?P<dashes>{_DASH}(?:{_SPACE}?{_DASH})*)
    | (?P<dots>\.(?:{_SPACE}?\.)*(?!\d)|(?:{_SPACE}{_UNDERDOT})+)
    | (?P<ellipsis>…+)
    | (?P<open_end>[$&])
    """,
    re.VERBOSE,
)
_BRACKET = re.compile(r"[\[\]]")
_NOT_TEXT = re.compile(
    r"""
      \{[^{}]*\}         # letters that the editor deletes
    | =[^<>=]*(?=>)      # <e=I>: what the stone has in place of the correction
    | (?<=\S)\#[^\s\[\]]*  # other spellings of the word before
    | [\[\]⟦⟧()<>⟨⟩{}/|?!@\u0323]
    """,
    re.VERBOSE,
)
_UNFINISHED_EXPANSION = re.compile(rf"{_DASH}(?:{_SPACE}?{_DASH})*(?=\??\))")
_SIGNS = re.compile(
    rf"\[(?:{_DASH}{_SPACE}?){{3}}|(?:{_SPACE}?{_DASH}){{3}}\]|\[(?:\.+|\.\d+|ca?\. ?\d+)\]"
)


def find_marks(text: str, max_length: int) -> Iterator[Gap]:
    """Every Leiden mark in order. One with `longest` 0 is a loss too large to restore."""
    for start, end, inside in stretches(text):
        for match in _MARK.finditer(text, start, end):
            if lengths := _lengths(match, inside, max_length):
                yield Gap(*match.span(), *lengths, bracket=not inside)


def stretches(text: str) -> Iterator[tuple[int, int, bool]]:
    """The spans between square brackets, and whether each is inside a pair, closed or not."""
    start, opened = 0, False
    for bracket in _BRACKET.finditer(text):
        yield start, bracket.start(), opened or bracket[0] == "]"
        start, opened = bracket.end(), bracket[0] == "["
    yield start, len(text), opened


def strip_markup(text: str) -> str:
    """Restorations, expansions and doubtful letters, read without their marks."""
    text = _UNFINISHED_EXPANSION.sub(LOST, unicodedata.normalize("NFD", text))
    return _NOT_TEXT.sub("", text)


def has_marks(text: str) -> bool:
    """Whether the text looks as if it were written in this notation."""
    return _SIGNS.search(text) is not None


def _lengths(mark: re.Match[str], inside: bool, max_length: int) -> tuple[int, int] | None:
    unknown, lost = (1, max_length), (0, 0)
    if mark["ellipsis"]:
        return unknown
    if mark["dots"]:
        count = mark[0].count(".") + mark[0].count(_UNDERDOT)
        return None if mark[0] == "." and not inside else (count, count)
    if mark["dashes"]:
        count = len("".join(mark[0].split()))
        if count >= _DASHES_OF_A_LOST_LINE or (count >= 3 and not inside):
            return lost
        return None if not inside else unknown if count >= 3 else (count, count)
    if mark["aside"] or not inside:
        return None
    if mark["least"]:
        least, most = sorted([int(mark["least"]), int(mark["most"])])
        return min(max(least, 1), most), most
    if mark["about"]:
        about = int(mark["about"])
        slack = max(1, round(about / 4))
        return max(1, about - slack), about + slack
    if mark["count"]:
        return int(mark["count"]), int(mark["count"])
    return unknown if mark["unsure"] else lost
