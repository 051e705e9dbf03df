"""Training batches: windows of the corpus, each met once an epoch."""

from functools import lru_cache

import numpy as np
import torch

from birnn.fill.script import Script
from birnn.fill.words.vocabulary import Vocabulary
from birnn.text.alphabet import UNKNOWN

_HIDDEN_SHARE = 0.003  # of input symbols, so that the network learns to read past an unknown one


class Windows:
    def __init__(self, text: np.ndarray, script: Script, rows: int, window: int, seed: int) -> None:
        self.text, self.script, self.rows, self.seed = text, script, rows, seed
        self.window = max(1, min(window, len(text) - 2))
        self.windows = max(1, (len(text) - 2) // self.window)
        self._orders = lru_cache(maxsize=2)(self._shuffled_starts)

    def starts(self, index: int) -> np.ndarray:
        """Of the windows of one batch."""
        draws = (divmod(index * self.rows + row, self.windows) for row in range(self.rows))
        return np.array([self._orders(epoch)[place] for epoch, place in draws])

    def spread(self, characters: int) -> np.ndarray:
        """The starts of windows from all over the text, about this many characters in all."""
        count = min(self.windows, max(1, characters // self.window))
        return np.linspace(0, self.windows, count, endpoint=False, dtype=np.int64) * self.window

    def symbols(self, starts: np.ndarray, length: int) -> np.ndarray:
        """A column for each start."""
        return self.text.take(starts + np.arange(length)[:, None], mode="wrap").astype(np.int64)

    def _shuffled_starts(self, epoch: int) -> np.ndarray:
        random = np.random.default_rng([self.seed, 1, epoch])
        return random.permutation(self.windows) * self.window + random.integers(self.window)


def character_batch(windows: Windows, index: int) -> tuple[torch.Tensor, ...]:
    """Inputs, targets and words, as `Network.forward` takes them."""
    script, targets = windows.script, windows.symbols(windows.starts(index), windows.window + 2)
    hidden = np.random.default_rng([windows.seed, 0, index]).random(targets.shape) < _HIDDEN_SHARE
    texts = script.alphabet.decode(targets.T.copy()) if script.words else []
    found = [
        (column, word.start() - 1, word.end() - 2, script.word_classes.get(word[0], 0))
        for column, text in enumerate(texts)
        for word in script.word_pattern.finditer(text)
    ]
    words = np.array(found, np.int64).reshape(-1, 4)
    return tuple(map(torch.from_numpy, (np.where(hidden, UNKNOWN, targets), targets, words)))


def token_batch(
    windows: Windows, starts: np.ndarray, vocabulary: Vocabulary, length: int
) -> torch.Tensor:
    """A column of whole tokens from each start. Where words are very long, it ends in zeros."""
    symbols = windows.symbols(starts, 2 * windows.window)
    tokens = np.zeros((length, len(starts)), np.int64)
    for column, text in enumerate(windows.script.alphabet.decode(symbols.T.copy())):
        whole = vocabulary.pattern.findall(text)[1:-1][:length]
        tokens[: len(whole), column] = list(map(vocabulary.number, whole))
    return torch.from_numpy(tokens)
