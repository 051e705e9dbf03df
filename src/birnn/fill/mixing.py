"""From the evidence for each reading to its probability.

Listed readings share their probability by a weighted sum of log-probabilities. A second, logistic
model says how likely it is that the right reading is listed at all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from birnn.fill.proposals import Shortlist
from birnn.fill.sites import Kind, Site

Columns = dict[str, np.ndarray]  # some of FEATURES, for each reading

# Each source is a mean of both directions, taken apart for the gap and for the text beyond it.
SOURCES = ("counts", "network", "blend")
_PARTS = ("inside", "beyond")
FEATURES = (*(f"{s}_{part}" for s in SOURCES for part in _PARTS), "head", "length", "spelling")
DOUBTS = ("constant", "entropy", "left_out", "lost", "named")


def summed(source: str, directions: Sequence[np.ndarray], lengths: np.ndarray) -> Columns:
    """From each direction's log-probabilities: a row for each reading, a column for each step."""
    sums = np.zeros((2, len(lengths)))
    for log_probs in directions:
        inside = np.arange(log_probs.shape[1]) < lengths[:, None]
        sums += np.einsum("rc,prc->pr", log_probs, [inside, ~inside], dtype=np.float64) / 2
    return {f"{source}_{part}": column for part, column in zip(_PARTS, sums, strict=True)}


@dataclass(frozen=True)
class Evidence:
    site: Site
    shortlist: Shortlist
    features: np.ndarray  # a row for each reading

    @classmethod
    def of(cls, site: Site, shortlist: Shortlist, columns: Mapping[str, np.ndarray]) -> "Evidence":
        features = np.zeros((len(shortlist.readings), len(FEATURES)))
        for name, column in columns.items():
            features[:, FEATURES.index(name)] = column
        return cls(site, shortlist, features)

    def doubts(self, scores: np.ndarray) -> np.ndarray:
        """Signs that the right reading is not among those searched."""
        log_shares = scores[: self.shortlist.searched]
        log_shares = log_shares - np.logaddexp.reduce(log_shares)
        entropy = -np.sum(np.exp(log_shares) * log_shares)
        left_out = np.log(self.shortlist.left_out + 1e-3)
        return np.array([1, entropy, left_out, np.log(self.site.fewest_lost), self._named()])

    def _named(self) -> float:
        """The head's log-odds that a blank is a searched word, and not a name, say."""
        if self.site.kind is not Kind.WORD:
            return 0
        head = self.features[: self.shortlist.searched, FEATURES.index("head")]
        share = np.exp(head).sum().clip(0.005, 0.995)
        return np.log(share / (1 - share))


@dataclass(frozen=True)
class Mixture:
    weights: dict[str, float]  # by FEATURES; a missing one is zero
    listed: dict[str, float]  # by DOUBTS

    def scores(self, evidence: Evidence) -> np.ndarray:
        return evidence.features @ vector(self.weights, FEATURES)

    def log_probabilities(self, evidence: Evidence) -> np.ndarray:
        """Readings that were asked for draw on the share that the search leaves unexplained."""
        scores = self.scores(evidence)
        total = np.logaddexp.reduce(scores)
        if searched := evidence.shortlist.searched:
            odds = evidence.doubts(scores) @ vector(self.listed, DOUBTS)
            total = max(total, np.logaddexp.reduce(scores[:searched]) + np.logaddexp(0, -odds))
        return scores - total


def vector(values: dict[str, float], names: tuple[str, ...]) -> np.ndarray:
    return np.array([values.get(name, 0.0) for name in names], np.float64)
