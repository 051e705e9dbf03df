"""What the character network and the word network share: two towers that meet only in heads.

In a stacked bidirectional network the second layer sees the very symbol that it should predict.
Here each direction is a tower of its own, and a prediction for position t uses the forward state
at t - 1 and the backward state at t + 1.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from birnn.layers import LSTM

State = tuple[Tensor, Tensor]

_ROUNDED_TO = 128  # PyTorch keeps a compiled kernel for each shape of a bfloat16 product


class Tower(nn.Module):
    """An ordinary language model's recurrence. The backward one is given its text reversed."""

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.rnn = LSTM(inputs, hidden, layers)
        self.norm = nn.LayerNorm(hidden)

    def forward(self, inputs: Tensor, dropout: float = 0.0) -> Tensor:
        """The output after each step of the (time, batch, features) inputs."""
        return steady_dropout(self.norm(self.rnn(inputs)[0]), dropout)


def surroundings(
    towers: tuple[Tower, Tower], inputs: tuple[Tensor, Tensor], dropout: float
) -> tuple[Tensor, Tensor]:
    """For all but the first and last step: the outputs just before it and just after it."""
    before = towers[0](inputs[0][:-2], dropout)
    return before, towers[1](inputs[1][2:].flip(0), dropout).flip(0)


def steady_dropout(states: Tensor, share: float) -> Tensor:
    """Drops the same units at every step."""
    return states * functional.dropout(torch.ones_like(states[:1]), share) if share else states


def draw_classes(chances: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """For a sampled softmax: the classes in it, and what to add to each one's logit.

    The targets are always in. Any other class stands for all that it was drawn from.
    """
    stands_for = (torch.rand_like(chances) < chances) / chances
    stands_for[targets] = 1
    spare = -int(stands_for.count_nonzero()) % _ROUNDED_TO
    stands_for[(stands_for == 0).nonzero()[:spare]] = 1e-30
    drawn = stands_for.nonzero()[:, 0]
    return drawn, stands_for[drawn].log()
