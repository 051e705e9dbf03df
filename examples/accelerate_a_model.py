"""Add one line to a PyTorch model, and compare its output and its speed, and see what ran."""

import copy
import timeit

import torch
from torch import nn

import birnn


class Recognizer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.GRU(80, 128, num_layers=2, bidirectional=True, batch_first=True)
        self.letters = nn.Linear(256, 30)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.letters(self.encoder(frames)[0])


stock = Recognizer().eval()
models = {
    "torch.nn": stock,
    "birnn": birnn.accelerate(copy.deepcopy(stock)),
    "birnn int8": birnn.accelerate(copy.deepcopy(stock), precision="int8"),
}
frames = torch.randn(4, 300, 80)
with torch.inference_mode():
    for name, model in models.items():
        difference = (model(frames) - stock(frames)).abs().max()
        seconds = min(timeit.repeat(lambda model=model: model(frames), number=1, repeat=10))
        print(f"{name:11} {seconds * 1e3:5.1f} ms, largest difference {difference:.0e}")
print(birnn.explain(models["birnn int8"], frames))
