"""The character network and the word network, as tasks for the training loop."""

from collections.abc import Callable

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

_VALIDATED = 24_000  # characters; the word network gets four times as many


class CharacterTask:
    name, unit = "character", "bits a character"

    def __init__(
        self,
        corpus: Corpus,
        script: Script,
        plan: sizing.Plan,
        seed: int,
        machine: Machine,
        publish: Callable[[Weights], None],
    ) -> None:
        self.plan, self.publish = plan, publish
        torch.manual_seed(seed)
        self.module = Network(plan.sizes, plan.dropout)
        rows = max(1, plan.rows // machine.processes)
        self.windows = Windows(corpus.training, script, rows, sizing.WINDOW, seed)
        held_out = Windows(corpus.held_out, script, 1, 2 * sizing.WINDOW, seed)
        symbols = held_out.symbols(held_out.spread(_VALIDATED), held_out.window + 2)
        self.validation = torch.from_numpy(symbols).to(machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor, ...]:
        return character_batch(self.windows, index)

    def held_out_loss(self) -> float:
        return self.module(self.validation, self.validation, None).item()


class WordTask:
    name, unit = "word", "bits a word"

    def __init__(
        self,
        corpus: Corpus,
        script: Script,
        plan: word_sizing.WordPlan,
        seed: int,
        machine: Machine,
        publish: Callable[[Weights], None],
    ) -> None:
        self.plan, self._publish = plan, publish
        self.vocabulary = Vocabulary(script, plan.tokens)
        torch.manual_seed(seed)
        self.module = Objective(plan.sizes, self.vocabulary, plan.dropout)
        rows = max(1, plan.rows // machine.processes)
        self.windows = Windows(corpus.training, script, rows, plan.stride, seed)
        held_out = Windows(corpus.held_out, script, 1, plan.stride, seed)
        tokens = token_batch(
            held_out, held_out.spread(4 * _VALIDATED), self.vocabulary, word_sizing.WINDOW + 2
        )
        self.validation = tokens.to(machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor]:
        starts = self.windows.starts(index)
        return (token_batch(self.windows, starts, self.vocabulary, word_sizing.WINDOW + 2),)

    def held_out_loss(self) -> float:
        return self.module(self.validation).item()

    def publish(self, weights: Weights) -> None:
        self._publish(self.module.finished(weights))
