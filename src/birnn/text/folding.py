"""One spelling for the forms of a character that mean the same to a reader."""

import re
import unicodedata

LINE_END = "\n"
LOST = "\ufffd"  # stands for text that is missing, or that a model has no symbol for
# Around letters that an editor added to an abbreviation. No text holds these noncharacters.
EXPANSION_START, EXPANSION_END = "\ufdd0", "\ufdd1"

_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_INVISIBLE = "\0\xad\u200b\u200e\u200f\u2060\ufeff"
_FOLDS = {
    # Not ʾ, ʿ or ʻ, which are letters.
    **dict.fromkeys("‘’‚‛\u02bc\u1fbd\u1fbf\uff07", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys([*_SPACES, *map(chr, range(0x2000, 0x200B))], " "),
    **dict.fromkeys(_INVISIBLE, ""),
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
_BREATHINGS = "\u1fbd\u1fbf\u1ffe\u0313"
_FOLDABLE = re.compile(f"[{''.join(_FOLDS)}{_BREATHINGS}]")
_SPACE_RUN = re.compile("  +")
_WORD_PART = r"[^\W\d]|[\u0300-\u036f\ufdd0-\ufdef]"  # noncharacters stand for gaps and brackets
_BROKEN_WORD = re.compile(rf"(?<={_WORD_PART})[-\xad\u2010] *(?:\r\n?|\n) *(?={_WORD_PART})")
# Greek breathings typed beside their capital, and an elision typed as a breathing.
_LOOSE_BREATHING = re.compile(
    r"(?<!\w)([\u1fbd\u1fbf\u1ffe])([ΑΕΗΙΟΥΩΡ])(?=[^\W\d])|(?<=[βγδζθκλμνξπστφχψ])\u0313"
)


def fold(text: str) -> str:
    """Compose accents, straighten quotes, split ligatures and make white space one space.

    A word hyphenated across a line break is joined.
    """
    if "\n" in text or "\r" in text:
        text = _BROKEN_WORD.sub("", text)
    if _FOLDABLE.search(text):
        if any(map(text.__contains__, _BREATHINGS)):
            text = _LOOSE_BREATHING.sub(_settle_breathing, text)
        text = _FOLDABLE.sub(lambda match: _FOLDS.get(match[0], match[0]), text)
    text = unicodedata.normalize("NFC", text)
    return _SPACE_RUN.sub(" ", text) if "  " in text else text


def _settle_breathing(match: re.Match[str]) -> str:
    if not match[1]:
        return "'"
    return match[2] + ("\u0314" if match[1] == "\u1ffe" else "\u0313")


def is_letter(character: str) -> bool:
    """Whether it is part of a word: accents, vowel signs and private-use letters count."""
    category = unicodedata.category(character)
    return category[0] in "LM" or category == "Co"


def is_on_stone(character: str) -> bool:
    """Whether an editor counts it in a gap's length: a letter or digit, but no accent."""
    category = unicodedata.category(character)
    return category in ("Lu", "Ll", "Lt", "Lo", "Nd", "Nl", "Co")
