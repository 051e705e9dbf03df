"""How often a scanner read one piece of text as another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein

from birnn.correct.decoder import LONGEST
from birnn.correct.edits import differences
from birnn.text.alphabet import code_points

_LONGEST_RUN = 6  # a longer difference is a lost or stray line, which teaches nothing
UNLIKE = 0.5  # passages that differ in a greater share are not the same passage
POINT_BITS = 21  # of a code point

Key = TypeVar("Key")


class Tally(dict[Key, float]):
    """A `Counter` for fractions, which come of counting the corrector's own guesses."""

    def __missing__(self, key: Key) -> float:
        return 0.0

    def total(self) -> float:
        return sum(self.values())

    def add(self, other: Mapping[Key, float], scale: float = 1) -> None:
        for key, count in other.items():
            self[key] += scale * count


@dataclass
class Confusions:
    # By (printed, read). With the character read before, or after, as (printed, read, that one).
    seen: Tally[tuple[str, str]] = field(default_factory=Tally)
    seen_after: Tally[tuple[str, str, str]] = field(default_factory=Tally)
    seen_before: Tally[tuple[str, str, str]] = field(default_factory=Tally)
    printed: Tally[str] = field(default_factory=Tally)  # each piece, and "" for every place

    def add(self, printed: str, read: str, before: str, after: str, weight: float = 1) -> None:
        if max(len(printed), len(read)) <= _LONGEST_RUN:
            self.seen[printed, read] += weight
            self.seen_after[printed, read, before] += weight
            self.seen_before[printed, read, after] += weight

    def add_printed(self, text: str) -> None:
        """Count the pieces that could have been misread, each also with a neighbour."""
        self.printed[""] += len(text)
        numbers, points = np.zeros(len(text), np.int64), code_points(text)
        for length in range(1, min(LONGEST + 1, len(text)) + 1):
            keys = numbers[: len(text) - length + 1] << POINT_BITS | points[length - 1 :]
            _, firsts, numbers, counts = np.unique(keys, True, True, True)
            repeated = (counts > 1) | (length == 1)
            for first, count in zip(
                firsts[repeated].tolist(), counts[repeated].tolist(), strict=True
            ):
                self.printed[text[first : first + length]] += count

    @classmethod
    def between(cls, pairs: Iterable[tuple[str, str]]) -> "Confusions":
        confusions, trues = cls(), []
        for read, true in pairs:
            if Levenshtein.normalized_distance(read, true, score_cutoff=UNLIKE) > UNLIKE:
                continue
            padded = f"\n{read}\n"
            for start, end, text in differences(read, true):
                confusions.add(text, read[start:end], padded[start], padded[end + 1])
            trues.append(true)
        confusions.add_printed("\n".join(trues))
        return confusions

    @property
    def rate(self) -> float:
        """Faulty places for each character."""
        return self.seen.total() / max(self.printed[""], 1)

    def include(self, other: "Confusions", level: float) -> None:
        """Add another's counts, as if its text had `level` times the faults."""
        self.printed.add(other.printed)
        self.seen.add(other.seen, level)
        self.seen_after.add(other.seen_after, level)
        self.seen_before.add(other.seen_before, level)
