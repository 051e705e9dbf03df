"""The tokens of the word network: words, punctuation, and shapes that stand for rare words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from birnn.language.script import Script
from birnn.text.folding import LOST, is_letter

_TIMES_SEEN = 3
_SHAPES_SHARE = 0.006


class Vocabulary:
    """Token 0 is missing text, and any token that has neither its own class nor its shape's."""

    def __init__(self, script: Script, tokens: list[str]) -> None:
        self.tokens = tokens
        self.classes = {token: number for number, token in enumerate(tokens)}
        # A mark keeps the space before it, which tells an opening quote from a closing one.
        self.pattern = re.compile(rf"{script.word}|\d+| ?(?!{script.word})[^ \d]")
        self._word = re.compile(script.word)
        self._joined = re.compile(f"(?:[{re.escape(script.token_joiners)}]{script.word})?")
        self.fitting = lru_cache(maxsize=256)(self._fitting)

    @classmethod
    def of(cls, script: Script, pieces: Iterable[str], size: int) -> "Vocabulary":
        """Commonest first. A word that is met all over outranks a name that fills one book."""
        pattern = cls(script, []).pattern
        counts: Counter[str] = Counter()
        spread: defaultdict[str, float] = defaultdict(float)
        for piece in pieces:
            for token, count in Counter(pattern.findall(piece)).items():
                counts[token] += count
                spread[token] += math.sqrt(count)
        common = (token for token in spread if counts[token] >= _TIMES_SEEN and LOST not in token)
        room = int(size * _SHAPES_SHARE)
        # Ties go by the alphabet, which says nothing of the corpus's order.
        words = sorted(common, key=lambda token: (-spread[token], token))[: size - room - 1]
        listed = Counter({word: counts.pop(word) for word in words})
        shapes: Counter[str] = Counter()
        for token, count in counts.items():
            shapes[shape(token)] += count
        del shapes[LOST]
        listed.update(dict(Counter(dict(sorted(shapes.items()))).most_common(room)))
        return cls(script, [LOST, *(token for token, _ in listed.most_common())])

    def __len__(self) -> int:
        return len(self.tokens)

    def number(self, token: str) -> int:
        return self.classes.get(token) or self.classes.get(shape(token), 0)

    def ids(self, text: str) -> list[int]:
        return list(map(self.number, self.pattern.findall(text)))

    def joined(self, text: str) -> str:
        """The start of the text that a joiner ties to a word before it."""
        return next(self._joined.finditer(text))[0]

    def _fitting(self, start: str, end: str) -> np.ndarray:
        """For each token, whether it is a word that starts and ends so."""
        inner, is_word = slice(len(start), -len(end) or None), self._word.fullmatch
        return np.array(
            [
                t.startswith(start) and t.endswith(end) and bool(is_word(t[inner]))
                for t in self.tokens
            ]
        )

    def parts(self) -> np.ndarray:
        """For each token, numbers for its stem, its ending and its look, shared with its kin."""
        numbers: dict[tuple[int, str], int] = {}
        return np.array(
            [
                [numbers.setdefault(part, len(numbers)) for part in enumerate(_parts(token))]
                for token in self.tokens
            ]
        )


def shape(token: str) -> str:
    """What is left to know of an unlisted token: that it is a name or a number, or its ending."""
    if token[0].isupper():
        return f"{LOST}A"
    if token[0].isdigit():
        return f"{LOST}0"
    return LOST + token[-2:] if is_letter(token[0]) else LOST


def _parts(token: str) -> tuple[str, str, str]:
    return token.lower()[:5], token[-3:], "A" * token[0].isupper() + token[-1]
