"""`birnn evaluate`: how well a model restores text whose reading is known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from birnn.documents import Notation, Options, Passage, Unit, open_documents
from birnn.errors import InputError
from birnn.fill.evaluation.marking import GROUPS, outcomes
from birnn.fill.evaluation.masked import masked_exercises
from birnn.fill.evaluation.metrics import Outcome, Scores
from birnn.fill.filler import Filler
from birnn.language.cutting import Cutter
from birnn.language.hiding import Exercise, hide_restorations
from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.text import StrPath
from birnn.text.folding import LOST

MAX_CUT = 20_000
_CUT = (Kind.LETTER, Kind.SHORT, Kind.LONG, Kind.WORD, Kind.UNKNOWN)


@dataclass(frozen=True)
class Evaluation:
    overall: Scores
    by_length: dict[str, Scores]

    @classmethod
    def of(cls, found: Iterable[Outcome]) -> "Evaluation":
        every = list(found)
        groups = {group: [o for o in every if o.group == group] for group in GROUPS}
        return cls(Scores.of(every), {name: Scores.of(o) for name, o in groups.items() if o})


def evaluate(
    filler: Filler,
    gold: StrPath,
    masked: StrPath | None = None,
    *,
    restorations: bool = False,
    lengths: bool = True,
    gaps: int = 300,
    seed: int = 0,
    input_format: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    **reading: Any,
) -> Evaluation:
    """Cut `gaps` seeded gaps of each kind into `gold`, a file or folder, and fill them one by one.

    With `masked`, fill that file instead, and compare it with `gold` line by line. With
    `restorations`, hide those of gold's editors, with or without their `lengths`. The other
    options say how to read the files, as in `birnn.documents.Options`. `progress` is told how
    many gaps are done, and of how many.
    """
    if not 1 <= gaps <= MAX_CUT or seed < 0:
        raise InputError(f"--gaps must be 1 to {MAX_CUT:,}, and --seed at least 0")
    if restorations and masked is not None:
        raise InputError("choose one of --masked and --restorations")
    script, options = filler.model.script, Options(format=input_format, **reading)
    exercises: Iterable[Exercise]
    if masked is not None:
        notation, gapped = read_passages(masked, options)
        _, golden = read_passages(gold, replace(options, notation=notation.name))
        exercises = masked_exercises(golden, gapped, notation)
        nothing = f"{masked} has no gaps; name their mark with --gap-char or --notation"
    elif restorations:
        notation, golden = read_passages(gold, replace(options, is_edition=True))
        exercises = (hide_restorations(script, passage, lengths=lengths) for passage in golden)
        nothing = f"{gold} has no restorations, such as [abc] or <supplied>"
    else:
        notation, golden = read_passages(gold, options)
        knife = cutter(script, golden, notation, seed)
        exercises = (cut for kind in _CUT for cut in knife.cut(kind, gaps))
        nothing = f"{gold} holds no text to cut gaps into"
    exercises, found = list(exercises), []
    if not (total := sum(len(exercise.answers) for exercise in exercises)):
        raise InputError(nothing)
    progress(0, total)
    for outcome in outcomes(filler, exercises, notation):
        found.append(outcome)
        progress(len(found), total)
    return Evaluation.of(found)


def read_passages(path: StrPath, options: Options) -> tuple[Notation, Iterator[Passage]]:
    """Of a file or folder, with the notation of its first document."""
    documents = open_documents([path], options)
    if (first := next(documents, None)) is None:
        raise InputError(f"{path} holds no texts")
    return first.notation, (
        p for document in chain([first], documents) for p in document.passages()
    )


def cutter(script: Script, passages: Iterable[Passage], notation: Notation, seed: int) -> Cutter:
    lines = [
        replace(p, known=[script.adapt(LOST.join(p.known))]) for p in passages if p.text.strip()
    ]
    if script.is_foreign("".join(line.known[0] for line in lines)):
        raise InputError(script.foreign_message)
    return Cutter(script, lines, Unit.LETTERS if notation.is_edition else Unit.CHARACTERS, seed)
