"""A network's stage of a training run."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from birnn.language.script import Script
from birnn.language.sources.base import StoredSource
from birnn.language.sources.windows import Windows
from birnn.training.loop import Rates, Weights
from birnn.training.machines import Machine


@dataclass(frozen=True)
class Pace:
    share: float  # of the run's time or steps
    rows: int
    dropout: float
    rates: Rates
    max_steps: int  # by which a small corpus has nothing left to teach


@dataclass(frozen=True)
class Setting:
    """What every stage of a run is given."""

    script: Script
    training: np.ndarray
    held_out: np.ndarray
    seed: int
    machine: Machine
    publish: Callable[[StoredSource], None]  # leaves a usable model with this source in the folder


class NetworkTask(ABC):
    """A task for the training loop, which ends in a source."""

    name: str
    unit: str  # of its losses
    module: nn.Module

    def __init__(self, setting: Setting, pace: Pace, window: int, held_out_window: int) -> None:
        torch.manual_seed(setting.seed)
        self.setting, self.pace = setting, pace
        rows = max(1, pace.rows // setting.machine.processes)
        self.windows = Windows(setting.training, rows, window, setting.seed)
        self.held_out = Windows(setting.held_out, 1, held_out_window, setting.seed)

    @abstractmethod
    def batch(self, index: int) -> tuple[torch.Tensor, ...]: ...

    @abstractmethod
    def held_out_loss(self) -> float: ...

    @abstractmethod
    def source(self, weights: Weights) -> StoredSource:
        """With these weights of the module, rounded as they will be on disk."""

    def publish(self, weights: Weights) -> None:
        self.setting.publish(self.source(weights))
