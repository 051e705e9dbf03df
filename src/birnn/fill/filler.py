"""`birnn.Filler`: the user's text in, its gaps' readings out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from birnn.errors import InputError
from birnn.fill.generation import generate
from birnn.fill.joint import Puzzle, solve
from birnn.fill.model import Model
from birnn.fill.passage import Passage
from birnn.fill.ranking import Ranker
from birnn.fill.results import Candidate, FilledGap, Result
from birnn.fill.sites import Slot
from birnn.text import Notation, StrPath
from birnn.text.gaps import Gap
from birnn.text.notation import DEFAULT_MAX_LENGTH, MAX_GAP
from birnn.text.streams import in_parts

Candidates = Sequence[str] | Mapping[int, Sequence[str]]

MAX_TOP_K = 200
_BATCH_CHARACTERS = 1 << 14
_FEWEST_CAPITALS = 6  # in a text with no small letter, before it counts as typed in capitals
_CAPITALS_OF_A_MIXED_CORPUS = 0.3


class Filler:
    """Fills the gaps in a text from both sides.

    >>> result = Filler.from_pretrained().fill("She opened the ____ and went in.")
    >>> result.filled
    'She opened the door and went in.'
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._ranker = lru_cache(maxsize=8)(partial(Ranker, model))

    @classmethod
    def from_pretrained(cls, path: StrPath | None = None) -> "Filler":
        """Open a folder that `birnn train` made, or the bundled English model."""
        return cls(Model.load(path))

    def fill(
        self,
        text: str,
        *,
        top_k: int = 5,
        gap_char: str | None = None,
        notation: str = "default",
        max_length: int = DEFAULT_MAX_LENGTH,
        candidates: Candidates | None = None,
    ) -> Result:
        """Fill one text, or raise InputError with the reason why it cannot be filled.

        `candidates` are your own readings, which are ranked in place of the model's: a list for
        every gap, or lists by gap number, counting from 0.
        """
        reader = Notation(notation, gap_char, max_length)
        [result] = self.fill_many([text], reader, top_k=top_k, candidates=candidates)
        if result.problem:
            raise InputError(result.problem)
        return result

    def fill_many(
        self,
        texts: Iterable[str],
        notation: Notation | None = None,
        *,
        top_k: int = 5,
        candidates: Candidates | None = None,
        streaming: bool = False,
    ) -> Iterator[Result]:
        """Yield a result for each text. One that cannot be filled has a `problem`.

        Texts are read ahead and filled in batches, unless `streaming` asks for each answer at once.
        """
        if not 1 <= top_k <= MAX_TOP_K:
            raise InputError(f"top-k must be 1 to {MAX_TOP_K}, not {top_k}")
        notation = notation or Notation()
        characters = 1 if streaming else _BATCH_CHARACTERS
        for batch in in_parts(texts, lambda text: len(text) + 1, characters):
            jobs = [self._prepare(text, notation, top_k, candidates) for text in batch]
            solve(self._ranker(notation.markup), [job.puzzle for job in jobs if job.puzzle])
            yield from (job.result(top_k) for job in jobs)

    def generate(
        self, prefix: str, *, length: int = 200, temperature: float = 0.7, seed: int | None = None
    ) -> str:
        """The prefix and `length` more characters, from the forward direction alone."""
        return prefix + generate(self.model, prefix, length, temperature, seed)

    def _prepare(
        self, text: str, notation: Notation, top_k: int, candidates: Candidates | None
    ) -> "_Job":
        script, read = self.model.script, notation.read(text)
        job = _Job(text, read.gaps, {})
        if not read.gaps:
            return job
        whole = "".join(read.known)
        if (longest := max(gap.longest for gap in read.gaps)) > MAX_GAP:
            job.problem = f"a gap of {longest} characters is over the limit of {MAX_GAP}"
        elif script.is_foreign(whole):
            job.problem = script.foreign_message
        if job.problem:
            return job
        job.capitals = (
            whole.isupper()
            and sum(map(str.isupper, whole)) >= _FEWEST_CAPITALS
            and 0 < script.capital_share < _CAPITALS_OF_A_MIXED_CORPUS
        )
        known = read.known
        if job.capitals:
            known = [known[0].capitalize(), *map(str.lower, known[1:])]
        for slot, readings in _by_gap(candidates, len(read.gaps)).items():
            job.spellings[slot] = {r: self._adapt(r, notation, job.capitals) for r in readings}
        choices = {slot: list(spelled.values()) for slot, spelled in job.spellings.items()}
        slots = [Slot(gap.shortest, gap.longest, gap.word) for gap in read.gaps]
        job.puzzle = Puzzle(Passage(script, known, slots), choices, top_k)
        return job

    def _adapt(self, reading: str, notation: Notation, capitals: bool) -> str:
        script = self.model.script
        adapted = script.adapt(notation.clean(reading.lower() if capitals else reading))
        if not 1 <= len(adapted) <= MAX_GAP:
            raise InputError(f"a candidate needs 1 to {MAX_GAP} characters: {reading[:40]!r}")
        if unknown := [c for c in adapted if c not in script.characters]:
            raise InputError(f"the model has no {unknown[0]!r}, so it cannot rank {reading!r}")
        return adapted


@dataclass
class _Job:
    text: str
    gaps: list[Gap]
    spellings: dict[int, dict[str, str]]  # for some gaps, the user's readings and the model's forms
    puzzle: Puzzle | None = None
    problem: str | None = None
    capitals: bool = False  # the text is in capitals and the corpus was not

    def result(self, top_k: int) -> Result:
        filled, position = [], 0
        pieces: list[str] = []
        for slot, gap in enumerate(self.gaps):
            candidates, chosen = self._readings(slot, top_k)
            if chosen is None:
                written = self.text[gap.start : gap.end]
            else:
                written = f"[{chosen}]" if gap.bracket else chosen
            filled.append(FilledGap(gap.start, gap.end, candidates, chosen, written))
            pieces += self.text[position : gap.start], written
            position = gap.end
        left = any(gap.chosen is None for gap in filled)
        problem = self.problem or (
            "the model's alphabet has nothing to fit a gap" if left else None
        )
        return Result(self.text, "".join(pieces) + self.text[position:], filled, problem)

    def _readings(self, slot: int, top_k: int) -> tuple[list[Candidate], str | None]:
        if self.puzzle is None or slot not in self.puzzle.rankings:
            return [], None
        ranking = self.puzzle.rankings[slot]
        if slot in self.spellings:
            scores = dict(ranking)
            own = [Candidate(text, scores[form]) for text, form in self.spellings[slot].items()]
            own.sort(key=lambda candidate: -candidate.score)
            return own, own[0].text
        shown = str.upper if self.capitals else str
        merged: dict[str, float] = {}
        for text, score in ranking:
            merged[shown(text)] = merged.get(shown(text), 0) + score
        best = sorted(merged.items(), key=lambda item: -item[1])[:top_k]
        return [Candidate(*item) for item in best], shown(self.puzzle.passage.guesses[slot])


def _by_gap(candidates: Candidates | None, gaps: int) -> Mapping[int, Sequence[str]]:
    if candidates is None:
        return {}
    lists = (
        candidates if isinstance(candidates, Mapping) else dict.fromkeys(range(gaps), candidates)
    )
    for number, readings in lists.items():
        if number not in range(gaps):
            raise InputError(f"there is no gap {number}: the text has {gaps}, counted from 0")
        if isinstance(readings, str) or not readings:
            raise InputError("candidates must be a list of one or more readings")
    return lists
