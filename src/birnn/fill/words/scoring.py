"""The word network's view of many whole-word blanks, in a few large calls."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from birnn.fill.heads import largest
from birnn.fill.mixing import WORD_FEATURES
from birnn.fill.network import State
from birnn.fill.script import APOSTROPHE, Script
from birnn.fill.sites import Site
from birnn.fill.words.network import BOTH, WordNetwork, normalized
from birnn.fill.words.vocabulary import Vocabulary

REACH = 4  # tokens beyond a blank through which a reading is scored
_UNLISTED = -6.0  # a word's log-share of its shape
_SUMMED, _STRIDE = 512, 32  # a total takes in the commonest tokens, and a sample of the others
_ROWS_A_CALL = 1024


class Words:
    """A trained word network with its vocabulary."""

    def __init__(self, script: Script, tokens: list[str], network: WordNetwork) -> None:
        if len(tokens) != network.sizes.tokens:
            raise ValueError("the word network does not match its tokens")
        self.vocabulary, self.network = Vocabulary(script, tokens), network
        self.word = re.compile(script.word)
        self.joined = re.compile(f"(?:{APOSTROPHE}{script.word})?")
        self.fitting = lru_cache(maxsize=256)(self._fitting)
        numbers = torch.arange(len(tokens))
        summed = numbers[(numbers < _SUMMED) | (numbers % _STRIDE == 0)]
        self._summed_vectors = network.vectors[summed]
        self._summed_biases = network.biases[summed].T + (summed >= _SUMMED) * math.log(_STRIDE)

    def read(
        self, direction: int, tokens: Tensor, lengths: Tensor, state: State | None = None
    ) -> tuple[Tensor, State]:
        inputs = normalized(self.network.vectors[tokens])
        return self.network.towers[direction](inputs, state, lengths)

    def log_probs(self, direction: int, states: Tensor, tokens: Tensor) -> Tensor:
        """Of each token after its state, against an estimate of the whole vocabulary's total."""
        network = self.network
        guesses = network.towers[direction].guess(states)
        scores = (guesses * network.vectors[tokens]).sum(-1) + network.biases[tokens, direction]
        others = torch.addmm(self._summed_biases[direction], guesses, self._summed_vectors.T)
        total = others.logsumexp(-1)
        return scores - torch.where(tokens < _SUMMED, total, total.logaddexp(scores))

    def _fitting(self, start: str, end: str) -> np.ndarray:
        """The listed words that start and end so."""
        inner, is_word = slice(len(start), -len(end) or None), self.word.fullmatch
        return np.flatnonzero(
            [
                token.startswith(start)
                and token.endswith(end)
                and is_word(token[inner]) is not None
                for token in self.vocabulary.tokens
            ]
        )


class Blank:
    """A blank among tokens. In `l'____` or `____'s`, it is only a part of its own."""

    trust: ClassVar[float] = 0.85
    head: np.ndarray  # each token's log-probability, from both sides

    def __init__(self, words: Words, site: Site) -> None:
        self.words = words
        joined = [next(words.joined.finditer(side.after))[0] for side in site.sides]
        self.end, self.start = joined[0], joined[1][::-1]
        before = words.vocabulary.ids(site.before.removesuffix(self.start))
        after = words.vocabulary.ids(site.after.removeprefix(self.end))
        self.contexts = before or [0], after[::-1] or [0]  # in each direction's order

    def best(self, count: int) -> list[str]:
        fitting, tokens = self.words.fitting(self.start, self.end), self.words.vocabulary.tokens
        best = fitting[largest(self.head[fitting], count)].tolist()
        return [tokens[number].removeprefix(self.start).removesuffix(self.end) for number in best]

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        """A reading of several words, which a user may offer, is no likelier than its rarest."""
        spelled = map(self.spell, texts)
        return np.array([min(map(self.head.item, ids)) + cost for ids, cost in spelled])

    def spell(self, text: str) -> tuple[list[int], float]:
        """A reading's tokens, and the log-probability of its spelling given them."""
        vocabulary, whole = self.words.vocabulary, self.start + text + self.end
        if number := vocabulary.classes.get(whole):
            return [number], 0.0
        tokens = vocabulary.pattern.findall(whole) or [whole]
        unlisted = sum(token not in vocabulary.classes for token in tokens)
        return list(map(vocabulary.number, tokens)), unlisted * _UNLISTED


class WordScorer:
    """Reads each blank's context once, from both sides, and scores readings from those states."""

    def __init__(self, words: Words, sites: Sequence[Site]) -> None:
        self.words, self.blanks = words, [Blank(words, site) for site in sites]
        self.states, self.summaries = [], []
        for direction in (0, 1):
            tokens, lengths = _batch([blank.contexts[direction] for blank in self.blanks])
            states, last = words.read(direction, tokens, lengths)
            self.states.append(last)
            self.summaries.append(states[lengths - 1, torch.arange(len(lengths))])
        network = words.network
        guesses = network.between(*self.summaries)
        heads = torch.addmm(network.biases[:, BOTH], guesses, network.vectors.T).log_softmax(-1)
        for blank, head in zip(self.blanks, heads.numpy(), strict=True):
            blank.head = head

    def features(self, texts: Sequence[list[str]]) -> list[np.ndarray]:
        """For each blank, a row of WORD_FEATURES for each of its readings."""
        sizes = [len(readings) for readings in texts]
        owners = np.repeat(np.arange(len(texts)), sizes)
        pairs = list(zip(self.blanks, texts, strict=True))
        spelled = [blank.spell(text) for blank, readings in pairs for text in readings]
        features = np.zeros((len(spelled), len(WORD_FEATURES)))
        features[:, 0] = np.concatenate([blank.log_probs(readings) for blank, readings in pairs])
        features[:, 1] = [cost for _, cost in spelled]
        for start in range(0, len(spelled), _ROWS_A_CALL):
            part = slice(start, start + _ROWS_A_CALL)
            readings = [ids for ids, _ in spelled[part]]
            for direction in (0, 1):
                features[part, 1:] += self._continue(direction, owners[part], readings) / 2
        return np.split(features, np.cumsum(sizes)[:-1])

    def _continue(
        self, direction: int, owners: np.ndarray, readings: list[list[int]]
    ) -> np.ndarray:
        """One direction's log-probability of each reading, and of the tokens beyond it."""
        rows = [
            ids[:: -1 if direction else 1]
            + self.blanks[owner].contexts[1 - direction][: -REACH - 1 : -1]
            for owner, ids in zip(owners.tolist(), readings, strict=True)
        ]
        tokens, lengths = _batch(rows)
        hidden, cell = (state[:, owners] for state in self.states[direction])
        later, _ = self.words.read(direction, tokens[:-1], lengths - 1, (hidden, cell))
        states = torch.cat([self.summaries[direction][None, owners], later]).flatten(0, 1)
        log_probs = self.words.log_probs(direction, states, tokens.flatten()).view_as(tokens)
        known = log_probs.numpy() * (tokens != 0).numpy()  # neither padding nor missing text
        inside = np.arange(len(tokens))[:, None] < [len(ids) for ids in readings]
        return np.stack([(known * inside).sum(0), (known * ~inside).sum(0)], 1)


def _batch(rows: list[list[int]]) -> tuple[Tensor, Tensor]:
    lengths = list(map(len, rows))
    longest = max(lengths)
    tokens = np.array([row + [0] * (longest - len(row)) for row in rows])
    return torch.from_numpy(tokens.T.copy()), torch.tensor(lengths)
