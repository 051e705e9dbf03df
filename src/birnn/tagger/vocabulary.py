"""Words as numbers: their characters, and features such as their endings."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

UNKNOWN = 0
_TIMES_SEEN = 2  # what occurs once teaches little, and may be a name or number that is private
_MOST_FEATURES = 60_000
_MOST_SYMBOLS = 10_000
_CACHED_WORDS = 20_000
_BYTES_OF_A_LETTER = 8  # two int32 symbols
_PREFIXES, _SUFFIXES = (1, 2, 3, 4), (1, 2, 3, 4, 5)
FEATURES_OF_A_WORD = 2 + len(_PREFIXES) + len(_SUFFIXES)
_SHAPES = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "o", "Nd": "0", "So": "☺", "Mn": "", "Mc": ""}
_REPEATS = re.compile(r"(.)\1+")


class Batch(NamedTuple):
    """Sentences end to end. Each distinct word is spelled out once."""

    characters: Tensor  # (characters of the distinct words, 2): the letter and its category
    word_lengths: Tensor
    features: Tensor  # (distinct words, FEATURES_OF_A_WORD)
    words: Tensor  # for each running word, which distinct word it is
    sentence_lengths: Tensor


def normalized(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def symbols_of(character: str) -> tuple[str, str]:
    """A character that training never saw is still known as a capital, a digit or an emoji."""
    return character.lower(), f"<{unicodedata.category(character)}>"


def _whole(word: str) -> str:
    return f"={word.lower()}"


def features_of(word: str) -> list[str]:
    lower = word.lower()
    shape = "".join(_SHAPES.get(unicodedata.category(character), character) for character in word)
    return [
        _whole(word),
        "~" + _REPEATS.sub(r"\1\1", shape),
        *(f"^{lower[:size]}" if size < len(lower) else "" for size in _PREFIXES),
        *(f"${lower[-size:]}" if size < len(lower) else "" for size in _SUFFIXES),
    ]


class Vocabulary:
    """Symbols and features are numbered from 1. Their order tells nothing of the corpus."""

    def __init__(self, symbols: Sequence[str], features: Sequence[str]) -> None:
        self.symbols = {symbol: number for number, symbol in enumerate(symbols, 1)}
        self.features = {feature: number for number, feature in enumerate(features, 1)}
        self._numbers = lru_cache(_CACHED_WORDS)(self._look_up)
        self._letter = lru_cache(_MOST_SYMBOLS)(lambda c: _packed(self.symbols, symbols_of(c)))

    @classmethod
    def of(cls, words: Mapping[str, int]) -> tuple["Vocabulary", list[int]]:
        """From counts of words. Also gives how often each feature occurs."""
        symbols: Counter[str] = Counter()
        features: Counter[str] = Counter()
        for word, count in words.items():
            word = normalized(word)
            for symbol in chain.from_iterable(map(symbols_of, word)):
                symbols[symbol] += count
            for feature in filter(None, features_of(word)):
                features[feature] += count
        names = _common(features, _MOST_FEATURES)
        return cls(_common(symbols, _MOST_SYMBOLS), names), [features[name] for name in names]

    def __reduce__(self) -> tuple[object, ...]:
        return Vocabulary, ([*self.symbols], [*self.features])  # the caches cannot pickle

    def knows(self, word: str) -> bool:
        return _whole(normalized(word)) in self.features

    def encode(self, sentences: Sequence[Sequence[str]]) -> Batch:
        distinct: dict[str, int] = {}
        words = [distinct.setdefault(word, len(distinct)) for word in chain(*sentences)]
        spellings, features = zip(*map(self._numbers, distinct), strict=True)
        return Batch(
            _joined(spellings).view(-1, 2),
            torch.tensor([len(spelling) // _BYTES_OF_A_LETTER for spelling in spellings]),
            _joined(features).view(-1, FEATURES_OF_A_WORD),
            torch.from_numpy(np.array(words)),
            torch.tensor([len(sentence) for sentence in sentences]),
        )

    def _look_up(self, word: str) -> tuple[bytes, bytes]:
        word = normalized(word)
        return b"".join(map(self._letter, word)), _packed(self.features, features_of(word))


def _common(counts: Counter[str], most: int) -> list[str]:
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return sorted(name for name in ranked[:most] if counts[name] >= _TIMES_SEEN)


def _packed(numbers: Mapping[str, int], names: Sequence[str]) -> bytes:
    return array("i", [numbers.get(name, UNKNOWN) for name in names]).tobytes()


def _joined(parts: Sequence[bytes]) -> Tensor:
    return torch.from_numpy(np.frombuffer(b"".join(parts), np.int32).astype(np.int64))
