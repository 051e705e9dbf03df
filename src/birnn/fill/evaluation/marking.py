"""Filling gaps whose answers are known, and marking the readings."""

from collections.abc import Iterable, Iterator
from itertools import tee

from birnn.documents import Gap, Notation, Unit
from birnn.errors import InputError
from birnn.fill.evaluation.metrics import RANKS, Outcome, Verdict
from birnn.fill.filler import Filler
from birnn.fill.options import FillOptions
from birnn.fill.results import OPEN, Candidate
from birnn.language.hiding import Exercise
from birnn.language.lines import MAX_GAP, inner, rest_of_words
from birnn.language.rules import same_reading
from birnn.language.script import Script

_BY_LENGTH = {1: "1", 2: "2", 3: "3", 6: "4-6", 10: "7-10", MAX_GAP: "11+"}
GROUPS = (*_BY_LENGTH.values(), "word", "range", "unknown")


def outcomes(
    filler: Filler, exercises: Iterable[Exercise], notation: Notation, top_k: int = max(RANKS)
) -> Iterator[Outcome]:
    """Readings are compared as the model reads them: in an edition, by the letters on the stone."""
    ahead, behind = tee(exercise for exercise in exercises if exercise.answers)
    options = FillOptions(top_k=top_k, min_score=0)
    results = filler.fill_passages((passage for passage, _ in ahead), notation, options)
    tried, problem = False, None
    for (passage, answers), result in zip(behind, results, strict=True):
        problem = problem or result.problem
        for slot, answer in answers.items():
            gap, filled = passage.gaps[slot], result.gaps[slot]
            tried = tried or bool(filled.candidates)
            marker = _Marker(filler.model.script, notation, gap.unit, answer)
            listed = list(map(marker.verdict, filled.candidates))
            yield Outcome(_group(gap), marker.answer, marker.read(filled.chosen or ""), listed)
    if problem and not tried:
        raise InputError(problem)


class _Marker:
    def __init__(self, script: Script, notation: Notation, unit: Unit, answer: str) -> None:
        self.script, self.notation, self.unit = script, notation, unit
        self.answer = same_reading(unit, inner(script.adapt, answer))

    def read(self, text: str) -> str:
        text = self.notation.read_reading(text) if "(" in text else text
        return same_reading(self.unit, inner(self.script.adapt, text))

    def verdict(self, candidate: Candidate) -> Verdict:
        text, score = candidate.text, candidate.score
        if self.unit is not Unit.LETTERS or OPEN not in (text[0], text[-1]):
            return Verdict(score, self.read(text) == self.answer)
        rest = rest_of_words(self.script, self.answer)[text[0] == OPEN]
        return Verdict(score, self.read(text.strip(OPEN)) == rest, whole=False)


def _group(gap: Gap) -> str:
    if gap.longest is None:
        return "word" if gap.unit is Unit.WORD else "unknown"
    if gap.shortest != gap.longest:
        return "range"
    return next((name for most, name in _BY_LENGTH.items() if gap.longest <= most), "11+")
