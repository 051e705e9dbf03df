"""A corpus as a source."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from birnn.language.sites import Kind, Origin, Site
from birnn.language.sources import base
from birnn.language.sources.base import Batch, Columns, Guide, Proposals, Readings, Scores
from birnn.language.sources.corpus.index import Index, Surroundings, suggest, support
from birnn.language.sources.parallel import in_parallel
from birnn.text.alphabet import Alphabet

# Over the places that have a reading, by how much of the site's context they share with it.
FEATURES = {
    "corpus_context": 0.1,  # the most on the two sides
    "corpus_both": 0.2,  # the most on the shorter side
    "corpus_span": 0.3,  # the longest match, with the reading
    "corpus_votes": 0.0,  # a sum over the places
    "corpus_found": 0.0,
}
_COMPARED = 32  # characters of context on each side
_LISTED = 6

Edges = Callable[[Origin], Sequence[int]]


class CorpusSource(base.Source):
    name = "corpus"

    def __init__(self, index: Index, edges_of: Edges = lambda _: ()) -> None:
        """`edges_of` gives the start and end of each passage that is a site's own, in order."""
        self.index, self._edges_of = index, edges_of

    def prior(self, kind: Kind) -> dict[str, float]:
        return FEATURES

    def view(self, batch: Batch) -> "_View":
        return _View(self.index, batch, self.surroundings(batch.sites, batch.rules.alphabet))

    def surroundings(self, sites: Sequence[Site], alphabet: Alphabet) -> Surroundings:
        texts = [site.context(1 - d)[: -_COMPARED - 1 : -1] for d in (0, 1) for site in sites]
        edges = [self._edges_of(site.origin) for site in sites]
        bounds = np.cumsum([0, *map(len, edges)])
        return Surroundings(
            alphabet.encode(texts).reshape(2, len(sites), -1),
            np.stack([bounds[:-1], bounds[1:]], 1),
            np.array([edge for own in edges for edge in own], np.int64),
        )


class _View(base.View):
    def __init__(self, index: Index, batch: Batch, around: Surroundings) -> None:
        self.index, self.batch, self.around = index, batch, around

    def propose(self, guides: list[Guide], count: int | None = None) -> Proposals:
        spans = np.zeros((len(self.batch.sites), count or _LISTED, 3), np.int64)
        work = partial(suggest, self.index, self.around, self.batch.patterns, spans)
        in_parallel(work, len(spans))
        spell, text = self.batch.rules.alphabet.text, self.index.forward.text
        ranked = (sorted(own, key=lambda span: -span[2]) for own in spans.tolist())
        by_site = [[spell(text[start:end]) for start, end, worth in r if worth] for r in ranked]
        return Proposals(by_site, {})

    def score(self, readings: Readings, so_far: Columns) -> Scores:
        features = np.zeros((len(readings.texts), len(FEATURES)))
        arrays = readings.owners, readings.rows[0], readings.lengths, features
        in_parallel(partial(support, self.index, self.around, *arrays), len(features), part=256)
        return Scores(dict(zip(FEATURES, features.T, strict=True)))
