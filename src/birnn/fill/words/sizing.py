"""Fitting the word network to its corpus, its time and its size on disk."""

import math
from dataclasses import dataclass

import numpy as np

from birnn.fill.corpus import Corpus
from birnn.fill.counts.building import spread_sample
from birnn.fill.script import Script
from birnn.fill.words.network import WordSizes
from birnn.fill.words.vocabulary import Vocabulary
from birnn.training.loop import Rates
from birnn.training.schedule import Budget

WINDOW = 32
_TOKENS_A_PARAMETER = 16  # read in training, where time is the limit
_PARAMETERS_A_TOKEN = 1.0  # of the corpus, where that is the limit
_PARAMETERS_A_SQUARED_UNIT = 25
_MAX_HIDDEN = 1024
_MAX_TOKENS = 20_000
_BYTES_A_TOKEN = 40  # beside its vector: two scales, the biases and its spelling
_SAMPLE, _PIECES = 32_000_000, 64
_MAX_EPOCHS = 6
_FEWEST_STEPS = 100
_ROWS_FOR_STEPS = 64


@dataclass(frozen=True)
class WordPlan:
    share: float  # of the run's time or steps
    sizes: WordSizes
    tokens: list[str]
    stride: int  # the characters in a window of tokens, on average
    rows: int
    dropout: float
    rates: Rates
    max_steps: int


def plan_words(
    corpus: Corpus, script: Script, share: float, budget: Budget, flops: float, disk: float
) -> WordPlan:
    """`budget` and `disk` are the word network's own parts."""
    sample = spread_sample(corpus.training, _SAMPLE, _PIECES)
    pieces = [corpus.alphabet.text(piece) for piece in np.array_split(sample, _PIECES)]
    glance = "".join(pieces[::8])
    characters_a_token = len(glance) / max(1, len(Vocabulary(script, []).pattern.findall(glance)))
    length = len(corpus.training) / characters_a_token
    if budget.steps:
        parameters = budget.steps * _ROWS_FOR_STEPS * WINDOW / _TOKENS_A_PARAMETER
    else:
        work = flops * (budget.seconds or 0) / 6
        parameters = math.sqrt(work / _TOKENS_A_PARAMETER)
    affordable = min(parameters, length * _PARAMETERS_A_TOKEN, disk / 2)
    hidden = math.sqrt(affordable / _PARAMETERS_A_SQUARED_UNIT)
    hidden = int(np.clip(round(hidden / 32) * 32, 32, _MAX_HIDDEN))
    embedding = min(hidden, max(hidden // 2, 96))
    room = disk - 1.2 * _PARAMETERS_A_SQUARED_UNIT * hidden**2
    size = int(np.clip(room / (embedding + _BYTES_A_TOKEN), 100, _MAX_TOKENS))
    tokens = Vocabulary.of(script, pieces, size).tokens
    read = min(parameters * _TOKENS_A_PARAMETER, _MAX_EPOCHS * length)
    rows = _ROWS_FOR_STEPS if budget.steps else 32 * int(np.clip(math.sqrt(read) / 1300, 1, 8))
    steps, epochs = max(read / (rows * WINDOW), _FEWEST_STEPS), max(read / length, 1)
    rate = min(0.02, 0.02 * (1000 / steps * rows / _ROWS_FOR_STEPS) ** 0.5)
    return WordPlan(
        share,
        WordSizes(len(tokens), embedding, hidden),
        tokens,
        stride=round(WINDOW * characters_a_token),
        rows=rows,
        dropout=0.035 * math.log2(epochs),
        # Weights fade about once in each pass over the text.
        rates=Rates(rate, rate / 2, min(0.2, epochs / (rate * steps)), coarse=True),
        max_steps=max(_FEWEST_STEPS, int(_MAX_EPOCHS * length / (rows * WINDOW))),
    )
