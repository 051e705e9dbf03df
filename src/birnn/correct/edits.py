"""The differences between two texts."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from birnn.documents import Change

_AROUND = 12


def differences(read: str, true: str) -> list[Change]:
    """The fewest edits from `read` to `true`, with those that touch made one."""
    changes = []
    place = other = 0
    for start, target, size in Levenshtein.editops(read, true).as_matching_blocks():
        if start > place or target > other:
            changes.append(Change(place, start, true[other:target]))
        place, other = start + size, target + size
    return changes


def leads_to(read: str, change: Change, true: str) -> bool:
    """Whether the change lies wholly on a shortest way from `read` to `true`."""
    start, end, text = change
    saved = Levenshtein.distance(read, true) - Levenshtein.distance(
        read[:start] + text + read[end:], true
    )
    return saved == Levenshtein.distance(read[start:end], text)


class Alignment:
    """A text as read beside the true one, so that a change is judged by its surroundings."""

    def __init__(self, read: str, true: str) -> None:
        self.read, self.true = read, true
        matching = Levenshtein.editops(read, true).as_matching_blocks()
        blocks = [(0, 0, 1), *((m.a, m.b, m.size) for m in matching), (len(read), len(true), 1)]
        self._same = np.concatenate([np.arange(size)[:, None] + (a, b) for a, b, size in blocks]).T

    def around(self, start: int, end: int) -> tuple[str, str, str]:
        """What was read before and after a span, and the true text of all three."""
        first = max(self._same[0].searchsorted(start - _AROUND, "right") - 1, 0)
        last = self._same[0].searchsorted(min(end + _AROUND, len(self.read)), "right") - 1
        last += self._same[0, last] < end
        (left, right), true = self._same[:, [first, last]].tolist()
        return self.read[left:start], self.read[end:right], self.true[slice(*true)]

    def is_right(self, start: int, end: int, text: str) -> bool:
        before, after, true = self.around(start, end)
        change = Change(len(before), len(before) + end - start, text)
        return leads_to(before + self.read[start:end] + after, change, true)
