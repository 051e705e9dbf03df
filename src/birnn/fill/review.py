"""What a model makes of the restorations that editors have already made."""

from collections.abc import Iterator
from contextlib import suppress

from birnn.documents import Notation, Passage, Unit, shown
from birnn.errors import InputError
from birnn.fill.draft import Draft
from birnn.fill.joint import Answer, Question, solve
from birnn.fill.options import FillOptions
from birnn.fill.results import Candidate, Parallel, Review
from birnn.language.hiding import Exercise, hide_restorations
from birnn.language.rules import same_reading
from birnn.language.search import Search
from birnn.language.sources.corpus import Library
from birnn.training.progress import Advance, scaled


def review(
    search: Search,
    library: Library | None,
    passages: list[Passage],
    notation: Notation,
    top_k: int,
    advance: Advance,
) -> Iterator[Review]:
    script, options = search.model.script, FillOptions(top_k=top_k)
    exercises = [hide_restorations(script, passage) for passage in passages]
    drafts: dict[int, Draft] = {}
    for number, (hidden, answers) in enumerate(exercises):
        if answers and not script.is_foreign("".join(passages[number].known)):
            with suppress(InputError):
                drafts[number] = Draft(script, hidden, notation, options, library)
    questions = {number: _question(draft, exercises[number]) for number, draft in drafts.items()}
    advance = scaled(advance, sum(len(passage.restorations) for passage in passages))
    found = solve(search, list(questions.values()), top_k + 1, advance)
    solved = dict(zip(questions, found, strict=True))
    for number, (hidden, answers) in enumerate(exercises):
        for slot, reading in answers.items():
            place = passages[number], *hidden.gaps[slot][:2], shown(reading)
            if answer := solved.get(number, {}).get(slot):
                own = questions[number].also[slot]
                yield Review(*place, *_verdict(drafts[number], slot, own, answer, top_k))
            else:
                yield Review(*place, 0.0, None, [])


def _question(draft: Draft, exercise: Exercise) -> Question:
    """The passage's other gaps stay lost."""
    readable = {}
    for slot, reading in exercise.answers.items():
        with suppress(InputError):
            readable[slot] = draft.read(reading)
    skipped = set(range(len(exercise.passage.gaps))) - readable.keys()
    return Question(draft.line, also=readable, skipped=skipped)


def _verdict(
    draft: Draft, slot: int, own: str, answer: Answer, top_k: int
) -> tuple[float, int | None, list[Candidate], list[Parallel] | None]:
    key = same_reading(Unit.LETTERS, own)
    ranked = list(answer.probabilities.items())
    keys = [same_reading(Unit.LETTERS, text) for text, _ in ranked]
    rank = keys.index(key) if key in keys else len(keys)
    score = ranked.pop(rank)[1] if key in keys else 0.0
    [editors] = draft.candidates(slot, {own: score})
    return score, rank + 1, draft.candidates(slot, dict(ranked[:top_k])), editors.parallels
