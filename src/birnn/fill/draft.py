"""One passage on its way through the search: from the user's text to a question, and back."""

from collections.abc import Sequence
from typing import NamedTuple

from birnn.documents import Notation, Passage, Proposal, Unit, shown
from birnn.errors import InputError
from birnn.fill.edges import Partial
from birnn.fill.joint import Answer, Question
from birnn.fill.options import DEFAULT_TOP_K, FillOptions
from birnn.fill.results import OPEN, Candidate, FilledGap, Parallel, Result
from birnn.language.lines import MAX_GAP, Line, inner
from birnn.language.rules import fits, length_of, same_reading
from birnn.language.script import Script
from birnn.language.sites import Site
from birnn.language.sources.corpus import Library
from birnn.language.style import NEARBY, Style
from birnn.text.folding import LOST

_LONG = 8  # letters. A list for an unknown length ends with such a reading, if it has none
_FEWEST_FOR_A_LONG_ONE = 3


class _Option(NamedTuple):
    """A reading of one gap."""

    proposal: Proposal  # as the model reads it
    score: float
    typed: str | None = None  # as the user gave it, in known text
    fits: bool = True
    site: Site | None = None  # of a partial reading


class Draft:
    """The passage has gaps. Making a draft raises InputError if none of them can be read."""

    def __init__(
        self,
        script: Script,
        passage: Passage,
        notation: Notation,
        options: FillOptions,
        library: Library | None,
    ) -> None:
        self.passage, self.notation = passage, notation
        self.options, self.library = options, library
        known = "".join(passage.known)
        if script.is_foreign(known):
            raise InputError(script.foreign_message)
        self.style = Style.of(script, known, expansions=notation.is_edition)
        self.line = Line(script, passage, options.max_length, self.style.read)
        self._too_long = {n for n, gap in enumerate(passage.gaps) if (gap.longest or 0) > MAX_GAP}
        self.own = {
            slot: [self._own(slot, text) for text in texts]
            for slot, texts in options.readings(len(passage.gaps)).items()
        }

    def question(self) -> Question:
        choices = {n: [o.proposal.text for o in own if o.fits] for n, own in self.own.items()}
        skipped = self._too_long | {slot for slot, texts in choices.items() if not texts}
        return Question(self.line, choices, skipped=skipped)

    def read(self, reading: str) -> str:
        """Known text as the model reads it. Raises InputError if the model cannot."""
        text = inner(self.style.read, reading)
        if not 1 <= len(text) <= MAX_GAP:
            raise InputError(f"a candidate needs 1 to {MAX_GAP} characters: {reading[:40]!r}")
        if unknown := [c for c in text if c not in self.line.script.characters]:
            raise InputError(f"the model has no {unknown[0]!r}, so it cannot rank {reading!r}")
        return text

    def result(self, answers: dict[int, Answer], partials: dict[int, list[Partial]]) -> Result:
        passage, slots = self.passage, range(len(self.passage.gaps))
        ranked = [self._ranked(n, answers.get(n), partials.get(n, [])) for n in slots]
        chosen = [self._choose(n, ranked[n], answers.get(n)) for n in slots]
        entered = {n: o.proposal.text for n, o in enumerate(chosen) if o and not o.site}
        proposals = [o and self._written(n, o, entered) for n, o in enumerate(chosen)]
        marks = self.notation.write(passage, proposals)
        gaps, pieces, position = [], [], 0
        for slot, gap, proposal, mark in zip(slots, passage.gaps, proposals, marks, strict=True):
            listed = self._candidates(slot, self._listed(slot, ranked[slot]), entered)
            gaps.append(FilledGap(*gap[:4], listed, proposal and _shown(proposal), mark))
            pieces += [passage.text[position : gap.start], mark]
            position = gap.end
        filled = "".join(pieces) + passage.text[position:]
        return Result(passage, filled, gaps, self._problem(gaps), proposals)

    def candidates(self, slot: int, probabilities: dict[str, float]) -> list[Candidate]:
        """The model's readings, written for the user."""
        options = [_Option(Proposal(text), score) for text, score in probabilities.items()]
        return self._candidates(slot, options, {})

    def _own(self, slot: int, typed: str) -> _Option:
        known = self.notation.read_reading(typed)
        text, limits = self.read(known), self.line.slots[slot]
        known = known if self.notation.is_edition else typed
        return _Option(Proposal(text), 0, known, not limits.stated or fits(limits, text))

    def _ranked(self, slot: int, answer: Answer | None, partials: list[Partial]) -> list[_Option]:
        probabilities = answer.probabilities if answer else {}
        if slot in self.own:
            unit = self.line.slots[slot].unit
            scores = {same_reading(unit, text): p for text, p in probabilities.items()}
            own = dict.fromkeys(self.own[slot])
            ranked = [
                o._replace(score=o.fits * scores.get(same_reading(unit, o.proposal.text), 0.0))
                for o in own
            ]
        else:
            ranked = [_Option(Proposal(text), p) for text, p in probabilities.items()]
            ranked += (_Option(p.proposal, p.probability, site=p.site) for p in partials)
        return sorted(ranked, key=lambda option: (not option.fits, -option.score))

    def _choose(self, slot: int, ranked: list[_Option], answer: Answer | None) -> _Option | None:
        """The surest reading, or the line's best whole one. With no threshold, none is partial."""
        if answer is None:
            return None
        gap = self.passage.gaps[slot]
        least = self.options.threshold(gap)
        sure = [o for o in ranked if o.fits and o.score >= least and (least or not o.site)]
        if sure and sure[0].site:
            return sure[0]
        best = same_reading(gap.unit, answer.best)
        wholes = (o for o in sure if not o.site)
        return min(
            wholes, key=lambda o: same_reading(gap.unit, o.proposal.text) != best, default=None
        )

    def _listed(self, slot: int, ranked: list[_Option]) -> list[_Option]:
        count, limits = self.options.top_k, self.line.slots[slot]
        if slot in self.own and count is None:
            return ranked
        first, rest = ranked[: count or DEFAULT_TOP_K], ranked[count or DEFAULT_TOP_K :]
        is_open = limits.unit is Unit.LETTERS and not limits.stated
        if is_open and len(first) >= _FEWEST_FOR_A_LONG_ONE and not any(map(_is_long, first)):
            first[-1] = next(filter(_is_long, rest), first[-1])
        return first

    def _candidates(
        self, slot: int, options: list[_Option], entered: dict[int, str]
    ) -> list[Candidate]:
        texts = (_shown(self._written(slot, option, entered)) for option in options)
        found = zip(texts, options, self._parallels(slot, options), strict=True)
        return [Candidate(text, o.score, o.fits, parallels) for text, o, parallels in found]

    def _parallels(self, slot: int, options: list[_Option]) -> Sequence[list[Parallel] | None]:
        """Of the text that is really there: no guess is a part of any match."""
        if not self.library:
            return [None] * len(options)
        site = self.line.site(range(slot, slot + 1))
        return self.library.parallels([(o.site or site, o.proposal.text) for o in options])

    def _written(self, slot: int, option: _Option, entered: dict[int, str]) -> Proposal:
        if option.typed is not None:
            return Proposal(option.typed)
        proposal, known = option.proposal, self.passage.known
        before, after = known[slot][-NEARBY:], known[slot + 1][:NEARBY]
        if slot:
            before = known[slot - 1][-NEARBY:] + entered.get(slot - 1, LOST) + before
        if slot + 2 < len(known):
            after += entered.get(slot + 1, LOST) + known[slot + 2][:NEARBY]
        before = LOST + " " if proposal.open_start else before
        after = " " + LOST if proposal.open_end else after
        return proposal._replace(text=self.style.write(proposal.text, before, after))

    def _problem(self, gaps: list[FilledGap]) -> str | None:
        if self._too_long:
            longest = max(gaps[slot].longest or 0 for slot in self._too_long)
            return f"a gap of {longest} characters is over the limit of {MAX_GAP}"
        if not all(gap.candidates for gap in gaps):
            return "the model's alphabet has nothing to fit a gap"
        return None


def unfilled(passage: Passage, problem: str | None) -> Result:
    gaps = [
        FilledGap(*gap[:4], [], None, passage.text[gap.start : gap.end]) for gap in passage.gaps
    ]
    return Result(passage, passage.text, gaps, problem, [None] * len(gaps))


def _is_long(option: _Option) -> bool:
    return not option.site and length_of(option.proposal.text, Unit.LETTERS) >= _LONG


def _shown(proposal: Proposal) -> str:
    return OPEN * proposal.open_start + shown(proposal.text) + OPEN * proposal.open_end
