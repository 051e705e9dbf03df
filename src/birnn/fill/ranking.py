"""The search: shortlist each site's readings cheaply, then have the networks score them."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import torch

from birnn.fill.mixing import Evidence
from birnn.fill.model import Model
from birnn.fill.proposals import Proposer
from birnn.fill.scoring import NetworkScorer
from birnn.fill.sites import Kind, Reading, Site
from birnn.fill.words.scoring import WordScorer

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
        model, proposer = self.model, self.proposer
        scorer = NetworkScorer(model.network, model.script, sites)
        heads = scorer.heads()
        blanks = [number for number, site in enumerate(sites) if site.kind is Kind.WORD]
        guides, word_scorer = dict(enumerate(heads)), None
        if blanks and model.words:
            word_scorer = WordScorer(model.words, [sites[number] for number in blanks])
            guides |= zip(blanks, word_scorer.blanks, strict=True)
        lists = list(map(proposer.shortlist, sites, guides.values(), repeat(wanted), offered))
        spans = [list(map(site.span, s.readings)) for site, s in zip(sites, lists, strict=True)]
        forward, backward = (
            scorer.log_probs(
                direction, list(map(Site.continuations, sites, spans, repeat(direction)))
            )
            for direction in (0, 1)
        )
        by_words = word_scorer.features([spans[number] for number in blanks]) if word_scorer else []
        words = dict(zip(blanks, by_words, strict=False))
        return [
            Evidence.of(
                site,
                shortlist,
                proposer.log_probs(site, shortlist.readings),
                (forward[number], backward[number]),
                heads[number],
                words.get(number),
            )
            if shortlist.readings
            else None
            for number, (site, shortlist) in enumerate(zip(sites, lists, strict=True))
        ]
