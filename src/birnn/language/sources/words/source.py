"""The word network as a source."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.language.sources import base, heads
from birnn.language.sources.base import Batch, Columns, Guide, Proposals, Readings, Scores
from birnn.language.sources.words.blank import Blank
from birnn.language.sources.words.network import WordNetwork, WordSizes
from birnn.language.sources.words.reader import WordReader
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.storage import Arrays, DamageError
from birnn.storage.saved import typed
from birnn.storage.weights import build, pack_weights

REACH = 2  # tokens beyond a blank through which a reading is scored
_LISTED = 7
_UNLISTED = -6.0  # a word's log-share of its shape


@dataclass(frozen=True)
class Description:
    sizes: WordSizes
    tokens: list[str]


class Words(base.StoredSource):
    type = name = "words"

    def __init__(self, script: Script, description: Description, network: WordNetwork) -> None:
        self.description, self.network = description, network
        self.vocabulary = Vocabulary(script, description.tokens)
        self.reader = WordReader(network)

    def covers(self, kind: Kind) -> bool:
        return kind is Kind.WORD

    def prior(self, kind: Kind) -> dict[str, float]:
        own = {"network_inside": 0.25, "network_beyond": 0.55, "head": 0.5, "spelling": 0.15}
        return own | {"counts_inside": 0.1, "counts_beyond": 0.05}

    def view(self, batch: Batch) -> "_View":
        return _View(self, batch)

    def pack(self) -> tuple[object, Arrays]:
        return self.description, pack_weights(self.network.state_dict())

    @classmethod
    def unpack(cls, name: str, script: Script, fields: Any, arrays: Arrays) -> Self:
        description = typed(fields, Description)
        if len(description.tokens) != description.sizes.tokens:
            raise DamageError("the word network does not match its tokens")
        return cls(script, description, build(WordNetwork, description.sizes, arrays))

    def extended(self, script: Script) -> Self:
        return self.__class__(script, self.description, self.network)


class _View(base.View):
    def __init__(self, words: Words, batch: Batch) -> None:
        self.vocabulary, self.reader = words.vocabulary, words.reader
        self.blanks = [Blank(words.vocabulary, site) for site in batch.sites]
        self.positions = [
            self.reader.start(direction, *_padded([b.contexts[direction] for b in self.blanks]))
            for direction in (0, 1)
        ]
        self.tokens = self.reader.name(*(position.outputs for position in self.positions))
        for row, blank in zip(self.tokens, self.blanks, strict=True):
            if (blank.start or blank.end) and (fitting := self._fitting(blank)).any():
                row -= row[fitting].logsumexp(0)

    def propose(self, guides: list[Guide], count: int | None = None) -> Proposals:
        fitting = torch.stack([self._fitting(blank) for blank in self.blanks])
        tokens = torch.where(fitting, self.tokens, -torch.inf)
        return heads.propose(tokens, lambda site, n: self.blanks[site].reading(n), _LISTED, count)

    def score(self, readings: Readings, so_far: Columns) -> Scores:
        """The counts judge the spelling of a word that is not listed."""
        owners = readings.owners
        blanks = [self.blanks[owner] for owner in owners.tolist()]
        ids = list(map(Blank.ids, blanks, readings.texts))
        unlisted = ~np.array(list(map(Blank.is_listed, blanks, readings.texts)))
        lengths, steps = np.array(list(map(len, ids))), []
        for direction, position in enumerate(self.positions):
            rows = [
                own[:: 1 - 2 * direction] + blank.contexts[1 - direction][: -REACH - 1 : -1]
                for blank, own in zip(blanks, ids, strict=True)
            ]
            shared = None if readings.exact else lengths
            steps.append(self.reader.log_probs(direction, position, owners, *_padded(rows), shared))
        features = base.summed("network", steps, lengths)
        head = self.tokens.numpy()[owners, [own[0] for own in ids]] + _UNLISTED * unlisted
        # The head names one token. A longer reading stands to the favourite as the towers say.
        whole = features["network_inside"] + features["network_beyond"]
        for reading in np.flatnonzero(lengths > 1):
            rivals = np.flatnonzero((owners == owners[reading]) & (lengths == 1))
            if len(rivals):
                favourite = rivals[head[rivals].argmax()]
                head[reading] = head[favourite] + whole[reading] - whole[favourite]
        spelling = so_far["counts_inside"] * (unlisted & (lengths == 1))
        return Scores(features | {"head": head, "spelling": spelling})

    def _fitting(self, blank: Blank) -> torch.Tensor:
        return torch.from_numpy(self.vocabulary.fitting(blank.start, blank.end))


def _padded(rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    lengths = list(map(len, rows))
    longest = max(lengths)
    return np.array([row + [0] * (longest - len(row)) for row in rows]), np.array(lengths)
