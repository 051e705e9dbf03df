"""Completing the words at the broken edges of a loss, whatever else was lost with them."""

from collections.abc import Sequence
from typing import NamedTuple

from birnn.documents import Proposal, Unit
from birnn.fill.joint import Answer
from birnn.language.lines import Line, rest_of_words
from birnn.language.rules import merged, same_reading
from birnn.language.search import Search
from birnn.language.sites import Site

_WORTH_LISTING = 0.1  # for any but an edge's best, or they would crowd out the whole readings
_SETTLED = 0.9  # a whole reading's probability, beside which a partial one has nothing to add


class Partial(NamedTuple):
    proposal: Proposal  # as the model reads it
    probability: float
    site: Site


class _Edge(NamedTuple):
    line: int
    slot: int
    opens_at_start: bool
    share: float  # the probability that the broken word ends within the loss
    implied: dict[str, float]  # for each rest of that word, the best whole reading's with it


def partial_readings(
    search: Search, lines: Sequence[Line], answers: Sequence[dict[int, Answer]]
) -> list[dict[int, list[Partial]]]:
    """For each line's gaps of unknown length in an edition."""
    edges: list[_Edge] = []
    sites = []
    for number, (line, own) in enumerate(zip(lines, answers, strict=True)):
        for slot, (wholes, _) in own.items():
            is_open = line.slots[slot].unit is Unit.LETTERS and not line.slots[slot].stated
            if not is_open or max(wholes.values()) >= _SETTLED:
                continue
            broken = line.broken_words(slot)
            # Between two broken edges, the loss may lie inside a single word.
            inside = {t for t in wholes if all(broken) and all(map(line.script.in_word, t))}
            share = 1 - sum(p for text, p in wholes.items() if text in inside)
            for opens_at_start, site in zip((False, True), broken, strict=True):
                if site:
                    implied = {
                        _key(rest_of_words(line.script, text)[opens_at_start]): p
                        for text, p in reversed(wholes.items())
                        if text not in inside
                    }
                    edges.append(_Edge(number, slot, opens_at_start, share, implied))
                    sites.append(site)
    found: list[dict[int, list[Partial]]] = [{} for _ in lines]
    for (number, slot, at_start, share, implied), site, ranking in zip(
        edges, sites, search.rank(sites), strict=True
    ):
        shares = ((text, share * p) for text, p in ranking.probabilities.items())
        rests = merged(Unit.LETTERS, shares)
        best = max(filter(None, rests), key=rests.__getitem__, default=None)
        found[number].setdefault(slot, []).extend(
            Partial(Proposal(text, at_start, not at_start), p, site)
            for text, p in rests.items()
            if text == best or (text and p >= _WORTH_LISTING)
            if p >= implied.get(_key(text), 0)  # or it would say less, and seem less sure of it
        )
    return found


def _key(text: str) -> str:
    return same_reading(Unit.LETTERS, text)
