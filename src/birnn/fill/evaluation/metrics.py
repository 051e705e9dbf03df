"""How good a model's answers were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from birnn.fill.options import MIN_SCORE_IN_AN_EDITION
from birnn.language.mixture import calibration_error

RANKS = (1, 5, 20)


class Verdict(NamedTuple):
    """On one listed reading."""

    score: float
    right: bool
    whole: bool = True


class Outcome(NamedTuple):
    group: str
    answer: str
    chosen: str
    listed: list[Verdict]  # best first

    def within(self, rank: int) -> bool:
        return any([verdict.right for verdict in self.listed if verdict.whole][:rank])

    def entered(self) -> Verdict | None:
        """The reading that an edition would get."""
        return next((v for v in self.listed[:1] if v.score >= MIN_SCORE_IN_AN_EDITION), None)


@dataclass(frozen=True)
class Scores:
    gaps: int
    characters: int
    character_accuracy: float  # right and in the right place, counting from the gap's start
    character_error_rate: float  # edits for each character of the answers
    top_1: float
    top_5: float
    top_20: float
    calibration_error: float  # how far the first scores are from how often they are right
    entered: float  # the gaps with a reading, whole or partial, that scores a half or more
    entered_right: float  # and of those readings, the right ones

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Scores":
        characters = sum(len(outcome.answer) for outcome in outcomes)
        right = sum(a == b for o in outcomes for a, b in zip(o.answer, o.chosen, strict=False))
        edits = sum(Levenshtein.distance(outcome.answer, outcome.chosen) for outcome in outcomes)
        top_1, top_5, top_20 = (sum(o.within(rank) for o in outcomes) for rank in RANKS)
        firsts = np.array([o.listed[0][:2] if o.listed else (0, 0) for o in outcomes], float)
        entered = [verdict.right for outcome in outcomes if (verdict := outcome.entered())]
        return cls(
            len(outcomes),
            characters,
            right / max(characters, 1),
            edits / max(characters, 1),
            top_1 / len(outcomes),
            top_5 / len(outcomes),
            top_20 / len(outcomes),
            calibration_error(*firsts.T),
            len(entered) / len(outcomes),
            sum(entered) / max(len(entered), 1),
        )
