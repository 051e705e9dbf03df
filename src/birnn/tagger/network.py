"""The notebook's stacked bidirectional network, over words that are read letter by letter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from birnn.kernels.plan import FEW_ROWS
from birnn.layers import LSTM
from birnn.tagger.vocabulary import UNKNOWN, Batch

_PADDED_CELLS = 4096


@dataclass(frozen=True)
class Sizes:
    symbols: int
    features: int
    labels: int
    letter: int = 32
    spelling: int = 96
    feature: int = 64
    hidden: int = 128
    layers: int = 2


class Network(nn.Module):
    def __init__(self, sizes: Sizes, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes, self.dropout = sizes, dropout
        self.letters = _summed_embeddings(sizes.symbols, sizes.letter)
        self.features = _summed_embeddings(sizes.features, sizes.feature)
        nn.init.normal_(self.letters.weight[1:], std=0.5)
        self.speller = LSTM(sizes.letter, sizes.spelling, bidirectional=True)
        self.reader = LSTM(
            2 * sizes.spelling + sizes.feature,
            sizes.hidden,
            sizes.layers,
            dropout=dropout,
            bidirectional=True,
        )
        self.output = nn.Linear(2 * sizes.hidden, sizes.labels)

    def spell(self, batch: Batch) -> Tensor:
        """For each running word, the final states of reading it forwards and backwards."""
        letters, members, states = self.letters(batch.characters), [], []
        for group, rows, lengths in self._groups(batch.word_lengths):
            _, (final, _) = self.speller(embedding(rows, letters), lengths=lengths)
            members.append(group)
            states.append(torch.cat(final.unbind(), dim=1))
        return embedding(torch.cat(members).argsort()[batch.words], torch.cat(states))

    def read(self, spellings: Tensor, features: Tensor, sentence_lengths: Tensor) -> Tensor:
        """For each running word, H_t: both directions' states side by side."""
        words = torch.cat([spellings, self.features(features)], dim=1)
        words = drop(words, self.dropout) if self.training else words
        places, states = [], []
        for _, rows, lengths in self._groups(sentence_lengths):
            output, _ = self.reader(embedding(rows, words), lengths=lengths)
            within = (torch.arange(len(rows))[:, None] < lengths).flatten().nonzero()[:, 0]
            within = within.to(rows.device)
            places.append(rows.flatten()[within])
            states.append(output.flatten(0, 1).index_select(0, within))
        return torch.cat(states).index_select(0, torch.cat(places).argsort())

    def _groups(self, lengths: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """The layers round differently where a thread has few rows, so tagging gives them more."""
        return padded_groups(lengths, 0 if self.training else FEW_ROWS * torch.get_num_threads())

    @torch.no_grad()
    def scores(self, batch: Batch) -> np.ndarray:
        """O_t for each running word, the same whatever else is in the batch."""
        weight, bias = self.output.weight, self.output.bias
        batch = Batch(*(part.to(weight.device) for part in batch))
        with torch.autocast(weight.device.type, enabled=False):
            states = self.read(
                self.spell(batch), batch.features[batch.words], batch.sentence_lengths
            )
        # A matrix library rounds by the shape of the batch. In float64 that cannot turn a tie.
        return nn.functional.linear(*(t.cpu().double() for t in (states, weight, bias))).numpy()


def _summed_embeddings(count: int, size: int) -> nn.EmbeddingBag:
    """They start at zero, so that a rare feature adds no noise."""
    zeros = torch.zeros(count + 1, size)
    return nn.EmbeddingBag.from_pretrained(zeros, freeze=False, mode="sum", padding_idx=UNKNOWN)


def drop(values: Tensor, share: float) -> Tensor:
    """Dropout. On a CPU, torch's own draws its mask several times more slowly."""
    return values * torch.rand_like(values, dtype=torch.float32).ge_(share).div_(1 - share)


def padded_groups(lengths: Tensor, least_rows: int = 0) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Group sequences that lie end to end by length, so that one long one pads no others.

    Yields a group's members, the (steps, members) rows of their items, and their lengths.
    A group is padded to more than `least_rows` rows.
    """
    device, lengths = lengths.device, lengths.cpu()
    starts, order = lengths.cumsum(0) - lengths, lengths.argsort(descending=True, stable=True)
    while len(order):
        steps = int(lengths[order[0]])
        size = max(1, _PADDED_CELLS // steps)
        group, order = order[:size], order[size:]
        steps = max(steps, least_rows // len(group) + 1)
        rows = starts[group] + torch.arange(steps)[:, None].minimum(lengths[group] - 1)
        yield group.to(device), rows.to(device), lengths[group]
