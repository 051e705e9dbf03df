"""What a source of readings is, and what passes between it and the search."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from birnn.language.rules import Patterns, Rules
from birnn.language.script import Script
from birnn.language.sites import Kind, Site
from birnn.storage import Arrays

Columns = dict[str, np.ndarray]  # named values, for each reading or for each site


@dataclass(frozen=True)
class Batch:
    """Sites of one kind."""

    sites: Sequence[Site]
    rules: Rules

    @property
    def kind(self) -> Kind:
        return self.sites[0].kind

    @cached_property
    def patterns(self) -> Patterns:
        return self.rules.patterns(self.sites)


class Readings:
    """Some readings for each site of a batch, in one flat list."""

    def __init__(self, batch: Batch, by_site: list[list[str]], *, exact: bool = False) -> None:
        """Unless `exact`, a source may stop reading those that fall hopelessly behind."""
        self.batch, self.by_site, self.exact = batch, by_site, exact
        self.texts = [text for texts in by_site for text in texts]
        self.owners = np.repeat(np.arange(len(by_site)), list(map(len, by_site)))
        self.lengths = np.fromiter(map(len, self.texts), np.int64, len(self.texts))

    @cached_property
    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """What each direction reads after its context: each reading, then the text beyond."""
        own = self.batch.rules.alphabet.encode(self.texts)
        beyond = self.batch.patterns.beyond
        rows = np.zeros((2, len(own), own.shape[1] + beyond.shape[2]), np.int32)
        places, lengths = np.arange(own.shape[1]), self.lengths[:, None]
        rows[0, :, : own.shape[1]] = own
        rows[1, :, : own.shape[1]] = np.take_along_axis(own, lengths - 1 - places, 1)
        later = lengths + np.arange(beyond.shape[2])
        rows[:, np.arange(len(own))[:, None], later] = beyond[:, self.owners]
        return rows[0], rows[1]


class Proposals(NamedTuple):
    by_site: list[list[str]]  # best first
    signs: Columns  # for each site: of whether the right reading is among them


@dataclass
class Scores:
    features: Columns
    steps: list[np.ndarray] = field(default_factory=list)  # log-probabilities of `Readings.rows`


class Guide(Protocol):
    """Follows a beam in one direction, and says what it expects next."""

    def expectations(self) -> np.ndarray:
        """A row of log-probabilities for each live beam; at first, for each site.

        Symbols past the last column share it.
        """

    def follow(self, rows: np.ndarray, symbols: np.ndarray) -> None:
        """The live beams are now these earlier ones, each longer by its symbol."""


class View(ABC):
    """A source's work on one batch, so that it reads each site's context once."""

    def guides(self) -> list[Guide]:
        """One for each direction, if it can steer another source's search."""
        return []

    @abstractmethod
    def propose(self, guides: list[Guide], count: int | None = None) -> Proposals:
        """Without `count`, as many readings as are worth scoring."""

    @abstractmethod
    def score(self, readings: Readings, so_far: Columns) -> Scores:
        """`so_far` are the features from the sources before this one."""


class Source(ABC):
    name: str  # which its features start with, if a model can hold several of its class

    def covers(self, kind: Kind) -> bool:
        return True

    @abstractmethod
    def prior(self, kind: Kind) -> dict[str, float]:
        """Its features' weights, before any are fitted."""

    @abstractmethod
    def view(self, batch: Batch) -> View: ...


class StoredSource(Source):
    """One that a model folder holds."""

    type: ClassVar[str]

    @abstractmethod
    def pack(self) -> tuple[object, Arrays]:
        """A dataclass for `model.json`, and arrays for the weights file."""

    @classmethod
    @abstractmethod
    def unpack(cls, name: str, script: Script, fields: Any, arrays: Arrays) -> Self: ...

    @abstractmethod
    def extended(self, script: Script) -> Self:
        """The same knowledge in a script whose alphabet goes on past its own."""


def summed(name: str, directions: Sequence[np.ndarray], lengths: np.ndarray) -> Columns:
    """The mean of the directions' log-probabilities, inside each reading and beyond it."""
    sums = np.zeros((2, len(lengths)))
    for log_probs in directions:
        inside = (log_probs * (np.arange(log_probs.shape[1]) < lengths[:, None])).sum(1)
        sums += inside / 2, (log_probs.sum(1) - inside) / 2
    return {f"{name}_inside": sums[0], f"{name}_beyond": sums[1]}
