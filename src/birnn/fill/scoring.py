"""The network's view of many sites, in a few large calls."""

from collections.abc import Sequence

import numpy as np
import torch

from birnn.fill.heads import Head, LetterGuess, WordGuess
from birnn.fill.network import Direction, Network
from birnn.fill.script import Script
from birnn.fill.sites import Kind, Site
from birnn.text.alphabet import PAD

_CELLS_A_CALL = 1 << 21  # positions times the widest layer; it bounds memory


class NetworkScorer:
    """Reads each site's context once, from both sides, and scores readings from those states."""

    def __init__(self, network: Network, script: Script, sites: Sequence[Site]) -> None:
        self.network, self.script, self.sites = network, script, sites
        self.states = []
        for direction, model in enumerate(network.directions):
            symbols, lengths = self._batch([site.sides[direction].before for site in sites])
            self.states.append(model(symbols, None, lengths)[1])

    def heads(self) -> list[Head | None]:
        """For each site, the two-sided head that covers it, if any."""
        network = self.network
        both = torch.cat(list(map(Direction.summary, network.directions, self.states)), -1)
        found: dict[int, Head] = {}
        for kind, head, guess in (
            (Kind.LETTER, network.letter_head, LetterGuess),
            (Kind.WORD, network.word_head, WordGuess),
        ):
            covered = [number for number, site in enumerate(self.sites) if site.kind is kind]
            if covered and head is not None:
                rows = head(both[covered]).log_softmax(-1).numpy()
                found |= zip(covered, (guess(self.script, row) for row in rows), strict=True)
        return [found.get(number) for number in range(len(self.sites))]

    def log_probs(self, direction: int, texts: Sequence[list[str]]) -> list[np.ndarray]:
        """For each site, a row of log-probabilities for each text that may follow its context."""
        sizes = [len(rows) for rows in texts]
        owners = torch.from_numpy(np.repeat(np.arange(len(texts)), sizes))
        flat = [row for rows in texts for row in rows]
        scores = np.zeros((len(flat), max(map(len, flat), default=1)), np.float32)
        widest = max(self.network.sizes.hidden, self.network.sizes.classes)
        step = max(1, _CELLS_A_CALL // (scores.shape[1] * widest))
        for start in range(0, len(flat), step):
            part = slice(start, start + step)
            scored = self._continue(direction, owners[part], flat[part])
            scores[part, : scored.shape[1]] = scored
        return np.split(scores, np.cumsum(sizes)[:-1])

    def _continue(self, direction: int, owners: torch.Tensor, texts: list[str]) -> np.ndarray:
        model = self.network.directions[direction]
        hidden, cell = (state[:, owners] for state in self.states[direction])
        symbols, lengths = self._batch(texts)
        later, _ = model(symbols[:-1], (hidden, cell), lengths - 1)
        logits = model.output(torch.cat([model.summary((hidden, cell))[None], later]))
        log_probs = self.network.log_probs(logits, symbols[..., None])[..., 0]
        return (log_probs * (symbols != PAD)).T.numpy()

    def _batch(self, texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        symbols = torch.from_numpy(self.script.alphabet.encode(texts).T.copy())
        return symbols, torch.tensor([len(text) for text in texts])
