"""Reading all the gaps of a line together.

Each site is first read blind, with the other gaps as lost text. A site near another is then read
again beside that neighbour's best reading, which counts for as much as the neighbour was sure of
it alone. So two guesses never prove each other. Each pass is one batch over all the lines, and the
work is linear in the gaps.
"""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from birnn.documents import Unit
from birnn.language.lines import CLOSE, Line
from birnn.language.rules import merged, same_reading
from birnn.language.search import Ranking, Search
from birnn.language.sites import Site
from birnn.training.progress import Advance, scaled

_NEAR = 24  # known characters; a neighbour further off does not call for a second reading
_WORTH_TRYING = 0.2  # a near neighbour's probability, for a site to be read beside it
_TRUSTED = 0.5  # a far one's, to be read as text on that occasion
_FIRST_LISTED = 5  # readings from a wider search are ranked after this many


@dataclass(frozen=True)
class Question:
    line: Line
    choices: Mapping[int, Sequence[str]] = field(default_factory=dict)  # a slot's only readings
    also: Mapping[int, str] = field(default_factory=dict)  # a reading to score with a slot's others
    skipped: Collection[int] = ()


class Answer(NamedTuple):
    """For one slot. In an edition, readings that differ only in capitals are one."""

    probabilities: dict[str, float]  # best first
    best: str  # its part of the best reading of the line


@dataclass
class _Turn:
    question: Question
    group: range
    site: Site  # as it was last read
    ranking: Ranking  # of that site
    blind: dict[str, float]  # each possible reading's probability, with no guess for a neighbour
    probabilities: dict[str, float]
    best: str


def solve(
    search: Search, questions: Sequence[Question], wanted: int, advance: Advance
) -> list[dict[int, Answer]]:
    """An answer for each slot that anything fits, with `wanted` readings if there are as many.

    `advance` counts to 1.
    """
    blind = 1 / (1 + _crowded_share(questions))
    lines = _read_blind(search, questions, scaled(advance, blind))
    for parity in (0, 1):
        retries = [retry for turns in lines for retry in _retries(search, turns, parity)]
        _read_again(search, retries, scaled(advance, (1 - blind) / 2))
    turns = [turn for turns in lines for turn in turns]
    tallies = [_by_slot(search, turn.site, turn.probabilities) for turn in turns]
    _lengthen(search, turns, tallies, wanted)
    by_turn = iter(tallies)
    return [
        {
            slot: Answer(dict(sorted(tally.items(), key=lambda item: -item[1])), best)
            for turn in turns
            for slot, tally, best in zip(
                turn.group, next(by_turn), search.rules.split(turn.site, turn.best), strict=True
            )
        }
        for turns in lines
    ]


def _crowded_share(questions: Sequence[Question]) -> float:
    """About how many of the slots will be read twice."""
    lines = [question.line for question in questions]
    near = sum(len(between) <= _NEAR for line in lines for between in line.known[1:-1])
    return near / max(1, sum(len(line.slots) for line in lines))


def _read_blind(
    search: Search, questions: Sequence[Question], advance: Advance
) -> list[list[_Turn]]:
    places = [
        (number, group)
        for number, question in enumerate(questions)
        for group in question.line.groups(alone={*question.choices, *question.skipped})
        if group.start not in question.skipped
    ]
    sites = [questions[number].line.site(group) for number, group in places]
    offered = [
        _offered(questions[n], group, s) for (n, group), s in zip(places, sites, strict=True)
    ]
    lines: list[list[_Turn]] = [[] for _ in questions]
    for (number, group), site, ranking in zip(
        places, sites, search.rank(sites, offered, advance), strict=True
    ):
        question = questions[number]
        if possible := _possible(question, group, ranking):
            total = sum(possible.values()) if group.start in question.choices else 1
            blind = {text: p / (total or 1) for text, p in possible.items()}
            best = max(possible, key=possible.__getitem__)
            lines[number].append(_Turn(question, group, site, ranking, blind, possible, best))
    return lines


class _Retry(NamedTuple):
    turn: _Turn
    site: Site
    trust: float  # the probability that the neighbours' readings in it are right
    must_agree: bool  # the blanks of a phrase are all filled, so they have to make sense together


