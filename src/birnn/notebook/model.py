"""The notebook's network: one-hot characters, a recurrent layer and a dense output layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from birnn.notebook.settings import CELLS, WEIGHT_DEVIATION, Settings

State = Tensor | tuple[Tensor, ...] | None


class CharacterModel(nn.Module):
    """Maps (steps, batch) character ids to scores for the character after each.

    `layer` replaces the recurrent layer's class, to compare it with `torch.nn`'s.
    """

    def __init__(
        self,
        symbols: int,
        settings: Settings,
        *,
        bidirectional: bool,
        layer: Callable[..., nn.Module] | None = None,
    ) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):  # building a layer draws random numbers
            self.rnn = (layer or CELLS[settings.cell])(
                symbols, settings.hidden, num_layers=settings.layers, bidirectional=bidirectional
            )
            self.dense = nn.Linear(settings.hidden * (2 if bidirectional else 1), symbols)
        generator = torch.Generator().manual_seed(settings.seed)
        for name, parameter in self.named_parameters():
            if "bias" in name:
                nn.init.zeros_(parameter)
            else:
                nn.init.normal_(parameter, std=WEIGHT_DEVIATION, generator=generator)
        self.to(settings.device)

    def forward(self, ids: Tensor, state: State = None) -> tuple[Tensor, State]:
        one_hot = nn.functional.one_hot(ids, self.dense.out_features).to(self.dense.weight.dtype)
        hidden, state = self.rnn(one_hot, state)
        return self.dense(hidden), state
