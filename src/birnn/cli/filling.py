"""One run of `birnn fill`: its documents through the filler, and what to say about them."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import tee
from pathlib import Path

from typer import Exit

from birnn.cli.console import END_OF_INPUT, say
from birnn.cli.inputs import Inputs
from birnn.cli.outputs import json_line, writing
from birnn.cli.progress import counting
from birnn.cli.tables import candidate_tables
from birnn.documents import Document, Passage, Proposal
from birnn.documents.signs import hint_at_marks
from birnn.errors import InputError
from birnn.fill import Filler, FillOptions, Result
from birnn.training.progress import Advance, unheard

Answerer = Callable[[Iterator[Passage]], Iterator[Result]]


class Filling:
    def __init__(self, filler: Filler, settings: FillOptions, inputs: Inputs) -> None:
        self._filler, self._settings, self._inputs = filler, settings, inputs
        self._filled = self._open = self._left = 0
        self._hint = ""
        if inputs.is_typed:
            say(f"Type a text with ____ for a missing word. {END_OF_INPUT} ends.")

    def write_back(self, targets: Sequence[Path | None]) -> None:
        with self._counting(targets[0]) as advance:
            for (document, answer), target in zip(self._answerers(advance), targets, strict=True):
                if target and self._inputs.is_folder:
                    target.parent.mkdir(parents=True, exist_ok=True)
                with writing(target) as write:
                    for piece in document.with_proposals(partial(_proposals, answer)):
                        write(piece)

    def show(self, output: Path | None, *, as_json: bool) -> None:
        is_plain = self._inputs.is_plain
        with self._counting(output) as advance, writing(output) as write:
            for document, answer in self._answerers(advance):
                for result in answer(document.passages()):
                    if as_json:
                        write(
                            json_line(result.to_dict(), _problems(result)).encode(
                                "utf-8", "replace"
                            )
                        )
                    elif is_plain or result.gaps:
                        heading = "" if is_plain else f"{result.passage.id}: "
                        write((heading + candidate_tables(result)).encode("utf-8", "replace"))

    def conclude(self) -> None:
        if self._filled or self._open or self._left:
            summary = f"Filled {self._filled:,} gap{'s' * (self._filled != 1)}"
            summary += f"; left {self._open:,} open, below --min-score" * bool(self._open)
            summary += f"; could not fill {self._left:,}" * bool(self._left)
            say(f"{summary}. {self._hint}".rstrip())
        else:
            say(f"No gaps found. {self._hint or 'Mark a missing word with ____.'}")
        self._inputs.conclude()
        if self._left and not (self._filled or self._open):
            raise Exit(1)

    def _counting(self, output: Path | None) -> AbstractContextManager[Advance]:
        if self._inputs.is_typed:
            return nullcontext(unheard)
        return counting(self._inputs.total, "gaps", bar=bool(output) or not sys.stdout.isatty())

    def _answerers(self, advance: Advance) -> Iterator[tuple[Document, Answerer]]:
        fill = partial(
            self._filler.fill_passages,
            options=self._settings,
            streaming=self._inputs.is_typed,
            advance=advance,
        )
        for notation, documents in self._inputs.by_notation():
            answer: Answerer = partial(fill, notation=notation)
            if self._inputs.is_folder:  # small files fill a batch together
                ahead, documents = tee(documents)
                results = answer(passage for document in ahead for passage in document.passages())
                answer = partial(_next_of, results)
            for document in documents:
                yield document, partial(self._noted, document, answer)

    def _noted(
        self, document: Document, answer: Answerer, passages: Iterator[Passage]
    ) -> Iterator[Result]:
        for result in answer(passages):
            if result.problem and self._inputs.is_one_line:
                raise InputError(result.problem)
            for problem in _problems(result):
                self._inputs.report(document, result.passage, problem)
            for gap in result.gaps:
                self._filled += gap.chosen is not None
                self._open += gap.chosen is None and bool(gap.candidates)
                self._left += gap.chosen is None and not gap.candidates
            self._hint = self._hint or hint_at_marks(result.text, document.notation)
            yield result


def _problems(result: Result) -> list[str]:
    return [*result.passage.unread, *filter(None, [result.problem])]


def _next_of(results: Iterator[Result], passages: Iterator[Passage]) -> Iterator[Result]:
    return (result for _, result in zip(passages, results, strict=False))


def _proposals(
    answer: Answerer, passages: Iterator[Passage]
) -> Iterator[Sequence[Proposal | None]]:
    return (result.proposals for result in answer(passages))
