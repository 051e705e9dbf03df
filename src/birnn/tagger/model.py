"""A tagger's parts, and their form in a model folder."""

from dataclasses import asdict, dataclass, field
from typing import Any

import torch

from birnn.tagger.layout import CONLLU_COLUMNS, Layout
from birnn.tagger.network import Network, Sizes
from birnn.tagger.vocabulary import Vocabulary
from birnn.text.files import StrPath
from birnn.training.folder import ModelFolder
from birnn.training.weights import build, pack_weights

_KIND = "tagger"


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
class Model:
    vocabulary: Vocabulary
    labels: list[str]
    origin: Origin
    network: Network
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never read
    finished: bool = True

    @classmethod
    def load(cls, path: StrPath) -> "Model":
        with ModelFolder(path).open(_KIND) as (description, arrays):
            vocabulary, labels = Vocabulary(**description["vocabulary"]), description["labels"]
            sizes = Sizes(**description["network"])
            listed = len(vocabulary.symbols), len(vocabulary.features), len(labels)
            if listed != (sizes.symbols, sizes.features, sizes.labels):
                raise ValueError("the vocabulary or the labels do not match the weights")
            network = build(Network, sizes, arrays)
            origin, training = Origin(**description["origin"]), description["training"]
            return cls(vocabulary, labels, origin, network, training, description["finished"])

    def save(self, folder: ModelFolder, weights: dict[str, torch.Tensor]) -> None:
        description = {
            "training": self.training,
            "origin": asdict(self.origin),
            "network": asdict(self.network.sizes),
            "labels": self.labels,
            "vocabulary": self.vocabulary.as_dict(),
        }
        folder.save(_KIND, description, pack_weights(weights), self.finished)
