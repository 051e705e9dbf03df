"""What training minimises, and the noise that keeps a small file from being learned by heart."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from birnn.tagger.network import Network, Sizes, drop
from birnn.tagger.vocabulary import UNKNOWN, Batch

IGNORED = -100  # as a target, for `cross_entropy`
DROPOUT = 0.4
FEATURES_KEPT, SYMBOLS_KEPT = 0.8, 0.95
SMOOTHING = 0.05
HINT_WEIGHT, SPELLING_WEIGHT = 0.5, 0.3


class Objective(nn.Module):
    """The network, and further output layers that only training uses."""

    kept: Tensor

    def __init__(self, sizes: Sizes, feature_counts: Sequence[int], hints: Sequence[int]) -> None:
        super().__init__()
        self.network = Network(sizes, DROPOUT)
        self.hints = nn.ModuleList(nn.Linear(2 * sizes.hidden, classes) for classes in hints)
        self.from_spelling = nn.Linear(2 * sizes.spelling, sizes.labels)
        # A rare feature is hidden more often, as it will be missing from words never seen.
        counts = torch.tensor([0, *feature_counts])
        self.register_buffer("kept", FEATURES_KEPT * counts / (counts + 1), persistent=False)

    def forward(self, targets: Tensor, *parts: Tensor) -> Tensor:
        """`targets` has a row of labels, then a row for each column of hints."""
        batch = Batch(*parts)
        batch = batch._replace(characters=_hide(batch.characters, SYMBOLS_KEPT))
        spellings, features = self.network.spell(batch), batch.features[batch.words]
        features = _hide(features, self.kept[features])
        states = drop(self.network.read(spellings, features, batch.sentence_lengths), DROPOUT)
        # In bf16, torch would build and keep a routine for each size of batch: a gigabyte of them.
        with torch.autocast(states.device.type, enabled=False):
            return self._loss(spellings.float(), states.float(), targets)

    def _loss(self, spellings: Tensor, states: Tensor, targets: Tensor) -> Tensor:
        labels = targets[0]
        loss = cross_entropy(self.network.output(states), labels, label_smoothing=SMOOTHING)
        loss += SPELLING_WEIGHT * cross_entropy(self.from_spelling(spellings), labels)
        for head, hints in zip(self.hints, targets[1:], strict=True):
            loss += HINT_WEIGHT * cross_entropy(head(states), hints)
        return loss


def _hide(numbers: Tensor, kept: Tensor | float) -> Tensor:
    return numbers.where(torch.rand(numbers.shape, device=numbers.device) < kept, UNKNOWN)
