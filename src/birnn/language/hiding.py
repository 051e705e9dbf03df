"""Gaps whose answers are known: editors' restorations, hidden again."""

from dataclasses import replace
from typing import NamedTuple

from birnn.documents.passage import Gap, Passage, Unit
from birnn.language.lines import MAX_GAP, inner
from birnn.language.rules import length_of
from birnn.language.script import Script
from birnn.text.folding import LOST


class Exercise(NamedTuple):
    passage: Passage
    answers: dict[int, str]  # as known text, for some of its gaps


def hide_restorations(script: Script, passage: Passage, *, lengths: bool = True) -> Exercise:
    """All of them at once, since one conjecture is no evidence for another.

    Without `lengths`, a restoration that runs into another gap has no answer of its own.
    """
    known: list[str] = []
    gaps: list[Gap] = []
    answers: dict[int, str] = {}
    restorations = iter(passage.restorations)
    restoration = next(restorations, None)
    for stretch, text in enumerate(passage.known):
        position = 0
        while restoration and restoration.stretch == stretch:
            reading = text[restoration.first : restoration.last]
            if letters := length_of(inner(script.adapt, reading), Unit.LETTERS):
                measured = letters <= MAX_GAP and LOST not in reading
                size = letters if lengths and measured else None
                answers |= {len(gaps): reading} if measured else {}
                known.append(text[position : restoration.first])
                gaps.append(Gap(restoration.start, restoration.end, size, size, Unit.LETTERS))
                position = restoration.last
            restoration = next(restorations, None)
        known.append(text[position:])
        gaps += passage.gaps[stretch : stretch + 1]
    if not lengths:
        apart = [text.strip() != "" for text in known]
        apart[0] = apart[-1] = True
        answers = {n: answer for n, answer in answers.items() if apart[n] and apart[n + 1]}
    return Exercise(replace(passage, known=known, gaps=gaps, restorations=[]), answers)
