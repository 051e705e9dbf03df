"""Held-out sites with their answers: gaps cut at random, and the editors' own restorations."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from birnn.documents.passage import Passage, Unit
from birnn.language.cutting import CUT, Cutter
from birnn.language.hiding import Exercise, hide_restorations
from birnn.language.lines import Line, inner, rest_of_words
from birnn.language.rules import length_of
from birnn.language.script import Script
from birnn.language.sites import Kind, Site


class Example(NamedTuple):
    site: Site
    answer: str
    restored: bool = False  # by an editor, and not cut at random


def examples(
    script: Script,
    lines: Sequence[str],
    restored: Sequence[Passage],
    unit: Unit,
    count: int,
    seed: int,
) -> dict[Kind, list[Example]]:
    """About `count` cuts of each kind, and up to as many restorations."""
    cutter = Cutter(script, [Passage("", [line], []) for line in lines], unit, seed)
    cuts = [
        cut for kind in CUT for cut in cutter.cut(kind, count, off_the_edge=kind is Kind.UNKNOWN)
    ]
    cuts += map(_in_two, cutter.cut(Kind.LONG, count // 3, range(4, 10)))
    hidden = [
        hide_restorations(script, p, lengths=told) for p in restored for told in (True, False)
    ]
    found: defaultdict[Kind, list[Example]] = defaultdict(list)
    for exercises, by_editor in ((cuts, False), (hidden, True)):
        by_kind: defaultdict[Kind, list[Example]] = defaultdict(list)
        for example in _examples(script, exercises):
            by_kind[example.site.kind].append(example._replace(restored=by_editor))
        for kind, own in by_kind.items():
            found[kind] += own[:: -(-len(own) // count)] if len(own) > 2 * count else own
    return found


def _examples(script: Script, exercises: Iterable[Exercise]) -> Iterator[Example]:
    for passage, answers in exercises:
        if not answers:
            continue
        line = Line(script, passage)
        unanswered = set(range(len(passage.gaps))) - answers.keys()
        for group in line.groups(alone=unanswered):
            if group.start in answers:
                site = line.site(group)
                answer = site.joined([inner(script.adapt, answers[slot]) for slot in group])
                yield Example(site, answer)
                if site.kind is Kind.UNKNOWN:
                    yield from _broken_words(line, group.start, answer)


def _in_two(cut: Exercise) -> Exercise:
    """The same loss with a little of its middle left, as where damage is patchy."""
    passage, lost = cut.passage, cut.answers[0]
    [gap], start = passage.gaps, len(lost) // 3
    end = start + 1 + len(lost) % 2
    pieces = lost[:start], lost[end:]
    sizes = [length_of(piece, gap.unit) for piece in pieces]
    if not all(sizes) or (gap.unit is Unit.LETTERS and unicodedata.combining(lost[end])):
        return cut
    known = [passage.known[0], lost[start:end], passage.known[1]]
    gaps = [gap._replace(shortest=size, longest=size) for size in sizes]
    return Exercise(replace(passage, known=known, gaps=gaps), dict(enumerate(pieces)))


def _broken_words(line: Line, slot: int, lost: str) -> Iterator[Example]:
    sites, rests = line.broken_words(slot), rest_of_words(line.script, lost)
    is_inside_a_word = all(sites) and rests[0] == lost
    for site, rest in zip(sites, rests, strict=True):
        if site and not is_inside_a_word:
            yield Example(site, rest)
