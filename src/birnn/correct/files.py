"""Documents in, and corrected documents or their changes out."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import tee

from rapidfuzz.distance import Levenshtein

from birnn.correct.confusions import UNLIKE
from birnn.correct.results import Correction
from birnn.documents import Document, Options, Passage, open_document
from birnn.errors import InputError
from birnn.text import StrPath

Correct = Callable[[Iterator[str]], Iterable[Correction]]

# Brackets, dots and number signs are what a scanner read, and no marks of an editor's.
AS_READ = Options(notation="default", paragraphs=False)
MAX_COMPARED = 100_000  # characters of one passage, since aligning takes their square


def corrected(document: Document, correct: Correct) -> Iterator[bytes]:
    """The document in its own format."""
    return document.with_changes(lambda passages: (c.edits for c in correct(texts_of(passages))))


def with_corrections(document: Document, correct: Correct) -> Iterator[tuple[Passage, Correction]]:
    ahead, behind = tee(document.passages())
    return zip(behind, correct(texts_of(ahead)), strict=True)


def json_lines(document: Document, correct: Correct) -> Iterator[bytes]:
    for passage, correction in with_corrections(document, correct):
        record = correction.to_dict() | {"id": passage.id, "line": passage.line}
        yield json.dumps(record, ensure_ascii=False).encode("utf-8", "replace") + b"\n"


def texts_of(passages: Iterable[Passage]) -> Iterator[str]:
    return (passage.text for passage in passages)


def read_pairs(read: StrPath, true: StrPath, options: Options = AS_READ) -> list[tuple[str, str]]:
    """The passages of a file as it was read, each beside the same passage of its corrected copy."""
    sides = [list(texts_of(open_document(path, options).passages())) for path in (read, true)]
    if len(sides[0]) != len(sides[1]):
        sides = [[text for text in side if text.strip()] for side in sides]
    if len(sides[0]) != len(sides[1]):
        sizes = f"{read} has {len(sides[0]):,} passages and {true} has {len(sides[1]):,}"
        raise InputError(f"{sizes}; they must match line for line")
    pairs = list(zip(*sides, strict=True))
    if not (filled := [pair for pair in pairs if pair[1].strip()]):
        raise InputError(f"{true} holds no text")
    if max(len(text) for pair in pairs for text in pair) > MAX_COMPARED:
        raise InputError(
            f"{read} or {true} has a line of over {MAX_COMPARED:,} characters; split it"
        )
    if 2 * sum(Levenshtein.normalized_distance(*pair) > UNLIKE for pair in filled) > len(filled):
        raise InputError(
            f"most lines of {read} are unlike those of {true}; they must match line for line"
        )
    return pairs
