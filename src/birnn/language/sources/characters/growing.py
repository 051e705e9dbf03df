"""Giving a trained network more symbols, so that it can go on learning from another corpus."""

import math
from dataclasses import replace

import torch

from birnn.language.sources.characters.network import MAX_CLASSES, Network, Sizes
from birnn.training.loop import Weights


def with_symbols(network: Network, symbols: int) -> tuple[Sizes, Weights]:
    """Each symbol that had no class of its own starts from a share of the rarest class."""
    old = network.sizes
    sizes = replace(old, symbols=symbols, classes=max(old.classes, min(symbols, MAX_CLASSES)))
    rows = torch.arange(sizes.classes).clamp(max=old.classes - 1)
    share = (rows == old.classes - 1) * math.log(sizes.classes - old.classes + 1)
    weights = dict(network.state_dict())
    by_class = [network.letter_head[-1]]
    by_class += (layer for tower in network.towers for layer in (tower.embedding, tower.output))
    for prefix, layer in network.named_modules():
        for name, tensor in layer.state_dict().items() if layer in by_class else ():
            weights[f"{prefix}.{name}"] = tensor[rows] - share if name == "bias" else tensor[rows]
    return sizes, weights
