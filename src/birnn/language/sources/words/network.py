"""Two towers over tokens, and a head that names a token from both sides."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from birnn.language.sources.recurrent import Tower, steady_dropout, surroundings
from birnn.training.muon import InnerLinear

BOTH = 2  # of the three predictions of a token; the first two are the directions' own
_BLOCKS = 3


@dataclass(frozen=True)
class WordSizes:
    tokens: int
    embedding: int
    hidden: int


class WordTower(Tower):
    def __init__(self, sizes: WordSizes) -> None:
        super().__init__(sizes.embedding, sizes.hidden, layers=1)
        self.guess = InnerLinear(sizes.hidden, sizes.embedding)


class Block(nn.Module):
    """A gated residual layer. Its products let what one side expects depend on the other."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates, self.output = InnerLinear(width, 2 * width), InnerLinear(width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        gate, value = self.gates(normalized(inputs)).chunk(2, -1)
        return inputs + self.output(functional.silu(gate) * value)


class WordNetwork(nn.Module):
    """Each prediction is a vector, which scores a token by its product with the token's own."""

    def __init__(self, sizes: WordSizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.vectors = nn.Parameter(torch.zeros(sizes.tokens, sizes.embedding))
        self.biases = nn.Parameter(torch.zeros(sizes.tokens, 3))  # a column for each prediction
        self.forward_tower, self.backward_tower = WordTower(sizes), WordTower(sizes)
        self.meeting = nn.Sequential(
            InnerLinear(2 * sizes.hidden, sizes.hidden),
            *(Block(sizes.hidden) for _ in range(_BLOCKS)),
            nn.LayerNorm(sizes.hidden, elementwise_affine=False),
            InnerLinear(sizes.hidden, sizes.embedding),
        )

    @property
    def towers(self) -> tuple[WordTower, WordTower]:
        return self.forward_tower, self.backward_tower

    def between(self, before: Tensor, after: Tensor) -> Tensor:
        return self.meeting(torch.cat([before, after], -1))

    def forward(self, vectors: Tensor, dropout: float = 0.0) -> tuple[Tensor, Tensor, Tensor]:
        """The three predictions of all but the first and last of the (time, batch) tokens."""
        inputs = steady_dropout(normalized(vectors), dropout)
        return self.guesses(*surroundings(self.towers, (inputs, inputs), dropout))

    def guesses(self, before: Tensor, after: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        both = self.between(before, after)
        return self.forward_tower.guess(before), self.backward_tower.guess(after), both


def normalized(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, vectors.shape[-1:])
