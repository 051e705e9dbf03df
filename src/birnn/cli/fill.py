import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from birnn import documents
from birnn.cli.console import say, write
from birnn.cli.options import (
    AsJson,
    GapChar,
    MaxLength,
    ModelPath,
    NotationName,
    Paragraphs,
    open_filler,
)
from birnn.errors import InputError
from birnn.text import Notation, leiden, read_lines
from birnn.text.notation import DEFAULT_MAX_LENGTH, split_texts
from birnn.text.output import check_output, output_file

if TYPE_CHECKING:
    from birnn.fill import Result

_PROBLEMS_SHOWN = 10
_GAP_CHARS = ("#", "□", "??")


class Format(StrEnum):
    TABLE = "table"
    TEXT = "text"
    JSON = "json"


def fill(
    text: Annotated[
        str | None, Argument(help="A text with gaps, such as 'I am ____'. Default: standard input.")
    ] = None,
    file: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="Fill each line of a file.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write to a new file.")
    ] = None,
    model: ModelPath = None,
    top_k: Annotated[
        int | None, Option(metavar="K", help="How many readings to list for a gap. Default: 5.")
    ] = None,
    gap_char: GapChar = None,
    notation: NotationName = "default",
    max_length: MaxLength = DEFAULT_MAX_LENGTH,
    candidates: Annotated[
        str | None, Option(metavar="A,B", help="Rank your own readings instead of the model's.")
    ] = None,
    paragraphs: Paragraphs = False,
    style: Annotated[
        Format | None,
        Option(
            "--format", help="Default: a table, but the filled text from a file to a file or pipe."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fill the gaps in a text. ____ is one word; see --gap-char and --notation for other marks."""
    reader = Notation(notation, gap_char, max_length)
    if text is not None and file is not None:
        raise InputError("give a text or --input, not both")
    if as_json and style not in (None, Format.JSON):
        raise InputError(f"choose one of --json and --format {style}")
    if output is not None:
        check_output(output)
    if text is not None and not reader.read(text).gaps and _is_file(text):
        raise InputError(f"{text} is a file; fill it with --input {text}")
    for_reading = sys.stdout.isatty() or text is not None or top_k or candidates
    style = (
        Format.JSON
        if as_json
        else style or (Format.TABLE if for_reading and not output else Format.TEXT)
    )
    typed = text is None and file is None and sys.stdin.isatty()
    lines = read_lines(file, keep_line_ends=True) if text is None else _lines_of(text)
    texts, layout = tee(split_texts(lines, paragraphs=paragraphs))
    filler = open_filler(model)
    if typed:
        say("Type a text with ____ for a missing word. Ctrl-D ends.")
    results = filler.fill_many(
        (body for body, _ in texts),
        documents.Notation(notation, gap_char),
        max_length=max_length,
        top_k=top_k,
        candidates=None if candidates is None else [c.strip() for c in candidates.split(",")],
        streaming=typed,
    )
    tally = _Tally(reader)
    with _writer(output) as emit:
        for result, (_, line_end) in zip(results, layout, strict=True):
            tally.add(result, alone=text is not None and "\n" not in text)
            emit(_render(result, line_end, style))
    tally.conclude()


def _is_file(text: str) -> bool:
    return len(text.encode(errors="replace")) < 255 and Path(text).is_file()


def _lines_of(text: str) -> list[str]:
    return [line + "\n" for line in text.removesuffix("\n").split("\n")]


@contextmanager
def _writer(path: Path | None) -> Iterator[Callable[[str], object]]:
    if path is None:
        yield write
        return
    with output_file(path) as file:
        yield lambda text: file.write(text.encode("utf-8", "replace"))


def _render(result: "Result", line_end: str, style: Format) -> str:
    if style is Format.JSON:
        return json.dumps(result.to_dict(), ensure_ascii=False) + "\n"
    if style is Format.TEXT:
        return result.filled + line_end
    from birnn.cli.tables import candidate_tables

    return candidate_tables(result)


@dataclass
class _Tally:
    """What to tell the user about the whole input."""

    notation: Notation
    line: int = 1
    filled: int = 0
    left: int = 0
    problems: int = 0
    hint: str = ""

    def add(self, result: "Result", *, alone: bool) -> None:
        left = sum(gap.chosen is None for gap in result.gaps)
        self.left += left
        self.filled += len(result.gaps) - left
        if result.problem:
            if alone:
                raise InputError(result.problem)
            self.problems += 1
            if self.problems <= _PROBLEMS_SHOWN:
                say(f"line {self.line}: {result.problem}")
        self.hint = self.hint or self._hint(result.text)
        self.line += result.text.count("\n") + 1

    def conclude(self) -> None:
        if not self.filled and not self.left:
            say(f"No gaps found. {self.hint or 'Mark a missing word with ____.'}")
            return
        left = f"; left {self.left:,}" if self.left else ""
        say(f"Filled {self.filled:,} gap{'s' * (self.filled != 1)}{left}. {self.hint}".rstrip())
        if not self.filled:
            raise Exit(1)

    def _hint(self, text: str) -> str:
        if self.notation.name == "leiden":
            return ""
        if leiden.has_marks(text):
            return "Marks such as [...] and [- - -] were left; --notation leiden fills them."
        for mark in () if self.notation.gap_char else _GAP_CHARS:
            if mark in text:
                return f"If each {mark[0]} is a lost character, add --gap-char '{mark[0]}'."
        return ""
