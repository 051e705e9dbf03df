"""Bringing the description of a fill model of format 1 or 2 up to format 3."""

from dataclasses import dataclass
from typing import Any

from birnn.storage import Saved

Fields = dict[str, Any]

_FIRST_WITH_SOURCES = 3
# Their one mixture for open lengths was fitted on losses of up to ten characters. With this shift,
# a Latin model's whole readings of 1 to 30 lost letters are about as sure as they are right.
_FOR_LONGER_LOSSES = -2.5


@dataclass
class _Mixture:
    weights: dict[str, float]
    listed: dict[str, float]


@dataclass
class _Words:
    network: Fields
    tokens: list[str]


@dataclass
class _Earlier:
    training: Fields
    network: Fields
    mixtures: dict[str, _Mixture]
    script: Fields
    words: _Words | None = None


def migrate(saved: Saved) -> None:
    if saved.version >= _FIRST_WITH_SOURCES:
        return
    old = saved.description(_Earlier)
    characters = {
        "sizes": old.network,
        "head_words": old.script.pop("words", None),
        "fills_words": old.words is None,
    }
    sources = [("counts", "counts", {}), ("characters", "network", characters)]
    if old.words:
        sources.append(("words", "words", {"sizes": old.words.network, "tokens": old.words.tokens}))
    mixtures = {k: {"weights": m.weights, "coverage": m.listed} for k, m in old.mixtures.items()}
    if unknown := mixtures.get("unknown"):
        constant = unknown["coverage"].get("constant", 0) + _FOR_LONGER_LOSSES
        longer = unknown | {"coverage": unknown["coverage"] | {"constant": constant}}
        mixtures |= {"range": unknown, "part": unknown, "edge": unknown, "unknown": longer}
    saved.fields = {
        "training": old.training,
        "script": old.script,
        "mixtures": mixtures,
        "corpus_mixtures": {},
        "sources": [dict(zip(("type", "name", "fields"), s, strict=True)) for s in sources],
    }
