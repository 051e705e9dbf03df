"""Fitting the character network to its corpus, its time and its size on disk."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import torch

from birnn.language.script import Script
from birnn.language.sources.characters.network import MAX_CLASSES, Network, Sizes
from birnn.language.sources.characters.source import Description
from birnn.language.sources.sizing import FEWEST_STEPS, Allowance
from birnn.language.sources.task import Pace
from birnn.text.alphabet import RESERVED
from birnn.training.loop import Rates

WINDOW = 80
_CHARACTERS_A_PARAMETER = 6  # read in training, where time is the limit
_PARAMETERS_A_CHARACTER = 2.5  # of the corpus, where that is the limit
_RECURRENT_SHARE_OF_DISK = 0.36
_WORDS_SHARE_OF_DISK = 0.26
_MAX_HIDDEN = 1024
_MAX_WORDS = 20_000
_MAX_EPOCHS = 16
_ROWS_FOR_STEPS = 32
_TIMES_SEEN = 3  # before a character or word gets a class of its own
_GOING_ON = 0.15  # of the rates, for a network that is already trained
_EPOCHS_GOING_ON = 6


@dataclass(frozen=True)
class CharacterPlan:
    description: Description
    pace: Pace

    def bytes(self) -> int:
        """Of the network in a model folder."""
        sizes, words = self.description.sizes, self.description.head_words
        # A matrix has a byte for each weight, and every row has a float32 scale or value.
        weights = sum(4 * shape[0] + (len(shape) == 2) * shape.numel() for shape in _shapes(sizes))
        return weights + sum(len(word.encode()) + 10 for word in words) + 10 * sizes.symbols


def plan_characters(
    script: Script,
    frequencies: np.ndarray,
    sample: str,
    length: int,
    allowance: Allowance,
    share: float,
) -> CharacterPlan:
    """With all of the run as its share, the network fills word blanks too, from a word head."""
    disk, alone = allowance.disk, share == 1
    parameters = min(
        allowance.parameters(_ROWS_FOR_STEPS * WINDOW, _CHARACTERS_A_PARAMETER),
        length * _PARAMETERS_A_CHARACTER,
        disk * _RECURRENT_SHARE_OF_DISK,
    )
    symbols, reserved = len(frequencies), len(RESERVED)
    common = int(np.sum(frequencies[reserved:] >= _TIMES_SEEN))
    classes = min(reserved + common + 1, symbols, MAX_CLASSES)
    hidden = _hidden_size(parameters, classes)
    embedding = min(hidden, 32 if classes <= 256 else 96)
    word_embedding = max(32, hidden // 32 * 16)
    room = min(0.8 * parameters, disk * _WORDS_SHARE_OF_DISK) / (word_embedding + 20)
    words = _common_words(script, sample, min(_MAX_WORDS, int(room))) if alone else []
    sizes = Sizes(symbols, classes, embedding, hidden, 2, len(words) + bool(words), word_embedding)
    pace = _pace(parameters, length, allowance, share, _MAX_EPOCHS)
    return CharacterPlan(Description(sizes, words, fills_words=alone), pace)


def plan_going_on(description: Description, length: int, allowance: Allowance) -> CharacterPlan:
    """For a trained network that goes on to learn from another corpus."""
    parameters = sum(shape.numel() for shape in _shapes(description.sizes))
    pace = _pace(parameters, length, allowance, 1, _EPOCHS_GOING_ON)
    rates = Rates(_GOING_ON * pace.rates.recurrent, _GOING_ON * pace.rates.other, weight_decay=0)
    return CharacterPlan(description, replace(pace, rates=rates))


def _pace(
    parameters: float, length: int, allowance: Allowance, share: float, max_epochs: int
) -> Pace:
    rows = _ROWS_FOR_STEPS
    if steps := allowance.budget.steps:
        read = steps * rows * WINDOW
    else:
        read = int(min(allowance.work() / parameters, max_epochs * length))
        # Batches grow with the square root of the text to be read, and so does their number.
        rows = 8 * int(np.clip(math.sqrt(read) / 450, 1, 32))
    epochs = max(read, 1) / length
    return Pace(
        share,
        rows,
        dropout=float(np.clip(0.09 * math.log2(epochs / 1.5), 0, 0.35)),
        rates=_rates(max(read // (rows * WINDOW), FEWEST_STEPS), rows, epochs),
        max_steps=max(FEWEST_STEPS, max_epochs * length // (rows * WINDOW)),
    )


def _rates(steps: int, rows: int, epochs: float) -> Rates:
    """Long runs take smaller steps. Weights fade a few times a run, more if the text repeats."""
    rate = min(0.06, 0.05 * (1000 / steps * rows / _ROWS_FOR_STEPS) ** 0.3)
    fadings = float(np.clip(math.sqrt(epochs), 1.2, 4))
    return Rates(recurrent=rate, other=rate / 3, weight_decay=min(0.2, fadings / (rate * steps)))


def _hidden_size(parameters: float, classes: int) -> int:
    """The recurrent layers hold about 25 H² weights, and the output layers 2.5 H a class."""
    linear = 2.5 * classes + 256
    hidden = (math.sqrt(linear**2 + 100 * parameters) - linear) / 50
    return int(np.clip(round(hidden / 16) * 16, 32, _MAX_HIDDEN))


def _shapes(sizes: Sizes) -> list[torch.Size]:
    with torch.device("meta"):
        return [parameter.shape for parameter in Network(sizes).parameters()]


def _common_words(script: Script, sample: str, limit: int) -> list[str]:
    """Words that are equally common are in alphabetical order, which says nothing of the corpus."""
    counts = Counter(script.word_pattern.findall(sample) if script.spaced else ())
    common = [word for word in counts if counts[word] >= _TIMES_SEEN]
    return sorted(common, key=lambda word: (-counts[word], word))[:limit]
