"""Held-out sites with their answers: gaps cut at random, and the editors' own restorations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from birnn.documents.passage import Passage, Unit
from birnn.language.cutting import CUT, Cutter
from birnn.language.hiding import Exercise, hide_restorations
from birnn.language.lines import Line, inner, rest_of_words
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


def _broken_words(line: Line, slot: int, lost: str) -> Iterator[Example]:
    sites, rests = line.broken_words(slot), rest_of_words(line.script, lost)
    is_inside_a_word = all(sites) and rests[0] == lost
    for site, rest in zip(sites, rests, strict=True):
        if site and not is_inside_a_word:
            yield Example(site, rest)
