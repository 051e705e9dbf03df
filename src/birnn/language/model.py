"""A fill model, and its form in a model folder."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from birnn.language.migration import migrate
from birnn.language.mixture import Mixture
from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.language.sources.base import Source, StoredSource
from birnn.language.sources.characters import Characters
from birnn.language.sources.corpus import CorpusSource
from birnn.language.sources.counts import Counts
from birnn.language.sources.words import Words
from birnn.storage import Arrays, DamageError, ModelFolder, prefixed, section
from birnn.text import StrPath

BUNDLED = Path(__file__).parent / "english"
KIND = "fill"
_TYPES: dict[str, type[StoredSource]] = {t.type: t for t in (Counts, Characters, Words)}

Mixtures = dict[Kind, Mixture]
OneSource = TypeVar("OneSource", bound=Source)


@dataclass(frozen=True)
class _Entry:
    type: str
    name: str  # and the prefix of its arrays
    fields: Any


@dataclass(frozen=True)
class _Description:
    training: dict[str, Any]
    script: Script
    mixtures: Mixtures
    corpus_mixtures: Mixtures
    sources: list[_Entry]


@dataclass(frozen=True)
class Model:
    script: Script
    sources: tuple[Source, ...]
    mixtures: Mixtures
    corpus_mixtures: Mixtures = field(default_factory=dict)  # fitted with a corpus as a source too
    training: dict[str, Any] = field(default_factory=dict)  # a record for people; never read
    finished: bool = True

    @classmethod
    def unfitted(cls, script: Script, sources: tuple[Source, ...]) -> "Model":
        mixtures = {kind: Mixture.prior(sources, kind) for kind in Kind}
        return cls(script, sources, mixtures, finished=False)

    def source(self, kind: type[OneSource]) -> OneSource:
        """The first of that class. Every model has counts and a character network."""
        return next(source for source in self.sources if isinstance(source, kind))

    def with_corpus(self, corpus: CorpusSource) -> "Model":
        """Where no mixture was fitted beside a corpus, its features keep their first weights."""
        mixtures = {
            kind: replace(mixture, weights=mixture.weights | corpus.prior(kind))
            for kind, mixture in self.mixtures.items()
        }
        sources = (*(s for s in self.sources if not isinstance(s, CorpusSource)), corpus)
        return replace(self, sources=sources, mixtures=mixtures | self.corpus_mixtures)

    @classmethod
    def load(cls, path: StrPath | None) -> "Model":
        """From a model folder, or the bundled English model for None."""
        with ModelFolder(BUNDLED if path is None else path).open(KIND) as saved:
            migrate(saved)
            found = saved.description(_Description)
            if any(entry.type not in _TYPES for entry in found.sources):
                raise DamageError("one of its sources is of an unknown type")
            sources = tuple(
                _TYPES[e.type].unpack(e.name, found.script, e.fields, section(saved.arrays, e.name))
                for e in found.sources
            )
            priors = cls.unfitted(found.script, sources).mixtures
            mixtures = priors | found.mixtures, found.corpus_mixtures
            return cls(found.script, sources, *mixtures, found.training, saved.finished)

    def save(self, folder: ModelFolder) -> None:
        entries, arrays = [], Arrays()
        for source in self.sources:
            if isinstance(source, StoredSource):
                fields, own = source.pack()
                entries.append(_Entry(source.type, source.name, fields))
                arrays |= prefixed(source.name, own)
        mixtures = self.mixtures, self.corpus_mixtures
        description = _Description(self.training, self.script, *mixtures, entries)
        folder.save(KIND, description, arrays, finished=self.finished)
