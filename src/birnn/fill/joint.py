"""Filling all the gaps of a text together.

Gaps that almost touch are one site and are searched as one. Sites further apart start from the
counts' guesses and take turns, each read again in the light of its neighbours, until none of
them changes. Each turn is one batch over all the texts, and the work is linear in the gaps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from birnn.fill.mixing import Evidence
from birnn.fill.passage import Passage
from birnn.fill.ranking import Ranker
from birnn.fill.sites import Reading, Site

_ROUNDS = 3
_SITES_AT_ONCE = 1024
_NEAR = 24  # a changed guess further from a site than this does not make it worth reading again


@dataclass
class Puzzle:
    passage: Passage
    choices: Mapping[int, Sequence[str]]  # for some slots, the only readings to choose from
    wanted: int
    # For each slot, its readings and their probabilities, best first.
    rankings: dict[int, list[tuple[str, float]]] = field(default_factory=dict)

    def groups(self, word_network: bool) -> list[range]:
        """A word network reads blanks one at a time, and does so better than a joint search."""
        return self.passage.groups(
            [*self.choices, *(self.passage.lone_words() if word_network else ())]
        )


@dataclass
class _Turn:
    puzzle: Puzzle
    group: range
    seen: tuple[str, str] | None = None

    @property
    def offered(self) -> list[Reading]:
        return [(text,) for text in self.puzzle.choices.get(self.group.start, ())]

    def adopt(self, reading: Reading) -> None:
        self.puzzle.passage.guesses[self.group.start : self.group.stop] = reading

    def stale_site(self) -> Site | None:
        """The site, unless its surroundings are as they were when it was last read."""
        site = self.puzzle.passage.site(self.group)
        seen, self.seen = self.seen, (site.before[-_NEAR:], site.after[:_NEAR])
        return None if seen == self.seen else site


def solve(ranker: Ranker, puzzles: Sequence[Puzzle]) -> None:
    """Leave each puzzle with its rankings, and its passage with the best joint reading."""
    texts = [[_Turn(p, group) for group in p.groups(bool(ranker.model.words))] for p in puzzles]
    evens, odds = ([turn for turns in texts for turn in turns[side::2]] for side in (0, 1))
    for turn in (turn for turns in texts if len(turns) > 1 for turn in turns):
        site = turn.puzzle.passage.site(turn.group)
        if guesses := turn.offered or ranker.proposer.first_guess(site):
            turn.adopt(guesses[0])
    for turns in (evens, odds) * _ROUNDS:
        for start in range(0, len(turns), _SITES_AT_ONCE):
            _take(ranker, turns[start : start + _SITES_AT_ONCE])


def _take(ranker: Ranker, turns: list[_Turn]) -> None:
    due = [(turn, site) for turn in turns if (site := turn.stale_site())]
    # Sites of like length share a batch, which saves padding.
    due.sort(key=lambda pair: sum(slot.longest for slot in pair[1].slots))
    wanted = max((turn.puzzle.wanted for turn, _ in due), default=1)
    found = ranker.evidence([site for _, site in due], wanted, [turn.offered for turn, _ in due])
    for (turn, site), evidence in zip(due, found, strict=True):
        if evidence is not None:
            _decide(turn, evidence, ranker.model.mixtures[site.kind].log_probabilities(evidence))


def _decide(turn: _Turn, evidence: Evidence, log_probs: np.ndarray) -> None:
    readings, offered = evidence.shortlist.readings, set(turn.offered)
    probs = np.exp(log_probs).tolist()
    order = [
        i for i in np.argsort(-log_probs, kind="stable") if not offered or readings[i] in offered
    ]
    turn.adopt(readings[order[0]])
    for place, slot in enumerate(turn.group):
        marginals: dict[str, float] = {}
        for index in order:
            text = readings[index][place]
            marginals[text] = marginals.get(text, 0) + probs[index]
        turn.puzzle.rankings[slot] = sorted(marginals.items(), key=lambda item: -item[1])
