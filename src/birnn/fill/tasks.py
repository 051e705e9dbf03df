"""The character network and the word network, as tasks for the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch

from birnn.fill import sizing
from birnn.fill.batches import Windows, character_batch, token_batch
from birnn.fill.corpus import Corpus
from birnn.fill.network import Network
from birnn.fill.script import Script
from birnn.fill.words import sizing as word_sizing
from birnn.fill.words.objective import Objective
from birnn.fill.words.vocabulary import Vocabulary
from birnn.training.loop import Weights
from birnn.training.machines import Machine

Plan = TypeVar("Plan", sizing.Plan, word_sizing.WordPlan)

_VALIDATED = 24_000  # characters; the word network gets four times as many


@dataclass
class _Stage(ABC, Generic[Plan]):
    corpus: Corpus
    script: Script
    plan: Plan
    seed: int
    machine: Machine
    save: Callable[[Weights], None]

    def __post_init__(self) -> None:
        torch.manual_seed(self.seed)
        self._prepare()

    @abstractmethod
    def _prepare(self) -> None:
        """Make the module, its windows and its validation batch."""

    def _windows(self, length: int, held_out_length: int) -> tuple[Windows, Windows]:
        """Of this process's share of each batch, and of the held-out text."""
        rows = max(1, self.plan.rows // self.machine.processes)
        return (
            Windows(self.corpus.training, self.script, rows, length, self.seed),
            Windows(self.corpus.held_out, self.script, 1, held_out_length, self.seed),
        )


class CharacterTask(_Stage[sizing.Plan]):
    name, unit = "character", "bits a character"

    def _prepare(self) -> None:
        self.module = Network(self.plan.sizes, self.plan.dropout)
        self.windows, held_out = self._windows(sizing.WINDOW, 2 * sizing.WINDOW)
        symbols = held_out.symbols(held_out.spread(_VALIDATED), held_out.window + 2)
        self.validation = torch.from_numpy(symbols).to(self.machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor, ...]:
        return character_batch(self.windows, index)

    def held_out_loss(self) -> float:
        return self.module(self.validation, self.validation, None).item()

    def publish(self, weights: Weights) -> None:
        self.save(weights)


class WordTask(_Stage[word_sizing.WordPlan]):
    name, unit = "word", "bits a word"

    def _prepare(self) -> None:
        self.vocabulary = Vocabulary(self.script, self.plan.tokens)
        self.module = Objective(self.plan.sizes, self.vocabulary, self.plan.dropout)
        self.windows, held_out = self._windows(self.plan.stride, self.plan.stride)
        tokens = self._tokens(held_out, held_out.spread(4 * _VALIDATED))
        self.validation = tokens.to(self.machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor]:
        return (self._tokens(self.windows, self.windows.starts(index)),)

    def held_out_loss(self) -> float:
        return self.module(self.validation).item()

    def publish(self, weights: Weights) -> None:
        self.save(self.module.finished(weights))

    def _tokens(self, windows: Windows, starts: np.ndarray) -> torch.Tensor:
        return token_batch(windows, starts, self.vocabulary, word_sizing.WINDOW + 2)
