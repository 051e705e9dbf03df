"""The word network with what only its training needs."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from birnn.language.sources.recurrent import draw_classes
from birnn.language.sources.words.network import WordNetwork, WordSizes
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.storage import section
from birnn.training.loop import Weights

_ONE_SIDED_WEIGHT = 0.5
_FIRST_SPREAD = 0.02
_DRAWS = 600  # of rare tokens, to stand for the whole vocabulary in a batch's softmax
_ROWS_AT_ONCE = 1024


class Objective(nn.Module):
    """A token's vector is learned as a sum with its parts', so rare words learn from their kin."""

    parts: Tensor
    chances: Tensor

    def __init__(self, sizes: WordSizes, vocabulary: Vocabulary, dropout: float) -> None:
        super().__init__()
        self.network, self.dropout = WordNetwork(sizes), dropout
        self.register_buffer("parts", torch.from_numpy(vocabulary.parts()), persistent=False)
        self.shared = nn.Parameter(torch.empty(int(self.parts.max()) + 1, sizes.embedding))
        for vectors in (self.network.vectors, self.shared):
            nn.init.normal_(vectors, std=_FIRST_SPREAD)
        zipf = 1 / torch.arange(1, sizes.tokens + 1)
        self.network.biases.data += zipf.log()[:, None]
        chances = _DRAWS * zipf**0.75 / (zipf**0.75).sum()
        self.register_buffer("chances", chances.clamp(max=1), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        """The loss on (time, batch) tokens. Its value is the two-sided head's bits a token."""
        table = self.network.vectors
        chances = self.chances if self.training else torch.ones_like(self.chances)
        drawn, extra = draw_classes(chances, tokens)
        vectors = _composed(functional.embedding(drawn, table), self.parts[drawn], self.shared)
        biases = self.network.biases[drawn] + extra[:, None]
        places = torch.searchsorted(drawn, tokens)
        guesses = self.network(functional.embedding(places, vectors), self.dropout * self.training)
        left, right, both = (
            _bits(guess.flatten(0, 1), vectors, bias, places[1:-1].flatten())
            for guess, bias in zip(guesses, biases.T, strict=True)
        )
        one_sided = _ONE_SIDED_WEIGHT * (left + right)
        return both + one_sided - one_sided.detach()

    def finished(self, weights: Weights) -> Weights:
        """The network's own weights, out of this module's."""
        own = section(weights, "network")
        parts = self.parts.to(own["vectors"].device)
        return own | {"vectors": _composed(own["vectors"], parts, weights["shared"])}


def _composed(own: Tensor, parts: Tensor, shared: Tensor) -> Tensor:
    return own + functional.embedding(parts, shared).sum(1)


def _bits(guesses: Tensor, vectors: Tensor, biases: Tensor, targets: Tensor) -> Tensor:
    """The mean surprise, a few rows at a time so that their scores stay in a CPU's cache."""
    vectors, biases = vectors.to(guesses.dtype), biases.contiguous()
    total = guesses.new_zeros((), dtype=torch.float32)
    count = _ROWS_AT_ONCE if guesses.is_cpu else len(targets)
    for rows, right in zip(guesses.split(count), targets.split(count), strict=True):
        log_probs = functional.linear(rows, vectors, biases).log_softmax(-1)
        total = total - log_probs.gather(1, right[:, None]).float().sum()
    return total / (len(targets) * math.log(2))
