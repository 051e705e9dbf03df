"""Two-sided heads name what is missing in one step, so they both propose readings and rank them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from birnn.fill.script import Script

_UNLISTED_WORD = -9.0  # a word's log-share of the class of all unlisted ones


class Head(Protocol):
    """One head's view of one site."""

    def best(self, count: int) -> list[str]: ...

    def log_probs(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass
class LetterGuess:
    script: Script
    classes: np.ndarray  # their log-probabilities

    def best(self, count: int) -> list[str]:
        return [self.script.alphabet.symbols[number] for number in largest(self.classes, count)]

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        symbols = self.script.alphabet.encode(texts)[:, 0]
        return self.classes[symbols.clip(max=len(self.classes) - 1)]


@dataclass
class WordGuess:
    script: Script
    classes: np.ndarray

    def best(self, count: int) -> list[str]:
        return [self.script.words[number - 1] for number in largest(self.classes, count) if number]

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        numbers = np.array([self.script.word_classes.get(text, 0) for text in texts])
        return self.classes[numbers] + _UNLISTED_WORD * (numbers == 0)


def largest(values: np.ndarray, count: int) -> list[int]:
    """Their places, in no order."""
    if len(values) <= count:
        return list(range(len(values)))
    return np.argpartition(-values, count)[:count].tolist()
