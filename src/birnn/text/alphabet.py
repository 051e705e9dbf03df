"""A model's symbols, and the way from any text to them."""

import sys
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from birnn.text.folding import LINE_END, LOST, is_letter

PAD, BOUNDARY, UNKNOWN = range(3)
RESERVED = "\0" + LINE_END + LOST
MAX_SYMBOLS = 65_535


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class Alphabet:
    """The reserved symbols, then a corpus's characters from most to least frequent.

    >>> Alphabet("ab").encode(["ba", "c"])
    array([[4, 3],
           [2, 0]], dtype=int32)
    """

    def __init__(self, characters: str) -> None:
        self.characters = characters
        self.symbols = RESERVED + characters
        self._points = code_points(self.symbols)
        self._ids = np.full(sys.maxunicode + 1, UNKNOWN, np.uint16)
        self._ids[self._points] = np.arange(len(self))
        self._members = frozenset(self.symbols)
        self.letters = "".join(filter(is_letter, characters))

    def __len__(self) -> int:
        return len(self.symbols)

    def __contains__(self, character: str) -> bool:
        return character in self._members

    def ids(self, text: str) -> np.ndarray:
        return self._ids[code_points(text)].astype(np.int32)

    def text(self, ids: np.ndarray) -> str:
        return self._points[ids].tobytes().decode("utf-32-le", "surrogatepass")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A row of symbols for each text, padded at the end."""
        points = np.array(texts, np.str_).view(np.uint32).reshape(len(texts), -1)
        return self._ids[points].astype(np.int32)

    def decode(self, rows: np.ndarray) -> list[str]:
        return self._points[rows].view(f"U{rows.shape[1]}").ravel().tolist()

    def nearest(self, text: str) -> str:
        """The text with each missing character in a form that the alphabet has, if there is one."""
        missing = set(text) - self._members
        return text.translate({ord(c): self._substitute(c) for c in missing}) if missing else text

    def _substitute(self, character: str) -> str:
        for form in _forms(character):
            if self._members.issuperset(form):
                return form
        return character


def _forms(character: str) -> Iterator[str]:
    """Ever looser forms of a character: another case, a plain variant, no accent."""
    decomposed = unicodedata.normalize("NFKD", character)
    bare = "".join(c for c in decomposed if not unicodedata.combining(c))
    for form in (character, unicodedata.normalize("NFKC", character), bare):
        yield from (form, form.lower(), form.upper())
    if character == "'":  # saved models may have it only as one of the marks that fold to it
        yield from "\u02bc\u1fbd\u1fbf"
