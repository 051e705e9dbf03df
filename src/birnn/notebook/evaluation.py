"""What a trained model can do with the future in sight, and without it."""

import torch
from torch import Tensor

from birnn.notebook.corpus import Corpus
from birnn.notebook.model import CharacterModel, State
from birnn.notebook.recipe import cross_entropy, perplexity, windows
from birnn.notebook.settings import PREFIXES, SAMPLE_LENGTH, STEPS


@torch.no_grad()
def held_out_perplexities(model: CharacterModel, ids: Tensor) -> tuple[float, float]:
    """Perplexity when given whole windows as in training, and when given each prefix alone.

    Both start each window from the same state, which has read earlier windows only.
    """
    state: State = None
    whole, prefix_only = [], []
    for inputs, targets in windows(ids):
        last_scores = [model(inputs[: step + 1], state)[0][-1] for step in range(STEPS)]
        prefix_only.append(cross_entropy(torch.stack(last_scores), targets))
        scores, state = model(inputs, state)
        whole.append(cross_entropy(scores, targets))
    return perplexity(whole), perplexity(prefix_only)


def samples(model: CharacterModel, corpus: Corpus) -> list[str]:
    """Continue the notebook's prefixes, or the corpus's opening if it lacks their letters."""
    prefixes = list(PREFIXES)
    if not set("".join(prefixes)) <= set(corpus.symbols):
        prefixes = [corpus.train.lstrip()[: len(prefix)] or corpus.symbols for prefix in prefixes]
    return [corpus.decode(_continue(model, corpus.encode(prefix).tolist())) for prefix in prefixes]


@torch.no_grad()
def _continue(model: CharacterModel, prefix: list[int]) -> list[int]:
    """One character a call, the whole state passed on, always the likeliest character."""
    ids = list(prefix)
    state: State = None
    for step in range(len(prefix) + SAMPLE_LENGTH - 1):
        scores, state = model(torch.tensor([[ids[step]]], device=model.dense.weight.device), state)
        if step + 1 == len(ids):
            ids.append(int(scores.argmax()))
    return ids
