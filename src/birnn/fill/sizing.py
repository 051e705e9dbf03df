"""Fitting a model to its corpus, its time and its size on disk."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from birnn.errors import InputError
from birnn.fill.corpus import Corpus
from birnn.fill.network import Network, Sizes
from birnn.fill.script import Script
from birnn.fill.words.sizing import WordPlan, plan_words
from birnn.text.alphabet import RESERVED
from birnn.training.loop import Rates
from birnn.training.schedule import Budget

WINDOW = 80
_CHARACTERS_A_PARAMETER = 6  # read in training, where time is the limit
_PARAMETERS_A_CHARACTER = 2.5  # of the corpus, where that is the limit
_RECURRENT_SHARE_OF_DISK = 0.36
_WORDS_SHARE_OF_DISK = 0.26
_OTHER_FILES_BYTES = 60_000
_MAX_HIDDEN = 1024
_MAX_CLASSES = 2048
_MAX_WORDS = 20_000
_MAX_EPOCHS = 16
_FEWEST_STEPS = 100
_ROWS_FOR_STEPS = 32
_TIMES_SEEN = 3  # before a character or word gets a class of its own
_WORD_SHARE = 0.3  # of the time, for the word network
_WORDS_PAY_FROM = 2_000_000  # characters
_MOST_DISK_FOR_WORDS = 0.75


@dataclass(frozen=True)
class Plan:
    """All that a run decides at its start. A resumed run reads it back."""

    sizes: Sizes
    words: list[str]
    rows: int
    dropout: float
    rates: Rates
    counts_bytes: int
    max_steps: int  # by which a small corpus has nothing left to teach
    word_network: WordPlan | None = None


def plan(
    corpus: Corpus,
    script: Script,
    sample: str,
    budget: Budget,
    flops: float,
    megabytes: float,
    word_share: float | None,
) -> Plan:
    length, disk, word_plan = len(corpus.training), megabytes * 1e6, None
    if word_share is None:
        word_share = _WORD_SHARE * (script.spaced and length >= _WORDS_PAY_FROM)
    if word_share:
        if not script.spaced:
            raise InputError("--word-share needs a corpus with spaces between its words")
        room = disk * min(word_share, _MOST_DISK_FOR_WORDS)
        word_plan = plan_words(corpus, script, word_share, budget.part(word_share), flops, room)
        budget, disk = budget.part(1 - word_share), disk - room
    if budget.steps:
        read = budget.steps * _ROWS_FOR_STEPS * WINDOW
        parameters = read / _CHARACTERS_A_PARAMETER
    else:
        work = flops * (budget.seconds or 0) / 6  # parameters times characters read
        parameters = math.sqrt(work / _CHARACTERS_A_PARAMETER)
    parameters = min(parameters, length * _PARAMETERS_A_CHARACTER, disk * _RECURRENT_SHARE_OF_DISK)
    sizes, words = _shape(corpus, script, "" if word_plan else sample, parameters, disk)
    rows = _ROWS_FOR_STEPS
    if not budget.steps:
        read = int(min(work / parameters, _MAX_EPOCHS * length))
        # Batches grow with the square root of the text to be read, and so does their number.
        rows = 8 * int(np.clip(math.sqrt(read) / 450, 1, 32))
    epochs = read / length
    return Plan(
        sizes,
        words,
        rows,
        dropout=float(np.clip(0.09 * math.log2(epochs / 1.5), 0, 0.35)),
        rates=_rates(max(read // (rows * WINDOW), _FEWEST_STEPS), rows, epochs),
        counts_bytes=int(disk) - _bytes(sizes, words),
        max_steps=max(_FEWEST_STEPS, _MAX_EPOCHS * length // (rows * WINDOW)),
        word_network=word_plan,
    )


def _shape(
    corpus: Corpus, script: Script, sample: str, parameters: float, disk: float
) -> tuple[Sizes, list[str]]:
    """The word head lists the sample's words. Beside a word network it gets none."""
    symbols, reserved = len(corpus.alphabet), len(RESERVED)
    common = int(np.sum(corpus.frequencies[reserved:] >= _TIMES_SEEN))
    classes = min(reserved + common + 1, symbols, _MAX_CLASSES)
    hidden = _hidden_size(parameters, classes)
    embedding = min(hidden, 32 if classes <= 256 else 96)
    word_embedding = max(32, hidden // 32 * 16)
    room = min(0.8 * parameters, disk * _WORDS_SHARE_OF_DISK)
    words = _common_words(script, sample, min(_MAX_WORDS, int(room / (word_embedding + 20))))
    word_classes = len(words) + bool(words)
    return Sizes(symbols, classes, embedding, hidden, 2, word_classes, word_embedding), words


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


def _bytes(sizes: Sizes, words: list[str]) -> int:
    """Of a model folder without its counts."""
    with torch.device("meta"):
        shapes = [parameter.shape for parameter in Network(sizes).parameters()]
    # A matrix has a byte for each weight, and every row has a float32 scale or value.
    weights = sum(4 * shape[0] + (len(shape) == 2) * shape.numel() for shape in shapes)
    description = sum(len(word.encode()) + 7 for word in words) + 10 * sizes.symbols
    return weights + description + _OTHER_FILES_BYTES


def _common_words(script: Script, sample: str, limit: int) -> list[str]:
    if not script.spaced:
        return []
    common = Counter(script.word_pattern.findall(sample)).most_common(limit)
    return [word for word, count in common if count >= _TIMES_SEEN]
