"""Continuing a text. With no future to look at, only the forward direction is of any use."""

import math

import numpy as np
import torch

from birnn.errors import InputError
from birnn.fill.model import Model
from birnn.text.alphabet import PAD, UNKNOWN
from birnn.text.folding import LINE_END, fold

MAX_LENGTH = 1_000_000
_REMEMBERED = 1_000  # characters of the prefix


@torch.inference_mode()
def generate(model: Model, prefix: str, length: int, temperature: float, seed: int | None) -> str:
    """`length` characters to follow the prefix. At temperature 0 each is the likeliest one."""
    if not 0 <= length <= MAX_LENGTH:
        raise InputError(f"the length must be 0 to {MAX_LENGTH:,}, not {length}")
    if not 0 <= temperature < math.inf:
        raise InputError(f"the temperature must be zero or more, not {temperature}")
    script, forward = model.script, model.network.forward_model
    context = script.adapt(LINE_END.join(map(fold, prefix[-_REMEMBERED:].split(LINE_END))))
    if script.is_foreign(context):
        raise InputError(script.foreign_message)
    random = np.random.default_rng(seed)
    symbols, state = script.alphabet.ids(script.start(context) + context), None
    written = np.zeros(length, np.int32)
    for position in range(length):
        states, state = forward(torch.from_numpy(symbols)[:, None], state)
        logits = forward.output(states[-1, 0]).numpy().astype(np.float64)
        logits[[PAD, UNKNOWN]] = -np.inf
        written[position] = np.argmax(logits + temperature * random.gumbel(size=len(logits)))
        symbols = written[position : position + 1]
    return script.alphabet.text(written)
