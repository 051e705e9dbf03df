"""What the sources make of a batch of sites: a shortlist of readings, and features for each."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from birnn.language.rules import FREE
from birnn.language.sites import Kind, Site
from birnn.language.sources.base import Batch, Columns, Readings, Source, summed

BLEND = {"blend_inside": 0.4, "blend_beyond": 0.4}  # the features' weights before any fit
_SEARCHED_FURTHER = 200


class Examination:
    """Each source that covers the batch reads its contexts once, for all that is asked here."""

    def __init__(self, sources: Sequence[Source], batch: Batch) -> None:
        self.batch = batch
        self.views = [source.view(batch) for source in sources if source.covers(batch.kind)]

    def shortlist(self) -> tuple[list[dict[str, int]], Columns]:
        """Each site's readings, with the number of the first view to propose each; and signs."""
        lists: list[dict[str, int]] = [{} for _ in self.batch.sites]
        signs, admits = _signs(self.batch), self.batch.rules.admits
        for number, view in enumerate(self.views):
            guides = next(filter(None, (other.guides() for other in self.views)), [])
            proposals = view.propose(guides)
            signs |= proposals.signs
            for site, listed, texts in zip(self.batch.sites, lists, proposals.by_site, strict=True):
                listed.update((t, number) for t in texts if t not in listed and admits(site, t))
        return lists, signs

    def further(self, count: int) -> list[list[str]]:
        """More readings, from each source in turn. A longer list starts with a shorter one."""
        proposed = (view.propose([], _SEARCHED_FURTHER).by_site for view in self.views)
        lists = []
        for site, *by_view in zip(self.batch.sites, *proposed, strict=True):
            texts: dict[str, None] = {}
            for text in filter(None, chain.from_iterable(zip_longest(*by_view))):
                if len(texts) == count:
                    break
                if self.batch.rules.admits(site, text):
                    texts[text] = None
            lists.append(list(texts))
        return lists

    def features(self, readings: Readings) -> Columns:
        lengths, steps = readings.lengths, []
        features = {"length": lengths.astype(np.float64), "log_length": np.log1p(lengths)}
        if not readings.texts:
            return features
        patterns = self.batch.patterns
        costs = (patterns.costs[patterns.units[readings.owners], r[:, 0]] for r in readings.rows)
        # Editors mostly put a space outside their brackets.
        features["free_ends"] = np.array([cost == FREE for cost in costs], np.float64).sum(0)
        for view in self.views:
            scores = view.score(readings, features)
            features |= scores.features
            steps += [scores.steps] if scores.steps else []
        if len(steps) > 1:  # a symbol that one source is sure of need not surprise the other
            blend = np.log(np.exp(steps).mean(0).clip(min=1e-30))
            features |= summed("blend", blend, lengths)
            # The side with more text says how likely the reading is, and that it ends there.
            sides = np.array([len(s.after) > len(s.before) for s in self.batch.sites], int)
            own = blend[sides[readings.owners], np.arange(len(lengths))]
            features["informed"] = (own * (np.arange(own.shape[1]) <= lengths[:, None])).sum(1)
        return features


def _signs(batch: Batch) -> Columns:
    """What the sites themselves say."""
    sites, in_word = batch.sites, batch.rules.script.in_word
    signs = {
        "constant": np.ones(len(sites)),
        "lost": np.log([max(1, sum(slot.shortest for slot in site.slots)) for site in sites]),
        "gaps": np.log([len(site.slots) for site in sites]),
        "broken": np.array([in_word(s.before[-1]) + in_word(s.after[0]) for s in sites], float),
    }
    if batch.kind in (Kind.UNKNOWN, Kind.PART):
        signs["edges"] = np.array(list(map(_edges, sites)), float)
    return signs


def _edges(site: Site) -> int:
    """On how many sides there is next to no text, to say how much is lost."""
    return (len(site.before.strip()) <= 1) + (len(site.after.strip()) <= 1)
