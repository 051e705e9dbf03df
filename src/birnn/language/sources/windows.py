"""Parts of a corpus: windows for training, each met once an epoch, and samples."""

from functools import lru_cache

import numpy as np

from birnn.text.alphabet import UNKNOWN


class Windows:
    def __init__(self, text: np.ndarray, rows: int, window: int, seed: int) -> None:
        self.text, self.rows, self.seed = text, rows, seed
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


def spread_sample(text: np.ndarray, size: int, pieces: int = 64) -> np.ndarray:
    """About `size` symbols in pieces from all over the text, or all of a shorter text."""
    if len(text) <= size:
        return text
    starts = np.linspace(0, len(text), pieces, endpoint=False, dtype=np.int64)
    sample = np.stack([text[start : start + size // pieces] for start in starts])
    sample[:, -1] = UNKNOWN
    return sample.ravel()
