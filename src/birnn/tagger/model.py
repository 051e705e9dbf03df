"""A tagger's parts, and their form in a model folder."""

from dataclasses import dataclass, field
from typing import Any

import torch

from birnn.storage import DamageError, ModelFolder
from birnn.storage.weights import build, pack_weights
from birnn.tagger.layout import CONLLU_COLUMNS, Layout
from birnn.tagger.network import Network, Sizes
from birnn.tagger.vocabulary import Vocabulary
from birnn.text.files import StrPath

KIND = "tagger"


@dataclass(frozen=True)
class Origin:
    """Where the labels stood in the training file."""

    column: str  # a CoNLL-U name, a number from 1, or "last"
    width: int

    def column_in(self, layout: Layout, *, may_add: bool = False) -> str:
        """Where they stand in another file, or belong if it has none yet."""
        if layout.format == "conllu":
            return self.column
        unlabelled = layout.width == layout.word + 1
        if may_add and (unlabelled or (self.column, self.width) == ("last", layout.width + 1)):
            return str(layout.width + 1)
        is_numbered_alike = layout.width == self.width and self.column not in CONLLU_COLUMNS
        return self.column if is_numbered_alike else "last"


@dataclass
class _Description:
    training: dict[str, Any]
    origin: Origin
    network: Sizes
    labels: list[str]
    vocabulary: dict[str, list[str]]


@dataclass
class Model:
    vocabulary: Vocabulary
    labels: list[str]
    origin: Origin
    network: Network
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never read
    finished: bool = True

    @classmethod
    def load(cls, path: StrPath) -> "Model":
        with ModelFolder(path).open(KIND) as saved:
            description = saved.description(_Description)
            vocabulary, labels = Vocabulary(**description.vocabulary), description.labels
            sizes = description.network
            listed = len(vocabulary.symbols), len(vocabulary.features), len(labels)
            if listed != (sizes.symbols, sizes.features, sizes.labels):
                raise DamageError("the vocabulary or the labels do not match the weights")
            network = build(Network, sizes, saved.arrays)
            origin, training = description.origin, description.training
            return cls(vocabulary, labels, origin, network, training, saved.finished)

    def save(self, folder: ModelFolder, weights: dict[str, torch.Tensor]) -> None:
        description = _Description(
            self.training, self.origin, self.network.sizes, self.labels, self.vocabulary.as_dict()
        )
        folder.save(KIND, description, pack_weights(weights), finished=self.finished)
