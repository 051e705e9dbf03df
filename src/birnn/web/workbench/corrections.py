"""The changes that the model proposes for some of a document's passages."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from birnn.correct import Corrector
from birnn.correct.corrector import MIN_SCORE
from birnn.errors import InputError

Learner = Callable[[tuple[str, ...], bool], Corrector]


def learner(corrector: Corrector) -> Learner:
    """Every request about a document brings the same sample, which is learned from once."""

    @lru_cache(maxsize=4)
    def learn(sample: tuple[str, ...], continuous: bool) -> Corrector:
        if not corrector.can_read("\n".join(sample)):
            raise InputError("most of the text is not in the model's language")
        return corrector.learn(sample, continuous=continuous)

    return learn


class CorrectRequest(BaseModel, extra="forbid"):
    sample: tuple[str, ...]
    continuous: bool
    min_score: float = MIN_SCORE
    texts: list[str]  # with their neighbours, for context
    wanted: list[int]

    def answer(self, learn: Learner) -> list[list[dict[str, Any]]]:
        corrections = learn(self.sample, self.continuous).correct_many(
            self.texts, min_score=self.min_score, continuous=self.continuous
        )
        wanted = set(self.wanted)
        return [c.to_dict()["changes"] for number, c in enumerate(corrections) if number in wanted]
