"""From the evidence for each reading to its probability.

Listed readings share their probability by a weighted sum of log-probabilities. A second, logistic
model says how likely it is that the right reading is listed at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from birnn.fill.heads import Head
from birnn.fill.proposals import Shortlist
from birnn.fill.sites import Site

# Each source is a sum over both directions, taken apart for the gap and for the text beyond it.
SOURCES = ("counts", "network", "blend")
_SUMS = tuple(f"{source}_{part}" for source in SOURCES for part in ("inside", "beyond"))
WORD_FEATURES = ("words_head", "words_inside", "words_beyond")  # from the word network
FEATURES = (*_SUMS, "head", "length", *WORD_FEATURES)
DOUBTS = ("constant", "entropy", "left_out", "lost")


@dataclass(frozen=True)
class Evidence:
    site: Site
    shortlist: Shortlist
    features: np.ndarray  # a row for each reading

    @classmethod
    def of(
        cls,
        site: Site,
        shortlist: Shortlist,
        counts: list[np.ndarray],
        network: Sequence[np.ndarray],
        head: Head | None,
        words: np.ndarray | None,
    ) -> "Evidence":
        """`counts` and `network` are each direction's log-probabilities, character by character."""
        spans = list(map(site.span, shortlist.readings))
        lengths = np.array(list(map(len, spans)))
        sums = np.zeros((len(spans), len(SOURCES), 2))
        for by_counts, padded in zip(counts, network, strict=True):
            by_network = padded[:, : by_counts.shape[1]]
            blend = np.logaddexp(by_counts, by_network) - np.log(2)
            inside = np.arange(by_counts.shape[1]) < lengths[:, None]
            parts = np.stack([inside, ~inside]).astype(np.float64)
            sums += np.einsum("src,prc->rsp", np.stack([by_counts, by_network, blend]), parts) / 2
        features = np.column_stack(
            [
                sums.reshape(len(spans), -1),
                head.log_probs(spans) if head else np.zeros(len(spans)),
                lengths,
                np.zeros((len(spans), len(WORD_FEATURES))) if words is None else words,
            ]
        )
        return cls(site, shortlist, features)

    def doubts(self, scores: np.ndarray) -> np.ndarray:
        """Signs that the right reading is not among those searched."""
        log_shares = scores[: self.shortlist.searched]
        log_shares = log_shares - np.logaddexp.reduce(log_shares)
        entropy = -np.sum(np.exp(log_shares) * log_shares)
        left_out = np.log(self.shortlist.left_out + 1e-3)
        return np.array([1, entropy, left_out, np.log(self.site.fewest_lost)])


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
