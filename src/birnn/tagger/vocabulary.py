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


def features_of(word: str) -> list[str]:
    lower = word.lower()
    shape = "".join(_SHAPES.get(unicodedata.category(character), character) for character in word)
    return [
        f"={lower}",
        "~" + _REPEATS.sub(r"\1\1", shape),
        *(f"^{lower[:size]}" if size < len(lower) else "" for size in _PREFIXES),
        *(f"${lower[-size:]}" if size < len(lower) else "" for size in _SUFFIXES),
    ]


class Vocabulary:
    """Symbols and features are numbered from 1, commonest first."""

    def __init__(
        self, symbols: Sequence[str], features: Sequence[str], words: Sequence[str]
    ) -> None:
        self.symbols = {symbol: number for number, symbol in enumerate(symbols, 1)}
        self.features = {feature: number for number, feature in enumerate(features, 1)}
        self.words = frozenset(words)
        self._numbers = lru_cache(_CACHED_WORDS)(self._look_up)
        self._letter = lru_cache(_MOST_SYMBOLS)(lambda c: _packed(self.symbols, symbols_of(c)))

    @classmethod
    def of(cls, words: Mapping[str, int]) -> tuple["Vocabulary", list[int]]:
        """From counts of words. Also gives how often each feature occurs."""
        symbols: Counter[str] = Counter()
        features: Counter[str] = Counter()
        for word, count in words.items():
            word = normalized(word)
            symbols.update(chain.from_iterable(map(symbols_of, word)))
            for feature in filter(None, features_of(word)):
                features[feature] += count
        names, counts = zip(*features.most_common(_MOST_FEATURES), strict=True)
        common = [symbol for symbol, _ in symbols.most_common(_MOST_SYMBOLS)]
        return cls(common, names, [*map(normalized, words)]), list(counts)

    def as_dict(self) -> dict[str, list[str]]:
        return {
            "symbols": [*self.symbols],
            "features": [*self.features],
            "words": sorted(self.words),
        }

    def __reduce__(self) -> tuple[object, ...]:
        return Vocabulary, tuple(self.as_dict().values())  # without the caches, which cannot pickle

    def has_seen(self, word: str) -> bool:
        return normalized(word) in self.words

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


def _packed(numbers: Mapping[str, int], names: Sequence[str]) -> bytes:
    return array("i", [numbers.get(name, UNKNOWN) for name in names]).tobytes()


def _joined(parts: Sequence[bytes]) -> Tensor:
    return torch.from_numpy(np.frombuffer(b"".join(parts), np.int32).astype(np.int64))
