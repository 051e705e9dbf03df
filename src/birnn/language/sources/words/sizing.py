"""Fitting the word network to its corpus, its time and its size on disk."""

import math
from dataclasses import dataclass

import numpy as np

from birnn.language.script import Script
from birnn.language.sources.sizing import FEWEST_STEPS, Allowance
from birnn.language.sources.task import Pace
from birnn.language.sources.windows import spread_sample
from birnn.language.sources.words.network import WordSizes
from birnn.language.sources.words.source import Description
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.training.loop import Rates

WINDOW = 32
_TOKENS_A_PARAMETER = 16  # read in training, where time is the limit
_PARAMETERS_A_TOKEN = 1.0  # of the corpus, where that is the limit
_PARAMETERS_A_SQUARED_UNIT = 25
_MAX_HIDDEN = 1024
_MAX_TOKENS = 20_000
_BYTES_A_TOKEN = 40  # beside its vector: two scales, the biases and its spelling
_SAMPLE, _PIECES = 32_000_000, 64
_MAX_EPOCHS = 8
_MANY_EPOCHS = 6
_DROPOUT_AN_EPOCH = 0.02  # beyond those
_ROWS_FOR_STEPS = 64


@dataclass(frozen=True)
class WordPlan:
    description: Description
    stride: int  # the characters in a window of tokens, on average
    pace: Pace


def plan_words(script: Script, text: np.ndarray, allowance: Allowance, share: float) -> WordPlan:
    sample = spread_sample(text, _SAMPLE, _PIECES)
    pieces = [script.alphabet.text(piece) for piece in np.array_split(sample, _PIECES)]
    glance = "".join(pieces[::8])
    characters_a_token = len(glance) / max(1, len(Vocabulary(script, []).pattern.findall(glance)))
    length, disk = len(text) / characters_a_token, allowance.disk
    parameters = allowance.parameters(_ROWS_FOR_STEPS * WINDOW, _TOKENS_A_PARAMETER)
    affordable = min(parameters, length * _PARAMETERS_A_TOKEN, disk / 2)
    hidden = math.sqrt(affordable / _PARAMETERS_A_SQUARED_UNIT)
    hidden = int(np.clip(round(hidden / 32) * 32, 32, _MAX_HIDDEN))
    embedding = min(hidden, max(hidden // 2, 96))
    room = disk - 1.2 * _PARAMETERS_A_SQUARED_UNIT * hidden**2
    size = int(np.clip(room / (embedding + _BYTES_A_TOKEN), 100, _MAX_TOKENS))
    tokens = Vocabulary.of(script, pieces, size).tokens
    read = min(parameters * _TOKENS_A_PARAMETER, _MAX_EPOCHS * length)
    rows = 32 * int(np.clip(math.sqrt(read) / 1300, 1, 8))
    rows = _ROWS_FOR_STEPS if allowance.budget.steps else rows
    steps, epochs = max(read / (rows * WINDOW), FEWEST_STEPS), max(read / length, 1)
    rate = min(0.02, 0.02 * (1000 / steps * rows / _ROWS_FOR_STEPS) ** 0.5)
    pace = Pace(
        share,
        rows,
        dropout=0.035 * math.log2(epochs) + _DROPOUT_AN_EPOCH * max(epochs - _MANY_EPOCHS, 0),
        # Weights fade about once in each pass over the text.
        rates=Rates(rate, rate / 2, min(0.2, epochs / (rate * steps)), coarse=True),
        max_steps=max(FEWEST_STEPS, int(_MAX_EPOCHS * length / (rows * WINDOW))),
    )
    description = Description(WordSizes(len(tokens), embedding, hidden), tokens)
    return WordPlan(description, round(WINDOW * characters_a_token), pace)
