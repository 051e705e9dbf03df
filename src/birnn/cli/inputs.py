"""What a command was given to work on: a text, standard input, a file or a folder."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from birnn.cli.console import say
from birnn.cli.options import is_path
from birnn.documents import (
    Document,
    Notation,
    Options,
    Passage,
    load_document,
    open_document,
    open_documents,
)
from birnn.errors import InputError

_PROBLEMS_SHOWN = 10


class Inputs:
    """Files are read through once at the start, to find any fault and to count the work."""

    def __init__(
        self, text: str | None, path: Path | None, options: Options, work: Callable[[Passage], int]
    ) -> None:
        if text is not None and path is not None:
            raise InputError("give a text or --input, not both")
        self.path, self._options, self._work = path, options, work
        self.is_folder = path is not None and path.is_dir()
        self.is_typed = text is None and path is None and sys.stdin.isatty()
        self.is_one_line = text is not None and "\n" not in text
        self.total: int | None = None  # unknown for a pipe
        self.files: list[Path] = []
        self._broken = self._problems = self._passages = 0
        self._single: Document | None = None
        if path is not None and self.is_folder:
            self._survey(path)
        else:
            self._single = open_document(path, options) if text is None else _typed(text, options)
            if text is not None or (path is not None and path.is_file()):
                self.total = self._count(self._single)
        if path and options.language and self.total is not None and not self._passages:
            raise InputError(f"{path} has no text in the language {options.language!r}")
        if text is not None and not self.total and is_path(text):
            raise InputError(f"{text} is a file or folder; read it with --input {text}")

    @property
    def is_plain(self) -> bool:
        """Whether it is one plain text, whose passages need no other name than their lines."""
        return self._single is not None and self._single.is_plain

    def by_notation(self) -> Iterator[tuple[Notation, Iterator[Document]]]:
        """Its documents in order, in runs that share a notation."""
        opened = (open_document(file, self._options) for file in self.files)
        return groupby([self._single] if self._single else opened, attrgetter("notation"))

    def report(self, document: Document, passage: Passage, problem: str) -> None:
        self._problems += 1
        if self._problems <= _PROBLEMS_SHOWN:
            say(f"{f'{document.name}, ' * self.is_folder}line {passage.line}: {problem}")

    def conclude(self) -> None:
        if self._problems > _PROBLEMS_SHOWN:
            say(f"... and {self._problems - _PROBLEMS_SHOWN:,} more")
        if self._broken:
            raise InputError(f"{self._broken:,} of the files in {self.path} could not be read")

    def _survey(self, folder: Path) -> None:
        self.total = 0
        for document in open_documents([folder], self._options, say, self._pass_over):
            try:
                self.total += self._count(document)
                self.files.append(Path(document.name))
            except InputError as error:
                self._pass_over(error)
        if not self.files:
            raise InputError(f"{folder} holds no text that can be read")

    def _count(self, document: Document) -> int:
        amounts = Counter(map(self._work, document.passages()))
        self._passages += amounts.total()
        return sum(amounts.elements())

    def _pass_over(self, error: InputError) -> None:
        self._broken += 1
        say(f"Skipped: {error}")


def _typed(text: str, options: Options) -> Document:
    options = replace(options, format=options.format or "text")
    return load_document(text.removesuffix("\n") + "\n", "the text", options)
