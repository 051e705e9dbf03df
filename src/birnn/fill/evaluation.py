"""`birnn evaluate`: how well a model restores text whose reading is known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee, zip_longest

from birnn.errors import InputError
from birnn.fill.cutting import cut_gaps
from birnn.fill.filler import Filler
from birnn.fill.joint import Puzzle, solve
from birnn.fill.metrics import RANKS, Outcome, Scores
from birnn.fill.ranking import Ranker
from birnn.fill.results import Candidate
from birnn.fill.sites import Kind, Slot
from birnn.text import Notation, StrPath, read_lines
from birnn.text.folding import LOST
from birnn.text.gaps import Gap, GappedText
from birnn.text.notation import MAX_GAP, split_texts

MAX_CUT = 20_000
_BY_LENGTH = {1: "1", 2: "2", 3: "3", 6: "4-6", MAX_GAP: "7+"}
GROUPS = (*_BY_LENGTH.values(), "word", "unknown")


@dataclass(frozen=True)
class Evaluation:
    overall: Scores
    by_length: dict[str, Scores]

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "Evaluation":
        groups = {group: [o for o in outcomes if o.group == group] for group in GROUPS}
        return cls(Scores.of(outcomes), {name: Scores.of(o) for name, o in groups.items() if o})


def evaluate(
    filler: Filler,
    gold: StrPath,
    masked: StrPath | None = None,
    *,
    gap_char: str | None = None,
    notation: str = "default",
    paragraphs: bool = False,
    gaps: int = 300,
    seed: int = 0,
) -> Evaluation:
    """Fill `masked` and compare it with `gold`, line by line.

    Without `masked`, cut `gaps` seeded gaps of each kind into `gold`, one at a time.
    """
    if not 1 <= gaps <= MAX_CUT or seed < 0:
        raise InputError(f"--gaps must be 1 to {MAX_CUT:,}, and --seed at least 0")
    reader = Notation(notation, gap_char)
    golden = _texts(gold, paragraphs)
    if masked is None:
        outcomes = list(cut_outcomes(filler, [text for _, text in golden], reader, gaps, seed))
        if not outcomes:
            raise InputError(f"{gold} holds no text to cut gaps into")
    else:
        outcomes = list(masked_outcomes(filler, _pairs(golden, _texts(masked, paragraphs)), reader))
        if not outcomes:
            raise InputError(f"{masked} has no gaps; name their mark with --gap-char or --notation")
    return Evaluation.of(outcomes)


def cut_outcomes(
    filler: Filler, texts: list[str], notation: Notation, gaps: int, seed: int
) -> Iterator[Outcome]:
    script = filler.model.script
    lines = [script.adapt(LOST.join(notation.read(text).known)) for text in texts]
    if script.is_foreign("".join(lines)):
        raise InputError(script.foreign_message)
    cuts = [cut for kind in Kind for cut in cut_gaps(script, lines, kind, gaps, seed)]
    puzzles = [Puzzle(cut.passage, {}, max(RANKS)) for cut in cuts]
    solve(Ranker(filler.model, notation.markup), puzzles)
    for cut, puzzle in zip(cuts, puzzles, strict=True):
        ranked = [Candidate(*reading) for reading in puzzle.rankings.get(0, [])]
        group = _group(cut.passage.slots[0])
        yield Outcome(group, cut.answer, ranked[0].text if ranked else "", ranked)


def masked_outcomes(
    filler: Filler, pairs: Iterable[tuple[int, str, str]], notation: Notation
) -> Iterator[Outcome]:
    """From each line's number, its gold text and its masked text."""
    adapt = filler.model.script.adapt
    ahead, behind = tee(pairs)
    results = filler.fill_many((masked for *_, masked in ahead), notation, top_k=max(RANKS))
    tried, problem = False, None
    for (number, gold, masked), result in zip(behind, results, strict=True):
        read = notation.read(masked)
        answers = _answers(gold, masked, read, notation) if read.gaps else []
        if answers is None:
            raise InputError(
                f"line {number} of the masked file differs from the gold outside its gaps"
            )
        problem = problem or result.problem
        for gap, filled, answer in zip(read.gaps, result.gaps, answers, strict=True):
            tried = tried or filled.chosen is not None
            yield Outcome(_group(gap), adapt(answer), filled.chosen or "", filled.candidates)
    if problem and not tried:
        raise InputError(problem)


def _texts(path: StrPath, paragraphs: bool) -> Iterator[tuple[int, str]]:
    """Each text that is not blank, with the number of its first line."""
    number = 1
    for text, _ in split_texts(read_lines(path), paragraphs=paragraphs):
        if text.strip():
            yield number, text
        number += text.count("\n") + 1


def _pairs(
    gold: Iterable[tuple[int, str]], masked: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, str, str]]:
    for golden, gapped in zip_longest(gold, masked):
        if golden is None or gapped is None:
            raise InputError(
                f"the {'gold' if gapped else 'masked'} file has fewer lines than the other"
            )
        yield gapped[0], golden[1], gapped[1]


def _answers(gold: str, masked: str, read: GappedText, notation: Notation) -> list[str] | None:
    """What the gold text has in each gap, or None if the two texts do not match."""
    edges = [0, *(edge for gap in read.gaps for edge in (gap.start, gap.end)), None]
    outside = map(slice, edges[::2], edges[1::2])
    if len(gold) == len(masked) and all(gold[part] == masked[part] for part in outside):
        return [notation.clean(gold[gap.start : gap.end]) for gap in read.gaps]
    text = LOST.join(notation.read(gold).known)
    # For each stretch of known text: the places where it can end, and where the one before ended.
    trail = [{len(read.known[0]): 0} if text.startswith(read.known[0]) else {}]
    for gap, known in zip(read.gaps, read.known[1:], strict=True):
        longest = gap.longest if gap.shortest == gap.longest else MAX_GAP
        trail.append(
            {
                start + length + len(known): start
                for start in trail[-1]
                for length in range(gap.shortest, min(longest, len(text) - start) + 1)
                if text.startswith(known, start + length)
            }
        )
    answers, end = [], len(text)
    if end not in trail[-1]:
        return None
    for ends, known in zip(trail[:0:-1], read.known[:0:-1], strict=True):
        answers.append(text[ends[end] : end - len(known)])
        end = ends[end]
    return answers[::-1]


def _group(gap: Gap | Slot) -> str:
    if gap.word or gap.shortest != gap.longest:
        return "word" if gap.word else "unknown"
    return next((name for most, name in _BY_LENGTH.items() if gap.longest <= most), "7+")
