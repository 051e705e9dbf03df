"""Fitting each kind of gap's mixture on held-out text that neither counts nor network have seen."""

from collections.abc import Sequence

import numpy as np

from birnn.fill.cutting import Cut, cut_gaps
from birnn.fill.mixing import DOUBTS, FEATURES, Evidence, Mixture, vector
from birnn.fill.model import Model
from birnn.fill.ranking import Ranker
from birnn.fill.sites import Kind

# Where a fit starts, and what it is drawn back to when there is little held-out text.
_PRIOR = Mixture(
    weights={
        "counts_inside": 0.2,
        "counts_beyond": 0.2,
        "network_inside": 0.3,
        "network_beyond": 0.3,
        "blend_inside": 0.4,
        "blend_beyond": 0.4,
        "head": 0.1,
    },
    listed={"constant": 1.5, "entropy": -0.5, "left_out": -0.4, "lost": -1.0},
)
_WORD_PRIOR = Mixture(
    weights={
        "counts_inside": 0.1,
        "counts_beyond": 0.05,
        "network_inside": 0.25,
        "network_beyond": 0.55,
        "head": 0.5,
        "spelling": 0.15,
    },
    listed={"named": 1.0},
)
_PULL_ON_WEIGHTS = 20.0
_PULL_ON_LISTED = 0.5


def priors(word_network: bool) -> dict[Kind, Mixture]:
    return dict.fromkeys(Kind, _PRIOR) | ({Kind.WORD: _WORD_PRIOR} if word_network else {})


def calibrate(model: Model, lines: Sequence[str], gaps: int, seed: int) -> dict[Kind, Mixture]:
    """`gaps` is how many to cut of each kind."""
    ranker = Ranker(model)
    return {
        kind: fit(*examine(ranker, cut_gaps(model.script, lines, kind, gaps, seed)), prior)
        for kind, prior in priors(model.words is not None).items()
    }


def examine(ranker: Ranker, cuts: list[Cut]) -> tuple[list[Evidence], list[int | None]]:
    """Each gap's evidence, and where its answer stands in the shortlist, if it was found."""
    evidence, places = [], []
    for cut, found in zip(cuts, ranker.evidence([cut.site for cut in cuts]), strict=True):
        if found is not None:
            readings = found.shortlist.readings
            evidence.append(found)
            places.append(readings.index((cut.answer,)) if (cut.answer,) in readings else None)
    return evidence, places


def fit(evidence: list[Evidence], places: list[int | None], prior: Mixture) -> Mixture:
    answered = [(e.features, p) for e, p in zip(evidence, places, strict=True) if p is not None]
    weights = _fit_choices(answered, vector(prior.weights, FEATURES), _PULL_ON_WEIGHTS)
    # Whether the answer is listed is a choice between two rows: the doubts, and zeros.
    doubts = [e.doubts(e.features @ weights) for e in evidence]
    outcomes = [(np.stack([d, 0 * d]), int(p is None)) for d, p in zip(doubts, places, strict=True)]
    listed = _fit_choices(outcomes, vector(prior.listed, DOUBTS), _PULL_ON_LISTED)
    return Mixture(_named(FEATURES, weights), _named(DOUBTS, listed))


def _fit_choices(
    choices: list[tuple[np.ndarray, int]], prior: np.ndarray, pull: float
) -> np.ndarray:
    """Weights whose softmax over each set of rows favours the chosen one, by Newton's method."""
    if not choices:
        return prior
    # Measured from the chosen row, a set's loss is just the log-sum-exp of its scores.
    rows = np.concatenate([features - features[chosen] for features, chosen in choices])
    sizes = [len(features) for features, _ in choices]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights: np.ndarray) -> float:
        distance = np.sum((weights - prior) ** 2)
        return np.logaddexp.reduceat(rows @ weights, starts).sum() + pull * distance / 2

    weights = prior
    for _ in range(20):
        scores = rows @ weights
        weighted = (
            rows * np.exp(scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes))[:, None]
        )
        means = np.add.reduceat(weighted, starts)
        curvature = rows.T @ weighted - means.T @ means + pull * np.eye(len(prior))
        step = np.linalg.solve(curvature, means.sum(0) + pull * (weights - prior))
        weights = min((weights - step / 4**halving for halving in range(4)), key=loss)
        if np.abs(step).max() < 1e-4:
            break
    return weights


def _named(names: tuple[str, ...], values: np.ndarray) -> dict[str, float]:
    return dict(zip(names, values.round(4).tolist(), strict=True))
