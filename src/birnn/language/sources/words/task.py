"""Training the word network."""

import numpy as np
import torch

from birnn.language.sources.task import NetworkTask, Setting
from birnn.language.sources.windows import Windows
from birnn.language.sources.words.network import WordNetwork
from birnn.language.sources.words.objective import Objective
from birnn.language.sources.words.sizing import WINDOW, WordPlan
from birnn.language.sources.words.source import Words
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.storage.weights import build, pack_weights
from birnn.training.loop import Weights

_VALIDATED = 96_000  # characters


class WordTask(NetworkTask):
    name, unit = "word", "bits a word"
    module: Objective

    def __init__(self, setting: Setting, plan: WordPlan) -> None:
        super().__init__(setting, plan.pace, plan.stride, plan.stride)
        self.description = plan.description
        self.vocabulary = Vocabulary(setting.script, plan.description.tokens)
        self.module = Objective(plan.description.sizes, self.vocabulary, plan.pace.dropout)
        tokens = self._tokens(self.held_out, self.held_out.spread(_VALIDATED))
        self._validation = tokens.to(setting.machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor]:
        return (self._tokens(self.windows, self.windows.starts(index)),)

    def held_out_loss(self) -> float:
        return self.module(self._validation).item()

    def source(self, weights: Weights) -> Words:
        packed = pack_weights(self.module.finished(weights))
        network = build(WordNetwork, self.description.sizes, packed)
        return Words(self.setting.script, self.description, network)

    def _tokens(self, windows: Windows, starts: np.ndarray) -> torch.Tensor:
        """A column of whole tokens from each start. Where words are very long, it ends in zeros."""
        symbols = windows.symbols(starts, 2 * windows.window)
        tokens = np.zeros((WINDOW + 2, len(starts)), np.int64)
        for column, text in enumerate(self.setting.script.alphabet.decode(symbols.T.copy())):
            whole = self.vocabulary.pattern.findall(text)[1:-1][: len(tokens)]
            tokens[: len(whole), column] = list(map(self.vocabulary.number, whole))
        return torch.from_numpy(tokens)
