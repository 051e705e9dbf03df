"""The word network's view of many whole-word blanks, in a few large calls."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from birnn.fill.mixing import Columns, summed
from birnn.fill.proposals import Effort
from birnn.fill.scoring import by_site
from birnn.fill.sites import Site
from birnn.fill.words.blank import Blank
from birnn.fill.words.trained import Words

REACH = 4  # tokens beyond a blank through which a reading is scored
EFFORT = Effort(beam=4, from_head=32, shortlist=12, head_share=0.85)


class WordScorer:
    """Reads each blank's context once, from both sides, and scores readings from those states."""

    def __init__(self, words: Words, sites: Sequence[Site]) -> None:
        self.words, self.sites = words, sites
        self.blanks = [Blank(words, site) for site in sites]
        self.states, self.summaries = [], []
        for direction in (0, 1):
            tokens, lengths = _batch([blank.contexts[direction] for blank in self.blanks])
            states, last = words.read(direction, tokens, lengths)
            self.states.append(last)
            self.summaries.append(states[lengths - 1, torch.arange(len(lengths))])
        for blank, head in zip(self.blanks, words.name(*self.summaries).numpy(), strict=True):
            blank.hear(head)

    def effort(self, _: Site) -> Effort:
        return EFFORT

    def heads(self) -> list[Blank]:
        return self.blanks

    def log_probs(self, direction: int, spans: Sequence[list[str]]) -> list[np.ndarray]:
        """For each blank, a row for each of its readings and the tokens beyond."""
        rows = [
            blank.ids(text)[:: -1 if direction else 1]
            + blank.contexts[1 - direction][: -REACH - 1 : -1]
            for blank, texts in zip(self.blanks, spans, strict=True)
            for text in texts
        ]
        return by_site(rows, spans, self.words.width, partial(self._continue, direction))

    def columns(
        self,
        number: int,
        texts: list[str],
        own: Sequence[np.ndarray],
        counts: Sequence[np.ndarray],
        known: Columns,
    ) -> Columns:
        """One blank's features. The counts judge the spelling of a word that is not listed."""
        blank = self.blanks[number]
        tokens = np.array([len(blank.ids(text)) for text in texts])
        head, whole = known["head"], np.mean([rows.sum(1) for rows in own], axis=0)
        # The head names one token. A user's longer reading stands to its favourite as the two
        # directions say.
        head = np.where(tokens > 1, head.max() + whole - whole[head.argmax()], head)
        spelling = known["counts_inside"] * (blank.unlisted(texts) & (tokens == 1))
        return summed("network", own, tokens) | {"head": head, "spelling": spelling}

    def _continue(self, direction: int, owners: Tensor, rows: list[list[int]]) -> np.ndarray:
        tokens, lengths = _batch(rows)
        hidden, cell = (state[:, owners] for state in self.states[direction])
        later, _ = self.words.read(direction, tokens[:-1], lengths - 1, (hidden, cell))
        states = torch.cat([self.summaries[direction][None, owners], later]).flatten(0, 1)
        log_probs = self.words.log_probs(direction, states, tokens.flatten()).view_as(tokens)
        return (log_probs * (tokens != 0)).T.numpy()  # neither padding nor missing text counts


def _batch(rows: list[list[int]]) -> tuple[Tensor, Tensor]:
    lengths = list(map(len, rows))
    longest = max(lengths)
    tokens = np.array([row + [0] * (longest - len(row)) for row in rows])
    return torch.from_numpy(tokens.T.copy()), torch.tensor(lengths)
