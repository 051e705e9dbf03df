"""Finding the answers to a masked file's gaps in its gold file."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from birnn.documents import Notation, Passage, Unit
from birnn.errors import InputError
from birnn.language.hiding import Exercise
from birnn.language.lines import MAX_GAP
from birnn.text.folding import LOST


def masked_exercises(
    gold: Iterable[Passage], masked: Iterable[Passage], notation: Notation
) -> Iterator[Exercise]:
    """The passages that are not blank are paired in order."""
    both = ((passage for passage in side if passage.text.strip()) for side in (gold, masked))
    for golden, gapped in zip_longest(*both):
        if golden is None or gapped is None:
            raise InputError(
                f"the {'gold' if gapped else 'masked'} file has fewer lines than the other"
            )
        if gapped.gaps:
            answers = _in_place(golden, gapped, notation) or _aligned(golden, gapped)
            if answers is None:
                raise InputError(
                    f"line {gapped.line} of the masked file differs from the gold outside its gaps"
                )
            yield Exercise(gapped, dict(enumerate(answers)))


def _in_place(gold: Passage, masked: Passage, notation: Notation) -> list[str] | None:
    """Where each mark is as long as what it hides."""
    edges = [0, *(edge for gap in masked.gaps for edge in (gap.start, gap.end)), None]
    outside = map(slice, edges[::2], edges[1::2])
    if len(gold.text) == len(masked.text) and all(gold.text[s] == masked.text[s] for s in outside):
        return [notation.read_reading(gold.text[gap.start : gap.end]) for gap in masked.gaps]
    return None


def _aligned(gold: Passage, masked: Passage) -> list[str] | None:
    text, first = LOST.join(gold.known), masked.known[0]
    # For each stretch of known text: the places where it can end, and where the one before ended.
    trail = [{len(first): 0} if text.startswith(first) else {}]
    for gap, known in zip(masked.gaps, masked.known[1:], strict=True):
        is_exact = gap.unit is Unit.CHARACTERS and gap.shortest == gap.longest
        longest = gap.longest if is_exact and gap.longest else MAX_GAP
        trail.append(
            {
                start + length + len(known): start
                for start in trail[-1]
                for length in range(gap.shortest or 1, min(longest, len(text) - start) + 1)
                if text.startswith(known, start + length)
            }
        )
    answers, end = [], len(text)
    if end not in trail[-1]:
        return None
    for ends, known in zip(trail[:0:-1], masked.known[:0:-1], strict=True):
        answers.append(text[ends[end] : end - len(known)])
        end = ends[end]
    return answers[::-1]
