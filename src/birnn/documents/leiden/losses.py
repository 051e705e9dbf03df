"""The marks of lost and illegible letters, in every dialect."""

import re
import unicodedata
from bisect import bisect_right

from birnn.documents.canvas import GAP, SKIP, UNKNOWN, Canvas, Extent, Meaning, Unread, exactly
from birnn.documents.leiden.rules import DIGITS, SPACE, Rule, rule
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST

DASHES = "-‐‑‒–−—―"
_ANY_DASH = re.escape(DASHES)
_LONG_DASHES = "—―"
_MIDDLE_DOTS = "·\u0387"
_DOTS = ".․+" + _MIDDLE_DOTS
_METRE = "˘ˉ⏑⏒⏓⏔⏕⏖∪"

_DASHES_OF_A_LOST_LINE = 6
_ABOVE_A_MINIMUM = 20  # how many more letters "at least so many" may mean
_EDCS_UNKNOWN, _EDCS_LINE = 3, 6

_DASH, _DOT = f"[{_ANY_DASH}]", f"[{_DOTS}]"
_DASH_RUN = rf"{_DASH}(?:{SPACE}?{_DASH}){{0,80}}+"
_DOT_RUN = rf"{_DOT}(?:{SPACE}?{_DOT}){{0,80}}+"
_ABOUT = rf"(?:(?:circa|ca?\.?|min\.|max\.|[±~≥≤]){SPACE}?)"
_UNIT = rf"(?:{SPACE}?(?:lines?|lin|cm|letters?|litt\.?|characters?|char)(?![a-z]))"
_NUMBER = rf"\d{{1,6}}+(?:(?:{_DASH}|{SPACE}{_DASH}{SPACE})\d{{1,6}}+)?(?!\d){_UNIT}?"
_STATED = rf"(?:{_ABOUT}?{SPACE}?{_NUMBER}|{_ABOUT}\?)"
_STATED_SIGNS = (*DIGITS, ".?", " ?", "\xa0?")
_WORD_EDGE = rf"(?<![\w\u0300-\u036f{EXPANSION_END}])"
_LINES = re.compile(r"lin|cm")
_NUMBERS = re.compile(r"\d+")
_WHOLE_NUMBER = rf"(?<![\d{_ANY_DASH}])\d{{1,6}}(?![\d{_ANY_DASH}])"
_INTERPUNCT = re.compile(rf"(?<![\[{_MIDDLE_DOTS}])[{_MIDDLE_DOTS}](?![\]{_MIDDLE_DOTS}])")
_LINE_END_AHEAD = re.compile(rf"[\]{SKIP} \t]*+(?:[\r\n]|\Z)")


def about(count: int) -> Extent:
    slack = max(1, round(count / 4))
    return Extent(max(1, count - slack), count + slack)


def between(least: int | None, most: int | None) -> Extent:
    least = max(least or 1, 1)
    most = least + _ABOVE_A_MINIMUM if most is None else max(most, 1)
    return Extent(min(least, most), max(least, most))


def _inside(mark: re.Match[str], canvas: Canvas) -> bool:
    start = mark.start()
    return bool(
        bisect_right(canvas.brackets, start) % 2 or bisect_right(canvas.erasures, start) % 2
    )


def _stated(mark: re.Match[str], _: Canvas) -> Meaning:
    text = mark[0]
    numbers = [int(number) for number in _NUMBERS.findall(text)]
    if _LINES.search(text) or numbers == [0]:
        return LOST
    if len(numbers) != 1:
        return between(*numbers) if numbers else UNKNOWN
    if "min" in text or "≥" in text:
        return between(numbers[0], None)
    if "max" in text or "≤" in text:
        return between(None, numbers[0])
    return about(numbers[0]) if re.search("c(?!har|ter)|[±~]", text) else exactly(numbers[0])


def _stated_inside(mark: re.Match[str], canvas: Canvas) -> Meaning:
    return _stated(mark, canvas) if _inside(mark, canvas) else None


def _unknown_inside(mark: re.Match[str], canvas: Canvas) -> Meaning:
    return UNKNOWN if _inside(mark, canvas) else None


def _bare_number(mark: re.Match[str], canvas: Canvas) -> Meaning:
    advice = "; if the text is from Clauss-Slaby, give --notation edcs"
    return Unread(advice) if _inside(mark, canvas) else None


def _edcs_number(mark: re.Match[str], canvas: Canvas) -> Meaning:
    if not _inside(mark, canvas):
        return None
    count = int(mark[0])
    if count in (0, _EDCS_LINE):
        return LOST
    return UNKNOWN if count == _EDCS_UNKNOWN else exactly(count)


def _dots(mark: re.Match[str], canvas: Canvas) -> Meaning:
    dots = "".join(mark[0].split())
    if dots == "." and (not _inside(mark, canvas) or _is_full_stop(mark)):
        return None
    if dots in _MIDDLE_DOTS and _is_punctuation(mark):
        return None
    return exactly(len(dots))


def _is_full_stop(mark: re.Match[str]) -> bool:
    before, after = _beside(mark)
    return _is_word_part(before) and not (after.islower() or after == GAP)


def _is_punctuation(mark: re.Match[str]) -> bool:
    """`[·]` is one lost letter in London's style, unless the text has such dots elsewhere."""
    text, start = mark.string, mark.start()
    if _beside(mark) != ("[", "]"):
        return True
    coptic = start > 1 and unicodedata.name(text[start - 2], "").startswith("COPTIC")
    return coptic or _INTERPUNCT.search(text, max(0, start - 500), start + 500) is not None


