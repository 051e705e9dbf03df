"""A text as the model sees it while its gaps are being filled."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from birnn.fill.script import Script
from birnn.fill.sites import CONTEXT, Site, Slot
from birnn.text.folding import LOST, is_letter

_CLOSE = 4  # known characters; gaps no further apart are searched as one site
_GAPS_A_SITE = 4
_LOST_A_SITE = 48


class Passage:
    """Known text around and between slots, and the present guess for each slot."""

    def __init__(self, script: Script, known: list[str], slots: list[Slot]) -> None:
        self.script, self.slots = script, slots
        self.known = [script.adapt(text) for text in known]
        self.guesses = [LOST] * len(slots)
        self._start = script.start(self.known[0])
        self._end = script.end(self.known[-1], after_word=slots[-1].word)

    def groups(self, alone: Iterable[int] = ()) -> list[range]:
        """The slots of each site, in order. Slots listed in `alone` share a site with no other."""
        alone = set(alone)
        starts, lost = [0], self.slots[0].longest
        for index, slot in enumerate(self.slots[1:], 1):
            lost += slot.longest
            close = len(self.known[index]) <= _CLOSE and LOST not in self.known[index]
            room = index - starts[-1] < _GAPS_A_SITE and lost <= _LOST_A_SITE
            if not (close and room and alone.isdisjoint((index - 1, index))):
                starts.append(index)
                lost = slot.longest
        return [range(*ends) for ends in pairwise([*starts, len(self.slots)])]

    def lone_words(self) -> list[int]:
        """The word blanks that more than a space parts from the gaps beside them."""
        parted = [True, *(bool(text.strip()) for text in self.known[1:-1]), True]
        return [n for n, slot in enumerate(self.slots) if slot.word and parted[n] and parted[n + 1]]

    def site(self, group: range) -> Site:
        """A group of slots, amid the present guesses for all the others."""
        before = _gather(self._leftwards(group.start), self._start[::-1])[::-1]
        after = _gather(self._rightwards(group.stop), self._end)
        slots = tuple(self.slots[group.start : group.stop])
        touches = is_letter(before[-1]) or is_letter(after[0])
        whole_word = len(slots) == 1 and slots[0].word and self.script.spaced and not touches
        between = tuple(self.known[group.start + 1 : group.stop])
        return Site(before, slots, between, after, whole_word)

    def _leftwards(self, slot: int) -> Iterator[tuple[str, bool]]:
        for index in range(slot, -1, -1):
            yield self.known[index][: -CONTEXT - 1 : -1], True
            if index:
                yield self.guesses[index - 1][::-1], False

    def _rightwards(self, slot: int) -> Iterator[tuple[str, bool]]:
        for index in range(slot, len(self.known)):
            yield self.known[index][:CONTEXT], True
            if index < len(self.slots):
                yield self.guesses[index], False


def _gather(pieces: Iterator[tuple[str, bool]], edge: str) -> str:
    """Context read away from a site, until there is enough, or known text says that it stops."""
    context = ""
    for piece, known in pieces:
        if known and LOST in piece:
            return (context + piece[: piece.index(LOST) + 1])[:CONTEXT]
        context += piece
        if len(context) >= CONTEXT:
            return context[:CONTEXT]
    return (context + edge)[:CONTEXT]
