"""From the evidence for each reading to its probability.

Listed readings share their probability by a weighted sum of their features. A second, logistic
model says how likely it is that the right reading is listed at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from birnn.language.evidence import BLEND
from birnn.language.sites import Kind
from birnn.language.sources.base import Columns, Source

_BINS = 10

_COVERAGE = {"constant": 1.5, "entropy": -0.5, "left_out": -0.4, "lost": -1.0}
_COVERAGE_OF_KIND = {Kind.WORD: {"named": 1.0}, Kind.UNKNOWN: _COVERAGE | {"constant": -1.0}}


@dataclass(frozen=True)
class Mixture:
    """Weights by name. A missing one is zero."""

    weights: dict[str, float]  # of a reading's features
    coverage: dict[str, float]  # of a site's signs

    @classmethod
    def prior(cls, sources: Sequence[Source], kind: Kind) -> "Mixture":
        """Where a fit starts, and what it is drawn back to when there is little held-out text."""
        weights = dict(BLEND)
        for source in sources:
            weights |= source.prior(kind) if source.covers(kind) else {}
        return cls(weights, _COVERAGE_OF_KIND.get(kind, _COVERAGE))

    def scores(self, features: Columns) -> np.ndarray:
        return _weighted(features, self.weights)

    def log_totals(self, features: Columns, signs: Columns, owners: np.ndarray) -> np.ndarray:
        """For each site, the log-sum of the scores of all its readings, listed or not."""
        log_sums, signs = with_shares(self.scores(features), features, signs, owners)
        return log_sums + np.logaddexp(0, -_weighted(signs, self.coverage))


def with_shares(
    scores: np.ndarray, features: Columns, signs: Columns, owners: np.ndarray
) -> tuple[np.ndarray, Columns]:
    """The log-sum of each site's scores; and its signs, with those that the scores give."""
    sites = len(signs["constant"])
    log_sums = np.full(sites, -np.inf)
    np.logaddexp.at(log_sums, owners, scores)
    log_shares = scores - log_sums[owners]
    shares = np.exp(log_shares)
    averaged = {"entropy": -log_shares} | {f"mean_{name}": c for name, c in features.items()}
    means = {name: np.bincount(owners, shares * c, sites) for name, c in averaged.items()}
    if "informed" in features:
        mass = np.bincount(owners, np.exp(features["informed"]), sites).clip(1e-4, 0.99)
        means["mass"] = np.log(mass / (1 - mass))
    return log_sums, signs | means


def _weighted(columns: Columns, weights: dict[str, float]) -> np.ndarray:
    return np.array([weights.get(name, 0.0) for name in columns]) @ np.array([*columns.values()])


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(bins))