def _dashes(mark: re.Match[str], canvas: Canvas) -> Meaning:
    dashes = "".join(mark[0].split())
    count = len(dashes)
    if not _inside(mark, canvas):
        return LOST if count >= 3 else None
    if count == 1 and _is_hyphen(mark):
        return None
    if dashes[0] in _LONG_DASHES or (count == 2 and dashes[0] == "–"):
        return UNKNOWN  # in Greek editions their number means nothing
    if count >= _DASHES_OF_A_LOST_LINE:
        return LOST
    return UNKNOWN if count >= 3 else exactly(count)


def _is_hyphen(mark: re.Match[str]) -> bool:
    """Whether it joins two parts of a word, where EDH's dash stands for a letter."""
    before, after = _beside(mark)
    if not (_is_word_part(before) or _is_word_part(after)):
        return False
    if _LINE_END_AHEAD.match(mark.string, mark.end()):
        return True
    further = _beside(mark, 2)
    before = further[0] if before == "[" else before
    after = further[1] if after == "]" else after
    return _is_word_part(before) and _is_word_part(after)


def _beside(mark: re.Match[str], distance: int = 1) -> tuple[str, str]:
    start, end = mark.start() - distance, mark.end() + distance
    return mark.string[start] if start >= 0 else "", mark.string[end - 1 : end]


def _is_word_part(character: str) -> bool:
    marks = (GAP, SKIP, EXPANSION_START, EXPANSION_END)
    return character in marks or character.isalnum() or "\u0300" <= character <= "\u036f"


def _open_end(mark: re.Match[str], canvas: Canvas) -> Meaning:
    return LOST if _inside(mark, canvas) or _beside(mark)[1] == "]" else None


def _underdots(mark: re.Match[str], _: Canvas) -> Meaning:
    return exactly(mark[0].count("\u0323"))


def _losses(bare_number: Rule) -> tuple[Rule, ...]:
    dashes, dots = f"{_DASH_RUN}{SPACE}?", rf"(?<!\d){_DOT_RUN}{SPACE}?"
    after_a_dot = rf"(?<![\d.])\.(?:{_NUMBER}|\?{_UNIT}?)"
    range_or_unit = rf"\d+(?:{SPACE}?{_DASH}{SPACE}?\d|{_UNIT})"
    return (
        # Leiden+ and papyri.info, in words.
        rule(_STATED_SIGNS, rf"\b(?:lost|vestig)\.(?:ca\.)?(?:{_NUMBER}|\?{_UNIT}?)", _stated),
        rule(["Traces"], rf"\bTraces\b(?:{SPACE}+(?:{_STATED}|\?{SPACE}+lines))?", LOST),
        rule(DIGITS, rf"{_WORD_EDGE}{_STATED} missing\b", LOST),
        rule(["vestig"], r"\bvestig(?!\S)", LOST),
        # Beside a number, dashes and dots are no more than a frame: `-ca.?-`, `[-4-]`, `..4..`.
        rule(_STATED_SIGNS, f"{dashes}(?={_ABOUT}){_STATED}{SPACE}?{_DASH_RUN}", _stated),
        rule(DIGITS, f"{dashes}{_STATED}{SPACE}?{_DASH_RUN}", _stated_inside),
        rule(_STATED_SIGNS, rf"{dots}(?:{_STATED}|\?){SPACE}?{_DOT_RUN}(?![\d?])", _stated),
        # `ca.5`, `[c. 5]`, `.5` and `[3-4]`.
        rule(_STATED_SIGNS, rf"{_WORD_EDGE}ca\.(?:{_NUMBER}|\?)", _stated),
        rule(_STATED_SIGNS, f"(?:{dashes}|{_WORD_EDGE})(?={_ABOUT}){_STATED}", _stated_inside),
        rule(_STATED_SIGNS, rf"{after_a_dot}|(?<=\d)\.\d+(?![\d\s.,])", _stated),
        rule(DIGITS, f"{_WORD_EDGE}(?={range_or_unit}){_NUMBER}", _stated_inside),
        bare_number,
        # A sign for each letter, or for however many.
        rule(
            _METRE,
            rf"(?:[{_ANY_DASH}¯×]{SPACE}*+){{0,9}}[{_METRE}](?:{SPACE}*+[{_ANY_DASH}¯×{_METRE}])*",
            _unknown_inside,
        ),
        rule("\u0323", r"(?:(?:\xa0\xa0?|  ?|(?<=\[))\u0323)+", _underdots),
        rule("…", "…+", UNKNOWN),
        rule(["[?"], r"(?<=\[)\?(?=\])", UNKNOWN),
        rule(["x x"], r"x(?<![^\s\[]x)(?: x)+(?![^\s\]])", _unknown_inside),
        rule(_DOTS, rf"({_DOT})(?:\1+|(?:{SPACE}\1(?!\1))*)", _dots),
        rule(DASHES, rf"{_DASH}(?:{SPACE}?{_DASH})*+", _dashes),
        rule("$&", "[$&]", _open_end),
    )


LOSSES = {
    "leiden": _losses(rule(DIGITS, rf"{_WORD_EDGE}{_WHOLE_NUMBER}(?!\w)", _bare_number)),
    "edcs": _losses(rule(DIGITS, _WHOLE_NUMBER, _edcs_number)),
}
