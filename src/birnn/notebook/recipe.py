"""The notebook's training recipe."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from birnn.notebook.model import CharacterModel, State
from birnn.notebook.settings import BATCH_SIZE, CLIPPING_NORM, LEARNING_RATE, STEPS


def windows(ids: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Lay the text out in rows, and yield (steps, batch) inputs and targets from left to right."""
    columns = len(ids) // BATCH_SIZE
    text = ids[: BATCH_SIZE * columns].view(BATCH_SIZE, columns).T
    for start in range(0, columns - STEPS, STEPS):
        yield text[start : start + STEPS], text[start + 1 : start + STEPS + 1]


def cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten())


def perplexity(losses: Sequence[Tensor]) -> float:
    return float(torch.stack(list(losses)).mean().cpu().double().exp())


def train(model: CharacterModel, ids: Tensor, seed: int) -> Iterator[float]:
    """Train for as long as it is iterated, yielding each epoch's training perplexity."""
    parameters = list(model.parameters())
    drops = random.Random(seed)
    while True:
        state: State = None
        losses = []
        for inputs, targets in windows(ids[drops.randrange(STEPS) :]):
            scores, state = model(inputs, _detach(state))
            loss = cross_entropy(scores, targets)
            _descend(parameters, torch.autograd.grad(loss, parameters))
            losses.append(loss.detach())
        yield perplexity(losses)


@torch.no_grad()
def _descend(parameters: Sequence[Tensor], gradients: Sequence[Tensor]) -> None:
    """Plain SGD, with the clipping folded into the rate to save a pass over the gradients."""
    norm = float(nn.utils.get_total_norm(gradients))
    rate = LEARNING_RATE * CLIPPING_NORM / max(norm, CLIPPING_NORM)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.sub_(gradient, alpha=rate)


def _detach(state: State) -> State:
    if isinstance(state, tuple):
        return tuple(part.detach() for part in state)
    return None if state is None else state.detach()
