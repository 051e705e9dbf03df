"""Training batches: windows of the corpus, each met once an epoch."""

from functools import lru_cache

import numpy as np
import torch

from birnn.fill.script import Script
from birnn.text.alphabet import UNKNOWN

_HIDDEN_SHARE = 0.003  # of input symbols, so that the network learns to read past an unknown one


class Batches:
    def __init__(self, text: np.ndarray, script: Script, rows: int, window: int, seed: int) -> None:
        self.text, self.script, self.rows, self.seed = text, script, rows, seed
        self.window = max(1, min(window, len(text) - 2))
        self.windows = max(1, (len(text) - 2) // self.window)
        self._starts = lru_cache(maxsize=2)(self._shuffled_starts)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Inputs, targets and words, as `Network.forward` takes them."""
        draws = (divmod(index * self.rows + row, self.windows) for row in range(self.rows))
        targets = self._cut(np.array([self._starts(epoch)[place] for epoch, place in draws]))
        hidden = np.random.default_rng([self.seed, 0, index]).random(targets.shape) < _HIDDEN_SHARE
        inputs = np.where(hidden, UNKNOWN, targets)
        return torch.from_numpy(inputs), torch.from_numpy(targets), self._words(targets)

    def spread(self, characters: int) -> torch.Tensor:
        """Windows from all over the text, about this many characters in all."""
        count = min(self.windows, max(1, characters // self.window))
        starts = np.linspace(0, self.windows, count, endpoint=False, dtype=np.int64) * self.window
        return torch.from_numpy(self._cut(starts))

    def _cut(self, starts: np.ndarray) -> np.ndarray:
        places = starts + np.arange(self.window + 2)[:, None]
        return self.text.take(places, mode="wrap").astype(np.int64)

    def _shuffled_starts(self, epoch: int) -> np.ndarray:
        random = np.random.default_rng([self.seed, 1, epoch])
        return random.permutation(self.windows) * self.window + random.integers(self.window)

    def _words(self, windows: np.ndarray) -> torch.Tensor:
        script = self.script
        found = [
            (column, word.start() - 1, word.end() - 2, script.word_classes.get(word[0], 0))
            for column, text in enumerate(
                script.alphabet.decode(windows.T.copy()) if script.words else []
            )
            for word in script.word_pattern.finditer(text)
        ]
        return torch.from_numpy(np.array(found, np.int64).reshape(-1, 4))
