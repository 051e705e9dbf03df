"""Readings for some of a passage's gaps, beside those that its editor has accepted."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from birnn.documents import Gap, Notation, Passage, Unit
from birnn.errors import InputError
from birnn.fill import Candidate, FilledGap, Filler, FillOptions
from birnn.fill.draft import Draft
from birnn.language.rules import length_of
from birnn.web.workbench.excerpts import around, excerpt
from birnn.web.workbench.listed import as_known, is_partial

_LISTED = 8


class Job(BaseModel, extra="forbid"):
    """The gaps or restorations from `first` up to `last`."""

    passage: Passage
    first: int = Field(ge=0)
    last: int
    accepted: dict[int, str] = {}
    own: dict[int, Annotated[list[str], Field(max_length=100)]] = {}  # the editor's, to be ranked

    def places(self, count: int) -> range:
        fits = len(self.passage.known) == len(self.passage.gaps) + 1
        if not (fits and self.first < self.last <= count):
            raise InputError("the passage has no such places")
        return range(self.first, self.last)


class FillRequest(BaseModel, extra="forbid"):
    notation: Notation
    min_score: float | None = None
    jobs: list[Job]

    def answer(self, filler: Filler) -> list[list[dict[str, Any]]]:
        """For each gap of each job."""
        options = FillOptions(top_k=_LISTED, min_score=self.min_score)
        asked = [(n, *part) for n, job in enumerate(self.jobs) for part in self._excerpts(job)]
        results = filler.fill_passages(
            [passage for _, _, passage, _ in asked], self.notation, options
        )
        found: list[dict[int, dict[str, Any]]] = [{} for _ in self.jobs]
        for (n, wanted, _, numbers), result in zip(asked, results, strict=True):
            for number, gap in zip(numbers, result.gaps, strict=True):
                if number in wanted:
                    found[n][number] = {
                        "chosen": gap.chosen,
                        "candidates": self._candidates(filler, self.jobs[n], number, gap),
                        "problem": None if gap.candidates else result.problem,
                    }
        return [[own[number] for number in sorted(own)] for own in found]

    def _excerpts(self, job: Job) -> list[tuple[range, Passage, list[int]]]:
        """One for the gaps that are not accepted, and one to list each accepted gap's rivals."""
        places = job.places(len(job.passage.gaps))
        alone = [range(number, number + 1) for number in places if number in job.accepted]
        parts = [(place, *self._excerpt(job, place, reopened=place.start)) for place in alone]
        if len(alone) < len(places):
            parts.append((places, *self._excerpt(job, places)))
        return parts

    def _excerpt(
        self, job: Job, places: range, reopened: int | None = None
    ) -> tuple[Passage, list[int]]:
        accepted = job.accepted.items()
        settled = {n: as_known(text, self.notation) for n, text in accepted if n != reopened}
        return excerpt(job.passage, around(places, len(job.passage.gaps)), settled)

    def _candidates(
        self, filler: Filler, job: Job, number: int, gap: FilledGap
    ) -> list[dict[str, Any]]:
        listed = [candidate.to_dict() for candidate in gap.candidates]
        if not (own := job.own.get(number)):
            return listed
        passage, numbers = self._excerpt(job, range(number, number + 1), reopened=number)
        return _Ranking(filler, self.notation, passage, numbers.index(number)).of(
            gap.candidates, own
        )


@dataclass(frozen=True)
class _Ranking:
    """The editor's readings of one gap among the model's."""

    filler: Filler
    notation: Notation
    passage: Passage
    slot: int

    def of(self, candidates: list[Candidate], own: list[str]) -> list[dict[str, Any]]:
        """A reading that cannot be scored has a note to say why, and comes last."""
        listed = {candidate.text: candidate.to_dict() for candidate in candidates}
        notes = {text: self._objection(text) for text in dict.fromkeys([*listed, *own])}
        if any(text not in listed and not notes[text] for text in own):
            scored = self._scored([text for text, note in notes.items() if not note])
            listed |= {text: candidate.to_dict() for text, candidate in scored.items()}
        unscored = [
            {"text": text, "score": None, "note": notes[text] or "The model cannot score it here."}
            for text in own
            if text not in listed
        ]
        return [*sorted(listed.values(), key=lambda candidate: -candidate["score"]), *unscored]

    def _scored(self, readings: list[str]) -> dict[str, Candidate]:
        options = FillOptions(candidates={self.slot: readings})
        [result] = self.filler.fill_passages([self.passage], self.notation, options)
        found = {self._known(c.text): c for c in result.gaps[self.slot].candidates}
        pairs = ((text, found.get(self._known(text))) for text in readings)
        return {text: replace(candidate, text=text) for text, candidate in pairs if candidate}

    def _known(self, reading: str) -> str:
        return as_known(reading, self.notation)

    def _objection(self, reading: str) -> str:
        if is_partial(reading, self.notation):
            return "The model scores only whole readings of yours."
        options = FillOptions(candidates={self.slot: [reading]})
        try:
            draft = Draft(self.filler.model.script, self.passage, self.notation, options, None)
        except InputError as error:
            return f"{str(error)[0].upper()}{str(error)[1:]}."
        [option] = draft.own[self.slot]
        return "" if option.fits else _misfit(self.passage.gaps[self.slot], option.proposal.text)


def _misfit(gap: Gap, reading: str) -> str:
    length, unit = (
        length_of(reading, gap.unit),
        "letter" if gap.unit is Unit.LETTERS else "character",
    )
    room = gap.longest if gap.shortest == gap.longest else f"{gap.shortest} to {gap.longest}"
    return f"It has {length} {unit}{'s' * (length != 1)}, and the gap has {room}."
