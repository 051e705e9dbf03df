"""A fill model, and its form in a model folder."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from birnn.fill.counts import Counts
from birnn.fill.mixing import Mixture
from birnn.fill.network import Network, Sizes
from birnn.fill.script import Script
from birnn.fill.sites import Kind
from birnn.fill.words.network import WordNetwork, WordSizes
from birnn.fill.words.trained import Words
from birnn.text import StrPath
from birnn.training.folder import ModelFolder, prefixed, section
from birnn.training.weights import build, pack_weights

BUNDLED = Path(__file__).parent / "english"
_KIND = "fill"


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
        with ModelFolder(BUNDLED if path is None else path).open(_KIND) as (description, arrays):
            script, sizes = Script(**description["script"]), Sizes(**description["network"])
            counts = Counts.unpack(section(arrays, "counts"))
            symbols = {len(script.alphabet), sizes.symbols, counts.trie.children[0]}
            if len(symbols) > 1 or len(script.words) != max(sizes.words - 1, 0):
                raise ValueError("the alphabet or word list does not match the weights")
            words = None
            if entry := description.get("words"):
                weights = section(arrays, "words")
                word_network = build(WordNetwork, WordSizes(**entry["network"]), weights)
                words = Words(script, entry["tokens"], word_network)
            return cls(
                script,
                build(Network, sizes, section(arrays, "network")),
                counts,
                {kind: Mixture(**description["mixtures"][kind]) for kind in Kind},
                words,
                description["training"],
                description["finished"],
            )

    def save(self, folder: ModelFolder) -> None:
        description = {
            "training": self.training,
            "network": asdict(self.network.sizes),
            "mixtures": {kind.value: asdict(mixture) for kind, mixture in self.mixtures.items()},
            "script": asdict(self.script),
        }
        arrays = prefixed("network", pack_weights(self.network.state_dict()))
        if words := self.words:
            sizes = asdict(words.network.sizes)
            description["words"] = {"network": sizes, "tokens": words.vocabulary.tokens}
            arrays |= prefixed("words", pack_weights(words.network.state_dict()))
        folder.save(
            _KIND, description, arrays | prefixed("counts", self.counts.pack()), self.finished
        )
