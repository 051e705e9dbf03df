"""The character network's view of many sites, in a few large calls."""

from collections.abc import Callable, Sequence, Sized
from functools import partial
from itertools import repeat
from typing import TypeVar

import numpy as np
import torch

from birnn.fill.heads import Head, LetterGuess, WordGuess
from birnn.fill.mixing import Columns, summed
from birnn.fill.network import Direction, Network
from birnn.fill.proposals import EFFORT, Effort
from birnn.fill.script import Script
from birnn.fill.sites import Kind, Site
from birnn.text.alphabet import PAD

Row = TypeVar("Row", bound=Sized)

_CELLS_A_CALL = 1 << 21  # positions times the widest layer; it bounds memory


class CharacterScorer:
    """Reads each site's context once, from both sides, and scores readings from those states."""

    def __init__(self, network: Network, script: Script, sites: Sequence[Site]) -> None:
        self.network, self.script, self.sites = network, script, sites
        self.states = []
        for direction, model in enumerate(network.directions):
            symbols, lengths = self._batch([site.sides[direction].before for site in sites])
            self.states.append(model(symbols, None, lengths)[1])

    def effort(self, site: Site) -> Effort:
        return EFFORT[site.kind]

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

    def log_probs(self, direction: int, spans: Sequence[list[str]]) -> list[np.ndarray]:
        """For each site, a row for each of its spans and the text beyond."""
        texts = map(Site.continuations, self.sites, spans, repeat(direction))
        rows = [row for continuations in texts for row in continuations]
        widest = max(self.network.sizes.hidden, self.network.sizes.classes)
        return by_site(rows, spans, widest, partial(self._continue, direction))

    def columns(
        self,
        number: int,
        spans: list[str],
        own: Sequence[np.ndarray],
        counts: Sequence[np.ndarray],
        known: Columns,
    ) -> Columns:
        """What this network's log-probabilities add to one site's `known` features."""
        lengths = known["length"]
        blend = [
            np.logaddexp(theirs, ours[:, : theirs.shape[1]]) - np.log(2)
            for ours, theirs in zip(own, counts, strict=True)
        ]
        return summed("network", own, lengths) | summed("blend", blend, lengths)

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


def by_site(
    rows: list[Row],
    spans: Sequence[list[str]],
    width: int,
    score: Callable[[torch.Tensor, list[Row]], np.ndarray],
) -> list[np.ndarray]:
    """Score the row of each span, given its site's number, in calls of bounded size."""
    sizes = list(map(len, spans))
    owners = torch.from_numpy(np.repeat(np.arange(len(spans)), sizes))
    scores = np.zeros((len(rows), max(map(len, rows), default=1)), np.float32)
    step = max(1, _CELLS_A_CALL // (scores.shape[1] * width))
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        scored = score(owners[part], rows[part])
        scores[part, : scored.shape[1]] = scored
    return np.split(scores, np.cumsum(sizes)[:-1])
