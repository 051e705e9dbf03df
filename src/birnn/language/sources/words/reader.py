"""The trained word network, laid out for inference."""

import math

import torch
from torch import Tensor

from birnn.language.sources.reader import Reader
from birnn.language.sources.words.network import BOTH, WordNetwork, normalized
from birnn.layers import accelerate

_SUMMED, _STRIDE = 128, 128  # a total takes in the commonest tokens, and a sample of the others


class WordReader(Reader):
    margins = (8, 6)

    def __init__(self, network: WordNetwork) -> None:
        self.network = accelerate(network, precision="int8")
        self.towers = network.towers
        self._columns = network.vectors.T.contiguous()  # three times as fast for one blank
        self._biases = network.biases[:, BOTH].contiguous()
        numbers = torch.arange(network.sizes.tokens)
        drawn = numbers[(numbers < _SUMMED) | (numbers % _STRIDE == 0)]
        self._drawn_vectors = network.vectors[drawn].T.contiguous()
        self._drawn_biases = network.biases[drawn].T + (drawn >= _SUMMED) * math.log(_STRIDE)

    def embed(self, direction: int, symbols: Tensor) -> Tensor:
        return normalized(self.network.vectors[symbols])

    def predict(self, direction: int, outputs: Tensor, rows: Tensor, symbols: Tensor) -> Tensor:
        """Against an estimate of the whole vocabulary's total. Missing text is free."""
        network = self.network
        guesses = network.towers[direction].guess(outputs)
        others = torch.addmm(self._drawn_biases[direction], guesses, self._drawn_vectors)
        total = others.logsumexp(-1)[rows]
        scores = (guesses[rows] * network.vectors[symbols]).sum(-1)
        scores += network.biases[symbols, direction]
        total = torch.where(symbols < _SUMMED, total, total.logaddexp(scores))
        return (scores - total) * (symbols != 0)

    def name(self, before: Tensor, after: Tensor) -> Tensor:
        """Each token's log-probability between two outputs."""
        guesses = self.network.between(before, after)
        return torch.addmm(self._biases, guesses, self._columns).log_softmax(-1)
