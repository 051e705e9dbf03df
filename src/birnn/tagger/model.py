"""A tagger's parts, and their form in a model folder."""

from dataclasses import dataclass, field
from typing import Any

import torch

from birnn.storage import DamageError, ModelFolder
from birnn.storage.weights import build, pack_weights
from birnn.tagger.columns import Origin
from birnn.tagger.network import Network, Sizes
from birnn.tagger.vocabulary import Vocabulary
from birnn.text.files import StrPath

KIND = "tagger"


@dataclass
class _Lists:
    symbols: list[str]
    features: list[str]
    words: list[str] | None = None  # every word of the training file, before format 3


@dataclass
class _Description:
    training: dict[str, Any]
    origin: Origin
    network: Sizes
    labels: list[str]
    vocabulary: _Lists


@dataclass
class Model:
    vocabulary: Vocabulary
    labels: list[str]
    origin: Origin
    network: Network
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never read
    finished: bool = True
    training_words: list[str] | None = None

    @classmethod
    def load(cls, path: StrPath) -> "Model":
        with ModelFolder(path).open(KIND) as saved:
            description = saved.description(_Description)
            lists, labels, sizes = description.vocabulary, description.labels, description.network
            vocabulary = Vocabulary(lists.symbols, lists.features)
            listed = len(vocabulary.symbols), len(vocabulary.features), len(labels)
            if listed != (sizes.symbols, sizes.features, sizes.labels):
                raise DamageError("the vocabulary or the labels do not match the weights")
            network = build(Network, sizes, saved.arrays)
            origin, training = description.origin, description.training
            return cls(vocabulary, labels, origin, network, training, saved.finished, lists.words)

    def save(self, folder: ModelFolder, weights: dict[str, torch.Tensor]) -> None:
        lists = _Lists([*self.vocabulary.symbols], [*self.vocabulary.features])
        description = _Description(
            self.training, self.origin, self.network.sizes, self.labels, lists
        )
        folder.save(KIND, description, pack_weights(weights), finished=self.finished)
