"""A trained word network, laid out for inference."""

import math
import re
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from birnn.fill.network import State
from birnn.fill.script import APOSTROPHE, Script
from birnn.fill.words.network import BOTH, WordNetwork, normalized
from birnn.fill.words.vocabulary import Vocabulary
from birnn.layers import accelerate
from birnn.storage import DamageError

_SUMMED, _STRIDE = 512, 32  # a total takes in the commonest tokens, and a sample of the others


class Words:
    def __init__(self, script: Script, tokens: list[str], network: WordNetwork) -> None:
        if len(tokens) != network.sizes.tokens:
            raise DamageError("the word network does not match its tokens")
        self.vocabulary = Vocabulary(script, tokens)
        self.network = accelerate(network, precision="int8")
        self.word = re.compile(script.word)
        self.joined = re.compile(f"(?:{APOSTROPHE}{script.word})?")
        self.fitting = lru_cache(maxsize=256)(self._fitting)
        self._columns = network.vectors.T.contiguous()  # three times as fast for one blank
        self._biases = network.biases[:, BOTH].contiguous()
        numbers = torch.arange(len(tokens))
        drawn = numbers[(numbers < _SUMMED) | (numbers % _STRIDE == 0)]
        self.width = max(len(drawn), network.sizes.hidden)
        self._drawn_vectors = network.vectors[drawn].T.contiguous()
        self._drawn_biases = network.biases[drawn].T + (drawn >= _SUMMED) * math.log(_STRIDE)

    def read(
        self, direction: int, tokens: Tensor, lengths: Tensor, state: State | None = None
    ) -> tuple[Tensor, State]:
        inputs = normalized(self.network.vectors[tokens])
        return self.network.towers[direction](inputs, state, lengths)

    def name(self, before: Tensor, after: Tensor) -> Tensor:
        """Each token's log-probability between two states."""
        guesses = self.network.between(before, after)
        return torch.addmm(self._biases, guesses, self._columns).log_softmax(-1)

    def log_probs(self, direction: int, states: Tensor, tokens: Tensor) -> Tensor:
        """Of each token after its state, against an estimate of the whole vocabulary's total."""
        network = self.network
        guesses = network.towers[direction].guess(states)
        scores = (guesses * network.vectors[tokens]).sum(-1) + network.biases[tokens, direction]
        others = torch.addmm(self._drawn_biases[direction], guesses, self._drawn_vectors)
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
