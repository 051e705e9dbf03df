"""The notebook's settings."""

import math
from dataclasses import dataclass, field

import torch

from birnn.errors import InputError
from birnn.layers import GRU, LSTM, RNN
from birnn.training.machines import usable_device

TRAIN_CHARACTERS = 10_000
BATCH_SIZE = 32
STEPS = 35
LEARNING_RATE = 100
CLIPPING_NORM = 0.01
WEIGHT_DEVIATION = 0.01
PREFIXES = ("traveller", "time traveller")
SAMPLE_LENGTH = 50

CELLS = {"lstm": LSTM, "gru": GRU, "rnn": RNN}
_RANGES = {"hidden": (1, 1024), "layers": (1, 8), "epochs": (1, 100_000), "seed": (0, 2**32 - 1)}


def _gpu_or_cpu() -> str:
    return str(torch.accelerator.current_accelerator(check_available=True) or "cpu")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What may be varied. The defaults are the notebook's."""

    cell: str = "lstm"
    hidden: int = 256
    layers: int = 2
    epochs: int = 1000
    seed: int = 0
    device: str = field(default_factory=_gpu_or_cpu)

    def __post_init__(self) -> None:
        if self.cell not in CELLS:
            raise InputError(f"cell must be one of {', '.join(CELLS)}, not {self.cell!r}")
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"{name} must be from {low} to {high:,}, not {value}")
        usable_device(self.device)

    def reports_after(self, epoch: int) -> bool:
        """Every 200 epochs as in the notebook, five times in a shorter run, and at the end."""
        return epoch % min(200, math.ceil(self.epochs / 5)) == 0 or epoch == self.epochs

    def evaluates_after(self, epoch: int) -> bool:
        """Also early on: the one-direction model is at its best before it learns by heart."""
        return self.reports_after(epoch) or epoch in (25, 50, 75, 100, 150)
