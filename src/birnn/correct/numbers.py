"""Numbers, of which a language model can only say that another would be commoner."""

import re

# Digits may have a unit after them, but 18T6 and l876 are faults. So are the Roman I and L, often.
_DIGITS = r"(?<!\w)\d++(?:[.,:/'’\-–]\d++)*+(?!\w*\d)"
_ROMAN = r"\b(?=[MDCLXVI]{2,}\b)M{0,4}(?:C[MD]|D?C{0,4})(?:X[CL]|L?X{0,4})(?:I[XV]|V?I{0,4})\b"
NUMBER = re.compile(f"{_DIGITS}|{_ROMAN}|[¼½¾⅐-⅞]")
_SIGNED = re.compile(rf"(?:(?<!\w)[-−.$£€](?=\d))?(?:{NUMBER.pattern})%?")
_DIGIT = re.compile(r"\d")


def alters_numbers(text: str, start: int, end: int, readings: list[str]) -> list[bool]:
    """For each reading of `start:end`."""
    before, read, after = text[max(start - 3, 0) : start], text[start:end], text[end : end + 3]
    if not NUMBER.search(before + read + after) and not _DIGIT.search(read):
        return [False] * len(readings)
    return [not keeps_numbers(before + read + after, before + r + after) for r in readings]


def keeps_numbers(read: str, corrected: str) -> bool:
    """Whether no plausible number is altered or lost.

    One may appear, as from 18T6, with all the digits that were read. A lone digit may turn out to
    be a letter.
    """
    was, now = _SIGNED.findall(read), _SIGNED.findall(corrected)
    if len(now) < len(was) and len(read) == len(corrected):
        for match in reversed(list(_SIGNED.finditer(read))):
            if len(match[0]) == 1 and corrected[match.start()].isalpha():
                was.remove(match[0])
    gained = len(now) > len(was)
    old_digits, new_digits = _DIGIT.findall(read), _DIGIT.findall(corrected)
    return _is_among(was, now) and (not gained or _is_among(old_digits, new_digits))


def _is_among(items: list[str], others: list[str]) -> bool:
    """In the same order."""
    rest = iter(others)
    return all(item in rest for item in items)
