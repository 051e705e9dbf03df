"""What a user can ask of filling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from birnn.documents import Gap, Unit
from birnn.errors import InputError
from birnn.language.lines import DEFAULT_MAX_LENGTH, MAX_GAP

Candidates = Sequence[str] | Mapping[int, Sequence[str]]

DEFAULT_TOP_K = 5
MAX_TOP_K = 200
MAX_BANK = 200
MIN_SCORE_IN_AN_EDITION = 0.5


@dataclass(frozen=True, kw_only=True)
class FillOptions:
    top_k: int | None = None  # readings to list. Default: five, or all of the user's own
    max_length: int = DEFAULT_MAX_LENGTH  # of a reading for a gap of unknown length
    min_score: float | None = None  # below which a gap stays open. Default: only in editions
    candidates: Candidates | None = None  # a list for every gap, or lists by gap number from 0
    bank: Sequence[str] | None = None  # shared among all the gaps, each word used once

    def __post_init__(self) -> None:
        if self.top_k is not None and not 1 <= self.top_k <= MAX_TOP_K:
            raise InputError(f"top-k must be 1 to {MAX_TOP_K}, not {self.top_k}")
        if not 1 <= self.max_length <= MAX_GAP:
            raise InputError(f"the maximum length must be 1 to {MAX_GAP}, not {self.max_length}")
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise InputError(f"the minimum score must be 0 to 1, not {self.min_score}")
        if self.bank is not None and self.candidates is not None:
            raise InputError("give candidates or a bank, not both")
        if self.bank is not None and (isinstance(self.bank, str) or len(self.bank) > MAX_BANK):
            raise InputError(f"a bank must be a list of up to {MAX_BANK} words")

    def threshold(self, gap: Gap) -> float:
        if self.min_score is not None:
            return self.min_score
        return MIN_SCORE_IN_AN_EDITION if gap.unit is Unit.LETTERS else 0

    def readings(self, gaps: int) -> Mapping[int, Sequence[str]]:
        """The user's own, for each gap of a text that has any."""
        given = self.candidates if self.bank is None else self.bank
        if given is None:
            return {}
        lists = given if isinstance(given, Mapping) else dict.fromkeys(range(gaps), given)
        for number, readings in lists.items():
            if number not in range(gaps):
                raise InputError(f"there is no gap {number}: the text has {gaps}, counted from 0")
            if isinstance(readings, str) or not readings:
                raise InputError("candidates must be a list of one or more readings")
        return lists