def _retries(search: Search, turns: list[_Turn], parity: int) -> Iterator[_Retry]:
    if len(turns) < 2:
        return
    line, trust = turns[0].question.line, [turn.blind.get(turn.best, 0) for turn in turns]
    guesses = [dict(zip(t.group, search.rules.split(t.site, t.best), strict=True)) for t in turns]
    trusted = {
        slot: text
        for own, share in zip(guesses, trust, strict=True)
        for slot, text in own.items()
        if share >= _TRUSTED
    }
    for place in range(parity, len(turns), 2):
        group, near, must_agree = turns[place].group, [], False
        for other, between in ((place - 1, group.start), (place + 1, group.stop)):
            if not 0 <= other < len(turns) or between not in _ends(turns[other].group):
                continue
            apart, pair = len(line.known[between]), line.slots[between - 1 : between + 1]
            is_phrase = apart <= CLOSE and all(slot.unit is Unit.WORD for slot in pair)
            if is_phrase or (apart <= _NEAR and trust[other] >= _WORTH_TRYING):
                near.append(other)
                must_agree |= is_phrase
        if near:
            site = line.site(group, ChainMap(*(guesses[other] for other in near), trusted))
            yield _Retry(turns[place], site, prod(trust[other] for other in near), must_agree)


def _read_again(search: Search, retries: list[_Retry], advance: Advance) -> None:
    offered = [_offered(retry.turn.question, retry.turn.group, retry.site) for retry in retries]
    rankings = search.rank([retry.site for retry in retries], offered, advance)
    for (turn, site, trust, must_agree), ranking in zip(retries, rankings, strict=True):
        if beside := _possible(turn.question, turn.group, ranking):
            mixed = {text: (1 - trust) * p for text, p in turn.probabilities.items()}
            for text, probability in beside.items():
                mixed[text] = mixed.get(text, 0) + trust * probability
            deciding = beside if must_agree else mixed
            turn.best, turn.probabilities = max(deciding, key=deciding.__getitem__), mixed
            if site.kind is turn.site.kind and trust >= _TRUSTED:
                turn.site, turn.ranking = site, ranking


def _lengthen(
    search: Search, turns: list[_Turn], tallies: list[list[dict[str, float]]], wanted: int
) -> None:
    """Add readings to short lists, in a way that no score depends on how many were wanted."""
    short = [
        (turn, own)
        for turn, own in zip(turns, tallies, strict=True)
        if turn.group.start not in turn.question.choices and min(map(len, own)) < wanted
    ]
    sites, rankings = [turn.site for turn, _ in short], [turn.ranking for turn, _ in short]
    for (turn, own), more in zip(short, search.further(sites, rankings, 3 * wanted), strict=True):
        unexplained = max(1 - sum(turn.probabilities.values()), 0)
        ceilings = [sorted(tally.values(), reverse=True)[:_FIRST_LISTED][-1] for tally in own]
        keys = [{_key(turn.site, text) for text in tally} for tally in own]
        for place, (reading, probability) in enumerate(more.items(), 1):
            probability = min(probability, unexplained / (place * (place + 1)))
            texts = search.rules.split(turn.site, reading)
            for tally, listed, text, ceiling in zip(own, keys, texts, ceilings, strict=True):
                if _key(turn.site, text) not in listed:
                    listed.add(_key(turn.site, text))
                    tally[text] = min(probability, ceiling)


def _by_slot(search: Search, site: Site, probabilities: dict[str, float]) -> list[dict[str, float]]:
    unit = site.slots[0].unit
    if not site.between and unit is not Unit.LETTERS:
        return [dict(probabilities)]
    by_slot = zip(*(search.rules.split(site, reading) for reading in probabilities), strict=True)
    return [merged(unit, zip(texts, probabilities.values(), strict=True)) for texts in by_slot]


def _key(site: Site, text: str) -> str:
    return same_reading(site.slots[0].unit, text)


def _offered(question: Question, group: range, site: Site) -> Sequence[str]:
    if all(slot in question.also for slot in group):
        return [site.joined([question.also[slot] for slot in group])]
    return question.choices.get(group.start, ())


def _possible(question: Question, group: range, ranking: Ranking) -> dict[str, float]:
    if (choices := question.choices.get(group.start)) is None:
        return ranking.probabilities
    return {text: ranking.probabilities[text] for text in choices}


def _ends(group: range) -> tuple[int, int]:
    return group.start, group.stop
