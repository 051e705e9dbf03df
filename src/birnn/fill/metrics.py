"""How good a model's answers were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from birnn.fill.results import Candidate

RANKS = (1, 5, 20)
_BINS = 10


class Outcome(NamedTuple):
    group: str
    answer: str
    chosen: str
    candidates: list[Candidate]

    def within(self, rank: int) -> bool:
        return any(candidate.text == self.answer for candidate in self.candidates[:rank])


@dataclass(frozen=True)
class Scores:
    gaps: int
    characters: int
    character_accuracy: float  # right and in the right place, counting from the gap's start
    character_error_rate: float  # edits for each character of the answers
    top_1: float
    top_5: float
    top_20: float
    calibration_error: float  # how far the top scores are from how often they are right

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Scores":
        characters = sum(len(outcome.answer) for outcome in outcomes)
        right = sum(a == b for o in outcomes for a, b in zip(o.answer, o.chosen, strict=False))
        edits = sum(edit_distance(outcome.answer, outcome.chosen) for outcome in outcomes)
        top_1, top_5, top_20 = (np.array([o.within(rank) for o in outcomes]) for rank in RANKS)
        confidence = np.array([o.candidates[0].score if o.candidates else 0 for o in outcomes])
        return cls(
            len(outcomes),
            characters,
            right / max(characters, 1),
            edits / max(characters, 1),
            float(top_1.mean()),
            float(top_5.mean()),
            float(top_20.mean()),
            calibration_error(confidence, top_1),
        )


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(bins))


def edit_distance(first: str, second: str) -> int:
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]
