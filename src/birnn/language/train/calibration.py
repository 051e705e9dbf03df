"""Fitting each kind of site's mixture, on held-out text that no source has seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

from birnn.language.mixture import Mixture, with_shares
from birnn.language.model import Model
from birnn.language.rules import same_reading
from birnn.language.search import Search
from birnn.language.sites import Kind, Site
from birnn.language.sources.base import Columns, Readings
from birnn.language.sources.corpus import CorpusSource
from birnn.language.train.examples import Example
from birnn.training.progress import Reporter

_PULL_ON_WEIGHTS = 20.0
_PULL_ON_COVERAGE = 8.0
_RESTORATIONS_TO_CUTS = 2.0  # in weight, all together: they are real damage
_MOST_FOR_A_RESTORATION = 6.0  # times the weight of one cut


class Sample(NamedTuple):
    """The evidence for the sites of one kind."""

    features: Columns
    signs: Columns
    owners: np.ndarray  # each reading's site
    right: np.ndarray  # whether it is the answer
    from_corpus: np.ndarray  # whether only the corpus proposed it
    restored: np.ndarray  # for each site: whether it is an editor's restoration

    def importance(self) -> np.ndarray:
        """Of each site."""
        share = _RESTORATIONS_TO_CUTS * np.sum(~self.restored) / max(np.sum(self.restored), 1)
        each = np.where(self.restored, np.clip(share, 1, _MOST_FOR_A_RESTORATION), 1)
        return each / each.mean()

    def without(self, features: Sequence[str]) -> "Sample":
        """As it would be with no corpus."""
        kept = ~self.from_corpus
        own = {name: c[kept] for name, c in self.features.items() if name not in features}
        return self._replace(
            features=own, owners=self.owners[kept], right=self.right[kept], from_corpus=~kept[kept]
        )


def calibrate(
    model: Model, corpus: CorpusSource, examples: dict[Kind, list[Example]], reporter: Reporter
) -> Model:
    """With two sets of mixtures: for its own sources, and for those beside a corpus."""
    search = Search(model.with_corpus(corpus))
    alone = {kind: Mixture.prior(model.sources, kind) for kind in Kind}
    beside = {kind: Mixture.prior(search.model.sources, kind) for kind in Kind}
    total = _letters(example.site for own in examples.values() for example in own)
    with reporter.counting(total, "letters") as advance:
        for kind in reversed(Kind):  # the long gaps, which are most of the work, set the estimate
            if sample := examine(search, examples.get(kind, []), advance):
                alone[kind] = fit(sample.without(list(corpus.prior(kind))), alone[kind])
                beside[kind] = fit(sample, beside[kind])
    return replace(model, mixtures=alone, corpus_mixtures=beside)


@torch.inference_mode()
def examine(
    search: Search, examples: list[Example], advance: Callable[[int], None]
) -> Sample | None:
    """The last of the model's sources is a corpus."""
    parts, sites = [], 0
    for numbers, examination in search.examinations([example.site for example in examples]):
        lists, signs = examination.shortlist()
        advance(_letters(examination.batch.sites))
        readings = Readings(examination.batch, list(map(list, lists)))
        if not readings.texts:
            continue
        right = [
            _is_answer(text, examples[number])
            for number, texts in zip(numbers, lists, strict=True)
            for text in texts
        ]
        proposers = np.array([view for texts in lists for view in texts.values()])
        restored = np.array([examples[number].restored for number in numbers])
        marks = np.array(right), proposers == len(examination.views) - 1, restored
        parts.append(Sample(examination.features(readings), signs, sites + readings.owners, *marks))
        sites += len(numbers)
    if not parts:
        return None
    features, signs, *arrays = zip(*parts, strict=True)
    return Sample(_stacked(features), _stacked(signs), *map(np.concatenate, arrays))


def fit(sample: Sample, prior: Mixture) -> Mixture:
    sites = len(sample.signs["constant"])
    covered = np.bincount(sample.owners, sample.right, sites) > 0
    weights = _fit_weights(sample, covered, prior.weights)
    scores = Mixture(weights, {}).scores(sample.features)
    _, signs = with_shares(scores, sample.features, sample.signs, sample.owners)
    return Mixture(weights, _fit_coverage(signs, covered, sample.importance(), prior.coverage))


def _fit_weights(sample: Sample, covered: np.ndarray, prior: dict[str, float]) -> dict[str, float]:
    """Weights whose softmax over each site's readings favours the answer."""
    kept = covered[sample.owners]
    rows = np.stack(list(sample.features.values()), 1)[kept]
    sites, starts, owners = np.unique(sample.owners[kept], return_index=True, return_inverse=True)
    wrong, importance = np.where(sample.right[kept], 0, -np.inf), sample.importance()[sites]
    start = np.array([prior.get(name, 0.0) for name in sample.features])

    def log_sums(scores: np.ndarray) -> tuple[float, np.ndarray]:
        sums = np.logaddexp.reduceat(scores, starts)
        return sums @ importance, importance[owners] * np.exp(scores - sums[owners]) @ rows

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, distance = rows @ weights, weights - start
        (total, expected), (answered, observed) = log_sums(scores), log_sums(scores + wrong)
        pull = _PULL_ON_WEIGHTS * distance
        return total - answered + pull @ distance / 2, expected - observed + pull

    weights = minimize(loss, start, jac=True, method="BFGS").x if len(rows) else start
    return dict(zip(sample.features, weights.round(4).tolist(), strict=True))


def _fit_coverage(
    signs: Columns, covered: np.ndarray, importance: np.ndarray, prior: dict[str, float]
) -> dict[str, float]:
    """A logistic regression. Each sign is measured from its mean, in units of its spread."""
    rows = np.stack(list(signs.values()), 1)
    start = np.array([prior.get(name, 0.0) for name in signs])
    constant = np.array([name == "constant" for name in signs])
    means, spreads = rows.mean(0) * ~constant, np.sqrt(1 + rows.var(0))
    scaled = (rows - means) / spreads

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pull = rows @ start + scaled @ change, _PULL_ON_COVERAGE * change
        surprise = np.logaddexp(0, np.where(covered, -odds, odds)) @ importance
        return surprise + pull @ change / 2, importance * (expit(odds) - covered) @ scaled + pull

    change = minimize(loss, 0 * start, jac=True, method="BFGS").x / spreads
    weights = start + change - constant * (change @ means)
    return dict(zip(signs, weights.round(4).tolist(), strict=True))


def _letters(sites: Iterable[Site]) -> int:
    return sum(site.longest for site in sites)


def _is_answer(text: str, example: Example) -> bool:
    unit = example.site.slots[0].unit
    return same_reading(unit, text) == same_reading(unit, example.answer)


def _stacked(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
