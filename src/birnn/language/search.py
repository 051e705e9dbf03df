"""Sites in, each one's readings and their probabilities out."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from birnn.language.evidence import Examination
from birnn.language.model import Model
from birnn.language.rules import Rules
from birnn.language.sites import Kind, Site
from birnn.language.sources.base import Batch, Readings
from birnn.training.progress import Advance, unheard

_SITES_A_BATCH = 128


class Ranking(NamedTuple):
    """Probabilities allow for readings that are not listed, so they sum to less than one."""

    probabilities: dict[str, float]
    log_total: float  # of the scores that they are shares of


class Search:
    def __init__(self, model: Model, markup: str = "") -> None:
        self.model, self.rules = model, Rules(model.script, markup)

    @torch.inference_mode()
    def rank(
        self,
        sites: Sequence[Site],
        offered: Sequence[Sequence[str]] = (),
        advance: Advance = unheard,
    ) -> list[Ranking]:
        """Each site's shortlist, and its `offered` readings. `advance` counts to 1."""
        found: dict[int, Ranking] = {}
        letters = sum(site.longest for site in sites)
        if not sites:
            advance(1)
        for numbers, examination in self.examinations(sites):
            own = [offered[number] if offered else () for number in numbers]
            found |= zip(numbers, self._rank(examination, own), strict=True)
            advance(sum(site.longest for site in examination.batch.sites) / letters)
        return [found[number] for number in range(len(sites))]

    @torch.inference_mode()
    def further(
        self, sites: Sequence[Site], rankings: Sequence[Ranking], count: int
    ) -> list[dict[str, float]]:
        """More readings than the rankings have, in the order found, on the same scale."""
        found: dict[int, dict[str, float]] = {}
        for numbers, examination in self.examinations(sites):
            known = [rankings[number].probabilities for number in numbers]
            scored = self._beside(examination, examination.further(count), known)
            for number, scores, listed in zip(numbers, scored, known, strict=True):
                total = rankings[number].log_total
                new = {text: min(s, total) for text, s in scores.items() if text not in listed}
                found[number] = _probabilities(new, total)
        return [found[number] for number in range(len(sites))]

    def examinations(self, sites: Sequence[Site]) -> Iterator[tuple[list[int], Examination]]:
        """Sites of one kind and of like length share a batch, which saves padding."""
        by_kind: dict[Kind, list[int]] = {}
        for number in sorted(range(len(sites)), key=lambda number: sites[number].longest):
            by_kind.setdefault(sites[number].kind, []).append(number)
        for numbers in by_kind.values():
            for start in range(0, len(numbers), _SITES_A_BATCH):
                part = numbers[start : start + _SITES_A_BATCH]
                batch = Batch([sites[number] for number in part], self.rules)
                yield part, Examination(self.model.sources, batch)

    def _rank(self, examination: Examination, offered: list[Sequence[str]]) -> Iterator[Ranking]:
        batch, mixture = examination.batch, self.model.mixtures[examination.batch.kind]
        lists, signs = examination.shortlist()
        readings = Readings(batch, list(map(list, lists)))
        features = examination.features(readings)
        totals = mixture.log_totals(features, signs, readings.owners).tolist()
        listed = _by_site(readings, mixture.scores(features))
        asked = self._beside(examination, offered, listed)
        for scores, own, total in zip(listed, asked, totals, strict=True):
            if own:  # they draw on the share that the shortlist leaves unexplained
                scores |= own
                total = max(total, np.logaddexp.reduce(list(scores.values())))
            yield Ranking(_probabilities(scores, total), total)

    def _beside(
        self,
        examination: Examination,
        lists: Sequence[Sequence[str]],
        rivals: list[dict[str, float]],
    ) -> list[dict[str, float]]:
        """Exact scores. The best rival goes with them, since a source may place readings by it."""
        if not any(lists):
            return [{} for _ in lists]
        favourites = (heapq.nlargest(1, scores, key=scores.__getitem__) for scores in rivals)
        by_site = [
            list(dict.fromkeys([*texts, *favourite])) if texts else []
            for texts, favourite in zip(lists, favourites, strict=True)
        ]
        readings = Readings(examination.batch, by_site, exact=True)
        mixture = self.model.mixtures[examination.batch.kind]
        return _by_site(readings, mixture.scores(examination.features(readings)))


def _by_site(readings: Readings, scores: np.ndarray) -> list[dict[str, float]]:
    values = iter(scores.tolist())
    return [dict(zip(texts, values, strict=False)) for texts in readings.by_site]


def _probabilities(scores: dict[str, float], total: float) -> dict[str, float]:
    return {text: math.exp(score - total) for text, score in scores.items()}
