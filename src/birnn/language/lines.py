"""A passage as a model sees it: known text in the corpus's forms, with slots between."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import pairwise, takewhile

from birnn.documents.passage import Gap, Passage, Unit
from birnn.language.script import Script
from birnn.language.sites import CONTEXT, Kind, Origin, Site, Slot
from birnn.text.folding import LOST

MAX_GAP = 100
DEFAULT_MAX_LENGTH = 20
CLOSE = 4  # known characters; gaps no further apart are searched as one site
_GAPS_A_SITE = 4
_LOST_A_SITE = 48
_SHORT = 3
_REST_OF_A_WORD = Slot(0, DEFAULT_MAX_LENGTH, Unit.WORD, stated=False)
_PARTING = "\0"  # no known text holds it


class Line:
    """`known[i]` comes before `slots[i]`, and `known[i + 1]` after it."""

    def __init__(
        self,
        script: Script,
        passage: Passage,
        max_length: int = DEFAULT_MAX_LENGTH,
        read: Callable[[str], str] | None = None,
    ) -> None:
        """The passage has gaps. `read` takes the place of `script.adapt`."""
        self.script, self.origin = script, Origin(passage.id, passage.text)
        self.known = (read or script.adapt)(_PARTING.join(passage.known)).split(_PARTING)
        self.slots = [_slot(gap, max_length) for gap in passage.gaps]
        self._start = script.start(self.known[0])
        self._end = script.end(self.known[-1], after_word=self.slots[-1].unit is Unit.WORD)

    def groups(self, alone: Container[int] = ()) -> list[range]:
        """The slots of each site, in order. Slots listed in `alone` share a site with no other."""
        starts, lost = [0], self.slots[0].longest
        for index, (last, slot) in enumerate(pairwise(self.slots), 1):
            lost += slot.longest
            close = len(self.known[index]) <= CLOSE and LOST not in self.known[index]
            alike = last.exact and slot.exact and last.unit is slot.unit
            room = index - starts[-1] < _GAPS_A_SITE and lost <= _LOST_A_SITE
            if not (close and alike and room) or index in alone or index - 1 in alone:
                starts.append(index)
                lost = slot.longest
        return [range(*ends) for ends in pairwise([*starts, len(self.slots)])]

    def site(self, group: range, guesses: Mapping[int, str] | None = None) -> Site:
        """A group of slots. Other slots are read as their guesses, or else as lost."""
        guesses = guesses or {}
        before = _gather(self._leftwards(group.start, guesses), self._start[::-1])[::-1]
        after = _gather(self._rightwards(group.stop, guesses), self._end)
        slots = tuple(self.slots[group.start : group.stop])
        between = tuple(self.known[group.start + 1 : group.stop])
        return Site(self._kind(before, slots, after), before, slots, between, after, self.origin)

    def broken_words(self, slot: int) -> tuple[Site | None, Site | None]:
        """The rest of the word that runs into a slot, and of the one that runs out of it.

        Each is read as if nothing were known of the text beyond that word.
        """
        site, rest = self.site(range(slot, slot + 1)), (_REST_OF_A_WORD,)
        ending = site._replace(kind=Kind.EDGE, slots=rest, after=" " + LOST)
        beginning = site._replace(kind=Kind.EDGE, slots=rest, before=LOST + " ")
        spaced, in_word = self.script.spaced, self.script.in_word
        return (
            ending if spaced and in_word(site.before[-1]) else None,
            beginning if spaced and in_word(site.after[0]) else None,
        )

    def _kind(self, before: str, slots: tuple[Slot, ...], after: str) -> Kind:
        slot, script = slots[0], self.script
        if slot.unit is Unit.WORD:
            touches = script.in_word(before[-1]) or script.in_word(after[0])
            return Kind.WORD if script.spaced and not touches else Kind.PART
        if not slot.exact:
            return Kind.RANGE if slot.stated else Kind.UNKNOWN
        lost = sum(slot.longest for slot in slots)
        if lost == 1 and slot.unit is Unit.CHARACTERS:
            return Kind.LETTER
        return Kind.SHORT if lost <= _SHORT else Kind.LONG

    def _leftwards(self, slot: int, guesses: Mapping[int, str]) -> Iterator[tuple[str, bool]]:
        for index in range(slot, -1, -1):
            yield self.known[index][: -CONTEXT - 1 : -1], True
            if index:
                text, stops = self._stand_in(index - 1, guesses)
                yield text[::-1], stops

    def _rightwards(self, slot: int, guesses: Mapping[int, str]) -> Iterator[tuple[str, bool]]:
        for index in range(slot, len(self.known)):
            yield self.known[index][:CONTEXT], True
            if index < len(self.slots):
                yield self._stand_in(index, guesses)

    def _stand_in(self, index: int, guesses: Mapping[int, str]) -> tuple[str, bool]:
        """Context goes on past a lost word or a measured gap, but not past a loss of any size."""
        slot = self.slots[index]
        return guesses.get(index, LOST), not slot.stated and slot.unit is not Unit.WORD


def inner(read: Callable[[str], str], reading: str) -> str:
    """A reading as the model reads it in the middle of a line."""
    return read(_PARTING + reading + _PARTING)[1:-1]


def _slot(gap: Gap, max_length: int) -> Slot:
    if gap.shortest is None or gap.longest is None or gap.longest > MAX_GAP:
        return Slot(1, max_length, gap.unit, stated=False)
    return Slot(max(1, gap.shortest), gap.longest, gap.unit)


def _gather(pieces: Iterable[tuple[str, bool]], edge: str) -> str:
    """Context read away from a site, until there is enough, or a piece stops it with LOST."""
    context = ""
    for piece, stops in pieces:
        if stops and LOST in piece:
            return (context + piece[: piece.index(LOST) + 1])[:CONTEXT]
        context += piece
        if len(context) >= CONTEXT:
            return context[:CONTEXT]
    return (context + edge)[:CONTEXT]


def rest_of_words(script: Script, lost: str) -> tuple[str, str]:
    """A lost text's answers to `Line.broken_words`."""
    ending = "".join(takewhile(script.in_word, lost))
    return ending, "".join(takewhile(script.in_word, lost[::-1]))[::-1]
