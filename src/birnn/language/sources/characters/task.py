"""Training the character network."""

import numpy as np
import torch

from birnn.language.sources.characters.network import Network
from birnn.language.sources.characters.sizing import WINDOW, CharacterPlan
from birnn.language.sources.characters.source import Characters
from birnn.language.sources.task import NetworkTask, Setting
from birnn.storage.weights import build, pack_weights
from birnn.text.alphabet import UNKNOWN
from birnn.training.loop import Weights

_HIDDEN_SHARE = 0.003  # of input symbols, so that the network learns to read past an unknown one
_VALIDATED = 24_000  # characters


class CharacterTask(NetworkTask):
    name, unit = "character", "bits a character"

    def __init__(self, setting: Setting, plan: CharacterPlan, start: Characters | None) -> None:
        super().__init__(setting, plan.pace, WINDOW, 2 * WINDOW)
        self.description = plan.description
        self.module = Network(plan.description.sizes, plan.pace.dropout)
        if start:
            self.module.load_state_dict(start.network.state_dict())
        self._classes = {word: n for n, word in enumerate(plan.description.head_words, 1)}
        symbols = self.held_out.symbols(self.held_out.spread(_VALIDATED), self.held_out.window + 2)
        self._validation = torch.from_numpy(symbols).to(setting.machine.device)

    def batch(self, index: int) -> tuple[torch.Tensor, ...]:
        """Inputs, targets and words, as `Network.forward` takes them."""
        script, windows = self.setting.script, self.windows
        targets = windows.symbols(windows.starts(index), windows.window + 2)
        draws = np.random.default_rng([windows.seed, 0, index]).random(targets.shape)
        texts = script.alphabet.decode(targets.T.copy()) if self._classes else []
        found = [
            (column, word.start() - 1, word.end() - 2, self._classes.get(word[0], 0))
            for column, text in enumerate(texts)
            for word in script.word_pattern.finditer(text)
        ]
        inputs = np.where(draws < _HIDDEN_SHARE, UNKNOWN, targets)
        words = np.array(found, np.int64).reshape(-1, 4)
        return tuple(map(torch.from_numpy, (inputs, targets, words)))

    def held_out_loss(self) -> float:
        return self.module(self._validation, self._validation, None).item()

    def source(self, weights: Weights) -> Characters:
        network = build(Network, self.description.sizes, pack_weights(weights))
        return Characters(self.description, network)
