"""The layers and batches that are timed."""

import math
import random
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Shape(NamedTuple):
    name: str
    cell: str
    input_size: int
    hidden_size: int
    layers: int
    batch: int
    steps: int
    ragged: bool = False
    bidirectional: bool = True
    streams: bool = False  # one step, from given states

    def __str__(self) -> str:
        if self.streams:
            return f"{self.cell} {self.hidden_size}, batch {self.batch}"
        depth = f" ×{self.layers}" if self.layers > 1 else ""
        notes = ", ragged" * self.ragged + ", one-way" * (not self.bidirectional)
        sizes = f"{self.input_size}→{self.hidden_size}{depth}"
        return f"{self.cell} {sizes}, {self.batch} × {self.steps}{notes}"

    def module(self) -> nn.RNNBase:
        torch.manual_seed(0)
        kind = getattr(nn, self.cell)
        return kind(
            self.input_size, self.hidden_size, self.layers, bidirectional=self.bidirectional
        )

    def cell_module(self) -> nn.RNNCellBase:
        """With the same weights, for it draws them in the same order."""
        torch.manual_seed(0)
        return getattr(nn, f"{self.cell}Cell")(self.input_size, self.hidden_size)

    @property
    def rows(self) -> int:
        return self.batch * self.steps

    def states(self) -> list[Tensor]:
        shape = 1 + (self.cell == "LSTM"), 1, self.batch, self.hidden_size
        return list(torch.randn(shape, generator=torch.Generator().manual_seed(2)).tanh())

    def inputs(self) -> Tensor:
        generator = torch.Generator().manual_seed(1)
        return torch.randn(self.steps, self.batch, self.input_size, generator=generator)

    def lengths(self) -> Tensor | None:
        """They fall evenly from all of the steps to a fifth of them."""
        if not self.ragged:
            return None
        return torch.linspace(self.steps, max(1, self.steps / 5), self.batch).round().long()

    def flops(self) -> int:
        """Of the matrix products in inference. Training takes three times as many."""
        lengths, directions = self.lengths(), 1 + self.bidirectional
        rows = self.rows if lengths is None else int(lengths.sum())
        inputs = self.input_size + (self.layers - 1) * directions * self.hidden_size
        gates = {"RNN": 1, "GRU": 3, "LSTM": 4}[self.cell] * self.hidden_size
        return 2 * rows * directions * gates * (inputs + self.layers * self.hidden_size)


# Each is modelled on the recurrent layers of a well-known model.
ELEVEN = [
    Shape("notebook", "LSTM", 43, 256, 2, 32, 35),
    Shape("speech", "LSTM", 640, 256, 1, 1, 200),  # Kokoro
    Shape("ocr", "LSTM", 256, 256, 1, 1, 100),  # EasyOCR
    Shape("diarization", "LSTM", 60, 128, 4, 8, 589),  # pyannote
    Shape("separation", "LSTM", 128, 128, 1, 128, 100),  # DPRNN
    Shape("layout", "LSTM", 64, 32, 1, 200, 200),  # kraken
    Shape("entities", "LSTM", 256, 256, 1, 32, 60, ragged=True),  # Flair
    Shape("tokenizer", "LSTM", 32, 64, 1, 32, 200, ragged=True),  # Stanza
    Shape("pitch", "GRU", 384, 256, 1, 1, 512),  # RMVPE
    Shape("polishing", "GRU", 10, 128, 2, 8, 1000),  # Medaka
    Shape("plain", "RNN", 43, 256, 2, 32, 35),
]
STEPS = [
    Shape("", cell, size, size, 1, batch, 1, bidirectional=False, streams=True)
    for cell, size, batch in product(("LSTM", "GRU", "RNN"), (32, 64, 128, 256, 512), (1, 4, 16))
]
SMALL = [
    Shape("", cell, 64, size, 1, *batch)
    for cell, size in product(("LSTM", "GRU"), (32, 64, 128))
    for batch in ((1, 10, False, False), (1, 30), (4, 20, False, False), (8, 10), (8, 30, True))
]
SUITES = {"eleven": ELEVEN, "steps": STEPS, "small": SMALL}


def random_shapes(count: int, seed: int, most_flops: float = 3e9) -> list[Shape]:
    """Log-uniform sizes: hidden 8 to 1,024, batch 1 to 256, 1 to 10,000 steps."""
    rng = random.Random(seed)

    def size(low: int, high: int) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    shapes: list[Shape] = []
    while len(shapes) < count:
        sizes = size(8, 1024), size(8, 1024), rng.choice([1, 1, 2]), size(1, 256), size(1, 10_000)
        cell = rng.choice(["LSTM", "LSTM", "GRU", "RNN"])
        shape = Shape("", cell, *sizes, rng.random() < 0.2, rng.random() < 0.6)
        if shape.flops() <= most_flops:
            shapes.append(shape)
    return shapes
