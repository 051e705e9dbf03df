"""Continuing a text. With no future to look at, only the forward direction is of any use."""

import math
from dataclasses import replace

import numpy as np
import torch

from birnn.errors import InputError
from birnn.language import Model
from birnn.language.sources.characters import Characters
from birnn.language.style import Style
from birnn.text.alphabet import PAD, UNKNOWN
from birnn.text.folding import LINE_END, LOST, fold

MAX_LENGTH = 1_000_000
_REMEMBERED = 1_000  # characters of the prefix


@torch.inference_mode()
def generate(model: Model, prefix: str, length: int, temperature: float, seed: int | None) -> str:
    """`length` characters to follow the prefix. At temperature 0 each is the likeliest one."""
    if not 0 <= length <= MAX_LENGTH:
        raise InputError(f"the length must be 0 to {MAX_LENGTH:,}, not {length}")
    if not 0 <= temperature < math.inf:
        raise InputError(f"the temperature must be zero or more, not {temperature}")
    script, reader = model.script, model.source(Characters).reader
    context = script.adapt(LINE_END.join(map(fold, prefix[-_REMEMBERED:].split(LINE_END))))
    if script.is_foreign(context):
        raise InputError(script.foreign_message)
    random = np.random.default_rng(seed)
    symbols = script.alphabet.ids(script.start(context) + context)
    position = reader.start(0, symbols[None], np.array([len(symbols)]))
    written, only = np.zeros(length, np.int64), np.zeros(1, np.int64)
    for place in range(length):
        log_probs = reader.expect(0, position.outputs)[0].numpy().astype(np.float64)
        log_probs[[PAD, UNKNOWN]] = -np.inf
        written[place] = np.argmax(log_probs + temperature * random.gumbel(size=len(log_probs)))
        position = reader.advance(0, position, only, written[place : place + 1])
    style = replace(Style.of(script, prefix, expansions=False), capitals=False)
    return style.write(script.alphabet.text(written), fold(prefix), LOST)
