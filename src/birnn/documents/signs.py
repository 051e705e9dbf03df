"""What a text plainly is, for when its user has not said."""

import logging
import re
from collections.abc import Sequence
from itertools import pairwise

from birnn.documents.notation import Notation
from birnn.documents.options import Options
from birnn.errors import InputError

_LETTER = r"[^\W\d_]"
_LEIDEN_MARK = re.compile(
    rf"""
      ⁅ | \[\ ?(?:[-–—]\ ?){{3}} | [-–—](?:\ ?[-–—]){{2}}\ ?\] | \[—\ — | \[․ | \[\xa0+\u0323
    | \[(?:\.\ ?\d+\.?|\.\?|\ ?-?\ ?ca?\.\ ?[\d?]+\ ?-?\ ?)\]
    | {_LETTER}\[[.·]+\] | \[[.·]+\]{_LETTER}
    """,
    re.VERBOSE,
)
_EDCS_MARK = re.compile(rf"\[3\]{_LETTER}|\[[36]\] /|/ \[[36]\]|\[3 {_LETTER}+\]{_LETTER}")
_BRACKETS_IN_A_WORD = re.compile(rf"{_LETTER}(?:\[{_LETTER}+\]|\({_LETTER}{{2,}}\))|{_LETTER}\]\w")
_PROGRAM = re.compile(r"[_;]|\(\)| = ")
_GAP_CHARS = "#□?"
_GAP_CHAR_IN_A_WORD = re.compile(rf"{_LETTER}([{_GAP_CHARS}])\1*{_LETTER}")
_SENTENCE_WITHIN = re.compile(r"\w[.?!][\"'”’]? +[\"'“‘]?(\w)")
_LINE_NUMBER = re.compile(r"\A\d+\.?\s+")
_BROKEN_WORD = re.compile(rf"{_LETTER}-\]?$")

_log = logging.getLogger(__name__)


def notation_of(texts: Sequence[str], options: Options, name: str) -> Notation:
    """The notation that the user named, or else the one that a sample of passages is plainly in."""
    notation = options.notation or _notation_name(texts, options, name)
    return Notation(notation, options.gap_char, options.restorations)


def _notation_name(texts: Sequence[str], options: Options, name: str) -> str:
    texts = [text for text in texts if text.strip()]
    if options.is_edition:
        return _dialect(texts) or "leiden"
    if dialect := _dialect(texts):
        _log.info(
            "Reading as --notation %s; if the marks are text, give --notation default", dialect
        )
    elif not options.gap_char and (mark := _gap_char(texts)):
        raise InputError(
            f"{name} has many a {mark} inside words; give --gap-char '{mark}' if each is a lost"
            " character, or --notation default if they are text"
        )
    return dialect or "default"


def hint_at_marks(text: str, notation: Notation) -> str:
    """Advice on marks that were too few to be sure of."""
    if notation.is_edition:
        return ""
    if _LEIDEN_MARK.search(text) or re.search(r"\[\.+\]", text):
        return "Marks such as [...] and [- - -] were left; --notation leiden fills them."
    for mark in () if notation.gap_char else ("#", "□", "??"):
        if mark in text:
            return f"If each {mark[0]} is a lost character, add --gap-char '{mark[0]}'."
    return ""


def is_wrapped(lines: Sequence[str], options: Options) -> bool:
    """Whether passages run on from line to line, as in printed prose."""
    if options.paragraphs is not None:
        return options.paragraphs
    lines = [line for line in (_LINE_NUMBER.sub("", line.strip()) for line in lines) if line]
    margin = sorted(map(len, lines))[len(lines) * 9 // 10] if lines else 0
    runs_on = [a for a, b in pairwise(lines) if b[0].islower() or b[0] == "["]
    hyphenated = sum(_BROKEN_WORD.search(line[-3:]) is not None for line in runs_on)
    full = sum(len(line) > 0.8 * margin and line[-1] not in ".?!" for line in runs_on)
    starts = (match[1] for line in lines for match in _SENTENCE_WITHIN.finditer(line))
    is_prose = margin >= 40 and full > max(2, 0.4 * len(lines)) and any(map(str.isupper, starts))
    wrapped = margin <= 120 and (is_prose or _are_many(hyphenated, lines, 0.1, least=2))
    if wrapped:
        _log.info("Reading across line breaks; if each line is a text of its own, give --lines")
    return wrapped


def _dialect(texts: Sequence[str]) -> str | None:
    bracketed = [text for text in texts if "[" in text or "]" in text or "(" in text or "⁅" in text]
    leiden = sum(_LEIDEN_MARK.search(text) is not None for text in bracketed)
    edcs = sum(_EDCS_MARK.search(text) is not None for text in bracketed)
    if edcs > leiden and _are_many(edcs, texts, 0.05, least=1):
        return "edcs"
    restored = sum(
        bool(_BRACKETS_IN_A_WORD.search(t) and not _PROGRAM.search(t)) for t in bracketed
    )
    if _are_many(leiden, texts, 0.03, least=1) or _are_many(restored, texts, 0.2, least=3):
        return "leiden"
    return "leiden" if any("⁅" in text for text in bracketed) else None


def _gap_char(texts: Sequence[str]) -> str | None:
    marked = (text for text in texts if any(map(text.__contains__, _GAP_CHARS)))
    marks = [m for text in marked if "://" not in text for m in _GAP_CHAR_IN_A_WORD.findall(text)]
    # OCR and hasty typing leave some question marks between letters.
    shares = {"#": 0.02, "□": 0.02, "?": 0.3}
    return next(
        (m for m, s in shares.items() if _are_many(marks.count(m), texts, s, least=5)), None
    )


def _are_many(count: int, texts: Sequence[str], share: float, *, least: int) -> bool:
    return count >= max(least, share * len(texts))
