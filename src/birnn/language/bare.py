"""Text without what editors and typists add to its letters: expansions, and Greek accents and case.

A stone has none of them, and each user types them differently. So a model reads bare text, and
`spelling` writes its readings as the user would.
"""

import re
import unicodedata

from birnn.text.folding import EXPANSION_END, EXPANSION_START

EXPANSION = f"{EXPANSION_START}[^{EXPANSION_END}]*{EXPANSION_END}"
ACCENTS = "\u0300-\u036f"
GREEK = "α-ωϝϙϛϟϡͱϻ"  # bare letters, for a character class

_BARE_GREEK_LETTER = re.compile(f"[{GREEK}]")
_EXPANSIONS = re.compile(f"(?<![^ \n])(?:{EXPANSION})+ | (?:{EXPANSION})+(?![^\n])|{EXPANSION}")
_GREEK_BLOCKS = re.compile("[\u0370-\u03ff\u1f00-\u1fff]")
_LOOSE_ACCENTS = re.compile(f"(?<=[{GREEK}])[{ACCENTS}]+")


def _greek_letters() -> dict[int, str]:
    bare = {}
    for code in [*range(0x370, 0x400), *range(0x1F00, 0x2000)]:
        base = unicodedata.normalize("NFKD", chr(code))[0].casefold()
        if _BARE_GREEK_LETTER.fullmatch(base):
            bare[code] = base
    return bare


GREEK_LETTERS = _greek_letters()  # for `str.translate`


def without_expansions(text: str) -> str:
    """A word that is all expansion, such as a symbol's name, takes a space with it."""
    return _EXPANSIONS.sub("", text) if EXPANSION_START in text else text


def spelled_out(text: str) -> str:
    return text.replace(EXPANSION_START, "").replace(EXPANSION_END, "")


def bare_greek(text: str) -> str:
    """Greek letters small, unaccented and with one sigma. Other scripts stay as they are."""
    if text.isascii() or not _GREEK_BLOCKS.search(text):
        return text
    return _LOOSE_ACCENTS.sub("", text.translate(GREEK_LETTERS))


def bare(text: str) -> str:
    return bare_greek(without_expansions(text))
