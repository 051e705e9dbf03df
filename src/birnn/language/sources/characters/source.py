"""The character network as a source."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from birnn.language.rules import BANNED
from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.language.sources import base, heads
from birnn.language.sources.base import Batch, Columns, Guide, Proposals, Readings, Scores
from birnn.language.sources.characters.growing import with_symbols
from birnn.language.sources.characters.network import Network, Sizes
from birnn.language.sources.characters.reader import CharacterReader, Follower
from birnn.language.sources.reader import Position
from birnn.storage import Arrays, DamageError
from birnn.storage.saved import typed
from birnn.storage.weights import build, pack_weights

_FROM_A_HEAD = {Kind.LETTER: 6, Kind.WORD: 12}
_UNLISTED_WORD = -9.0  # a word's log-share of the class of all unlisted ones


@dataclass(frozen=True)
class Description:
    sizes: Sizes
    head_words: list[str]  # most frequent first. Class 0 is every other word
    fills_words: bool  # beside a word network it would add nothing to a whole-word blank


class Characters(base.StoredSource):
    type, name = "characters", "network"

    def __init__(self, description: Description, network: Network) -> None:
        self.description, self.network = description, network
        self.reader = CharacterReader(network)

    @cached_property
    def word_classes(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.description.head_words, 1)}

    def covers(self, kind: Kind) -> bool:
        return kind is not Kind.WORD or self.description.fills_words

    def prior(self, kind: Kind) -> dict[str, float]:
        return {"network_inside": 0.3, "network_beyond": 0.3, "head": 0.1}

    def view(self, batch: Batch) -> "_View":
        return _View(self, batch)

    def pack(self) -> tuple[object, Arrays]:
        return self.description, pack_weights(self.network.state_dict())

    @classmethod
    def unpack(cls, name: str, script: Script, fields: Any, arrays: Arrays) -> Self:
        description = typed(fields, Description)
        sizes, words = description.sizes, description.head_words
        if sizes.symbols != len(script.alphabet) or len(words) != max(sizes.words - 1, 0):
            raise DamageError("the alphabet or word list does not match the weights")
        return cls(description, build(Network, sizes, arrays))

    def extended(self, script: Script) -> Self:
        sizes, weights = with_symbols(self.network, len(script.alphabet))
        old = self.description
        description = Description(sizes, old.head_words, old.fills_words)
        return self.__class__(description, build(Network, sizes, pack_weights(weights)))


class _View(base.View):
    def __init__(self, source: Characters, batch: Batch) -> None:
        self.source, self.batch, self.reader = source, batch, source.reader
        self.positions = [self._start(direction) for direction in (0, 1)]
        network = source.network
        head = {Kind.LETTER: network.letter_head, Kind.WORD: network.word_head}.get(batch.kind)
        both = torch.cat([position.outputs for position in self.positions], -1)
        self.classes = head(both).log_softmax(-1) if head else None

    def guides(self) -> list[Guide]:
        return [Follower(self.reader, *side) for side in enumerate(self.positions)]

    def propose(self, guides: list[Guide], count: int | None = None) -> Proposals:
        if self.classes is None:
            return Proposals([[] for _ in self.batch.sites], {})
        classes, most = self.classes.clone(), _FROM_A_HEAD[self.batch.kind]
        if self.batch.kind is Kind.WORD:
            words = self.source.description.head_words
            classes[:, 0] = -torch.inf
            return heads.propose(classes, lambda _, number: words[number - 1], most, count)
        patterns, symbols = self.batch.patterns, self.batch.rules.alphabet.symbols
        classes[:, patterns.costs[patterns.units[0], : classes.shape[1]] == BANNED] = -torch.inf
        return heads.propose(classes, lambda _, number: symbols[number], most, count)

    def score(self, readings: Readings, so_far: Columns) -> Scores:
        lengths, owners = None if readings.exact else readings.lengths, readings.owners
        steps = [
            self.reader.log_probs(direction, position, owners, rows, (rows > 0).sum(1), lengths)
            for direction, (position, rows) in enumerate(
                zip(self.positions, readings.rows, strict=True)
            )
        ]
        features = base.summed(self.source.name, steps, readings.lengths)
        if self.classes is not None:
            features["head"] = self._by_head(self.classes.numpy(), readings)
        return Scores(features, steps)

    def _by_head(self, classes: np.ndarray, readings: Readings) -> np.ndarray:
        if self.batch.kind is Kind.LETTER:
            return classes[readings.owners, readings.rows[0][:, 0].clip(max=classes.shape[1] - 1)]
        numbers = np.array([self.source.word_classes.get(text, 0) for text in readings.texts])
        return classes[readings.owners, numbers] + _UNLISTED_WORD * (numbers == 0)

    def _start(self, direction: int) -> Position:
        distinct: dict[str, int] = {}
        contexts = (site.context(direction) for site in self.batch.sites)
        numbers = np.array([distinct.setdefault(text, len(distinct)) for text in contexts])
        symbols = self.batch.rules.alphabet.encode(list(distinct))
        return self.reader.start(direction, symbols, (symbols > 0).sum(1)).take(numbers)
