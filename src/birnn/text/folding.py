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
    **dict.fromkeys("‘’‚‛", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys([*_SPACES, *map(chr, range(0x2000, 0x200B))], " "),
    **dict.fromkeys(_INVISIBLE, ""),
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
_FOLDABLE = re.compile(f"[{''.join(_FOLDS)}]")
_SPACE_RUN = re.compile("  +")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad\u2010] *(?:\r\n?|\n) *(?=[^\W\d])")


def fold(text: str) -> str:
    """Compose accents, straighten quotes, split ligatures and make white space one space.

    A word hyphenated across a line break is joined.
    """
    if "\n" in text or "\r" in text:
        text = _BROKEN_WORD.sub("", text)
    text = _FOLDABLE.sub(lambda match: _FOLDS[match[0]], text)
    return _SPACE_RUN.sub(" ", unicodedata.normalize("NFC", text))


def is_letter(character: str) -> bool:
    """Whether it is part of a word: accents, vowel signs and private-use letters count."""
    category = unicodedata.category(character)
    return category[0] in "LM" or category == "Co"


def is_on_stone(character: str) -> bool:
    """Whether an editor counts it in a gap's length: a letter or digit, but no accent."""
    category = unicodedata.category(character)
    return category in ("Lu", "Ll", "Lt", "Lo", "Nd", "Nl", "Co")
