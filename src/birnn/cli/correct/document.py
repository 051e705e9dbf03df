"""`birnn correct` on one text or file."""

import sys
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from rich.console import Console

from birnn.cli.console import say
from birnn.cli.correct.diff import diff
from birnn.cli.correct.options import Request
from birnn.cli.outputs import writing
from birnn.cli.progress import counting
from birnn.correct import Correction, Profile
from birnn.correct.corrector import sample_of
from birnn.correct.files import Correct, corrected, json_lines, with_corrections
from birnn.documents import Document


def correct_document(
    document: Document,
    request: Request,
    report: Callable[[Profile], None],
    style: str,
    output: Path | None,
    *,
    typed: bool,
) -> None:
    characters = changes = 0

    def correct(texts: Iterator[str]) -> Iterator[Correction]:
        nonlocal characters, changes
        sample, continuous = sample_of(texts), document.is_plain
        corrector = request.corrector(sample, continuous=continuous)
        report(corrector.known)
        with counting(None, "characters") as advance:
            for correction in corrector.correct_many(
                chain(sample, texts), min_score=request.min_score, continuous=continuous
            ):
                characters += len(correction.text)
                changes += len(correction.changes)
                advance(len(correction.text))
                yield correction

    if style == "diff":
        pieces = _diff(document, correct, typed=typed, to_file=output is not None)
    else:
        pieces = (json_lines if style == "json" else corrected)(document, correct)
    with writing(output) as write:
        for piece in pieces:
            write(piece)
    say(f"Made {changes:,} change{'s' * (changes != 1)} in {characters:,} characters.")


def _diff(document: Document, correct: Correct, *, typed: bool, to_file: bool) -> Iterator[bytes]:
    """Of a file, only the passages that changed. In colour they go straight to the terminal."""
    console = Console(soft_wrap=True)
    coloured = (
        not to_file and sys.stdout.isatty() and bool(console.color_system) and not console.no_color
    )
    for passage, correction in with_corrections(document, correct):
        if typed or correction.changes:
            shown = diff(correction, "" if typed else f"{passage.id}: ", coloured=coloured)
            if coloured:
                console.print(shown)
            else:
                yield shown.plain.encode("utf-8", "replace") + b"\n"
