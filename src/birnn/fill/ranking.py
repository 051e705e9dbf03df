"""The search: shortlist each site's readings cheaply, then have the network score them."""

from collections.abc import Iterator, Sequence

import torch

from birnn.fill.mixing import Evidence
from birnn.fill.model import Model
from birnn.fill.proposals import Proposer
from birnn.fill.scoring import NetworkScorer
from birnn.fill.sites import Reading, Site

_SITES_A_BATCH = 128


class Ranker:
    def __init__(self, model: Model, markup: str = "") -> None:
        self.model = model
        self.proposer = Proposer(model.script, model.counts, markup)

    def evidence(
        self, sites: Sequence[Site], wanted: int = 1, offered: Sequence[Sequence[Reading]] = ()
    ) -> Iterator[Evidence | None]:
        """For each site, or None if nothing fits it. `offered` readings are scored as well."""
        offered = offered or [()] * len(sites)
        for start in range(0, len(sites), _SITES_A_BATCH):
            part = slice(start, start + _SITES_A_BATCH)
            yield from self._batch(sites[part], wanted, offered[part])

    @torch.inference_mode()
    def _batch(
        self, sites: Sequence[Site], wanted: int, offered: Sequence[Sequence[Reading]]
    ) -> list[Evidence | None]:
        scorer = NetworkScorer(self.model.network, self.model.script.alphabet, sites)
        lists = [
            self.proposer.shortlist(site, head, wanted, extra)
            for site, head, extra in zip(sites, scorer.heads(), offered, strict=True)
        ]
        spans = [list(map(site.span, s.readings)) for site, s in zip(sites, lists, strict=True)]
        by_network = [
            scorer.log_probs(
                direction,
                [
                    site.continuations(texts, direction)
                    for site, texts in zip(sites, spans, strict=True)
                ],
            )
            for direction in (0, 1)
        ]
        return [
            Evidence.of(site, shortlist, self.proposer.log_probs(site, shortlist.readings), network)
            if shortlist.readings
            else None
            for site, shortlist, *network in zip(sites, lists, *by_network, strict=True)
        ]
