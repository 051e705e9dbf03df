"""A fill model, and its form in a model folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from birnn.fill.counts import Counts
from birnn.fill.mixing import Mixture
from birnn.fill.network import Network, Sizes
from birnn.fill.script import Script
from birnn.fill.sites import Kind
from birnn.fill.words.network import WordNetwork, WordSizes
from birnn.fill.words.trained import Words
from birnn.storage import DamageError, ModelFolder, prefixed, section
from birnn.storage.weights import build, pack_weights
from birnn.text import StrPath

BUNDLED = Path(__file__).parent / "english"
_KIND = "fill"


@dataclass
class _WordsEntry:
    network: WordSizes
    tokens: list[str]


@dataclass
class _Description:
    training: dict[str, Any]
    network: Sizes
    mixtures: dict[Kind, Mixture]
    script: Script
    words: _WordsEntry | None = None


@dataclass
class Model:
    script: Script
    network: Network
    counts: Counts
    mixtures: dict[Kind, Mixture]
    words: Words | None = None
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never read
    finished: bool = True

    @classmethod
    def load(cls, path: StrPath | None) -> "Model":
        """From a model folder, or the bundled English model for None."""
        with ModelFolder(BUNDLED if path is None else path).open(_KIND) as saved:
            description, arrays = saved.description(_Description), saved.arrays
            script, sizes = description.script, description.network
            counts = Counts.unpack(section(arrays, "counts"))
            symbols = {len(script.alphabet), sizes.symbols, counts.trie.children[0]}
            if len(symbols) > 1 or len(script.words) != max(sizes.words - 1, 0):
                raise DamageError("the alphabet or word list does not match the weights")
            words = None
            if entry := description.words:
                weights = section(arrays, "words")
                word_network = build(WordNetwork, entry.network, weights)
                words = Words(script, entry.tokens, word_network)
            return cls(
                script,
                build(Network, sizes, section(arrays, "network")),
                counts,
                description.mixtures,
                words,
                description.training,
                saved.finished,
            )

    def save(self, folder: ModelFolder) -> None:
        description = _Description(self.training, self.network.sizes, self.mixtures, self.script)
        arrays = prefixed("network", pack_weights(self.network.state_dict()))
        if words := self.words:
            description.words = _WordsEntry(words.network.sizes, words.vocabulary.tokens)
            arrays |= prefixed("words", pack_weights(words.network.state_dict()))
        folder.save(
            _KIND,
            description,
            arrays | prefixed("counts", self.counts.pack()),
            finished=self.finished,
        )
