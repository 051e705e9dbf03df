"""The search: shortlist each site's readings cheaply, then have a network score them."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
import torch

from birnn.fill.mixing import Evidence, summed
from birnn.fill.model import Model
from birnn.fill.proposals import Proposer
from birnn.fill.scoring import CharacterScorer
from birnn.fill.sites import Kind, Reading, Site
from birnn.fill.words.scoring import WordScorer
from birnn.text.streams import in_parts

_SITES_A_BATCH = 128


class Ranker:
    def __init__(self, model: Model, markup: str = "") -> None:
        self.model = model
        self.proposer = Proposer(model.script, model.counts, markup)

    def evidence(
        self, sites: Sequence[Site], wanted: int = 1, offered: Sequence[Sequence[Reading]] = ()
    ) -> list[Evidence | None]:
        """For each site, or None if nothing fits it. `offered` readings are scored as well."""
        offered = offered or [()] * len(sites)
        found: dict[int, Evidence | None] = {}
        with torch.inference_mode():
            for numbers, scorer in self._batches(sites):
                evidence = self._examine(scorer, wanted, [offered[number] for number in numbers])
                found |= zip(numbers, evidence, strict=True)
        return [found[number] for number in range(len(sites))]

    def _batches(
        self, sites: Sequence[Site]
    ) -> Iterator[tuple[list[int], CharacterScorer | WordScorer]]:
        """Beside a word network, the character network adds nothing to a whole-word blank."""
        model, every = self.model, range(len(sites))
        if model.words:
            blanks = (number for number in every if sites[number].kind is Kind.WORD)
            for numbers in in_parts(blanks, lambda _: 1, _SITES_A_BATCH):
                yield numbers, WordScorer(model.words, [sites[number] for number in numbers])
        rest = (n for n in every if not (model.words and sites[n].kind is Kind.WORD))
        for numbers in in_parts(rest, lambda _: 1, _SITES_A_BATCH):
            part = [sites[number] for number in numbers]
            yield numbers, CharacterScorer(model.network, model.script, part)

    def _examine(
        self, scorer: CharacterScorer | WordScorer, wanted: int, offered: list[Sequence[Reading]]
    ) -> Iterator[Evidence | None]:
        sites, heads, proposer = scorer.sites, scorer.heads(), self.proposer
        efforts = map(scorer.effort, sites)
        lists = list(map(proposer.shortlist, sites, efforts, heads, repeat(wanted), offered))
        spans = [list(map(site.span, s.readings)) for site, s in zip(sites, lists, strict=True)]
        by_network = zip(*(scorer.log_probs(direction, spans) for direction in (0, 1)), strict=True)
        views = zip(sites, lists, spans, heads, by_network, strict=True)
        for number, (site, shortlist, texts, head, network) in enumerate(views):
            if not texts:
                yield None
                continue
            by_counts = proposer.log_probs(site, shortlist.readings)
            lengths = np.array(list(map(len, texts)))
            columns = summed("counts", by_counts, lengths) | {"length": lengths}
            if head:
                columns["head"] = head.log_probs(texts)
            columns |= scorer.columns(number, texts, network, by_counts, columns)
            yield Evidence.of(site, shortlist, columns)
