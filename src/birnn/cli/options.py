"""Options that several commands share."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from birnn.cli.console import say

if TYPE_CHECKING:
    from birnn.documents import Options
    from birnn.fill import Filler

READING = ("notation", "gap_char", "paragraphs", "column", "language", "encoding")

ModelPath = Annotated[
    Path | None,
    Option(
        "--model", "-m", metavar="DIR", help="A model folder. Default: the bundled English model."
    ),
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="PATH...", help="Files and folders in which to find parallels."),
]
InputPath = Annotated[
    Path | None, Option("--input", "-i", metavar="PATH", help="Read a file, or a folder of them.")
]
OutputPath = Annotated[
    Path | None, Option("--output", "-o", metavar="PATH", help="Write to new files.")
]
TopK = Annotated[int | None, Option(metavar="K", help="How many readings to list. Default: 5.")]
GapChar = Annotated[
    str | None, Option(metavar="C", help="A mark for exactly one lost character, such as # or ?.")
]
NotationName = Annotated[
    str | None,
    Option(
        "--notation", metavar="NAME", help="default, leiden or edcs. Default: as the text looks."
    ),
]
Paragraphs = Annotated[
    bool | None,
    Option(
        "--paragraphs/--lines",
        help="Whether to read across line breaks, up to a blank line. Default: as the text looks.",
        show_default=False,
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="E", help="Such as utf-8 or cp1251. Default: as the file looks.")
]
Column = Annotated[
    str | None, Option(metavar="NAME", help="A table's column, by name or number. Default: text.")
]
Language = Annotated[
    str | None,
    Option(metavar="TAG", help="Read only this language of mixed editions, such as grc."),
]
InputFormat = Annotated[
    str | None,
    Option(metavar="F", help="text, csv, tsv, jsonl or xml. Default: as the file looks."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

NewModelPath = Annotated[
    Path, Option("--output", "-o", metavar="DIR", help="The model folder to make.")
]
Minutes = Annotated[float | None, Option(metavar="M", help="The most time to take. Default: 10.")]
Steps = Annotated[
    int | None, Option(metavar="N", help="Train for this many steps, which repeats exactly.")
]
Seed = Annotated[
    int | None, Option(metavar="S", help="For the first weights and the batches. Default: 0.")
]
Resume = Annotated[bool, Option("--resume", help="Carry on an interrupted run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the model in DIR.")]
Device = Annotated[
    str | None, Option(metavar="D", help="cpu, cuda, ... Default: a GPU if there is one.")
]


def repeat_corpus(arguments: list[str]) -> list[str]:
    """`--corpus a b` as `--corpus a --corpus b`, since Typer gives an option only one value."""
    repeated: list[str] = []
    for argument in arguments:
        if repeated[-2:-1] == ["--corpus"] and is_path(argument):
            repeated.append("--corpus")
        repeated.append(argument)
    return repeated


def is_path(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110 - Path.exists raises for a long text


def reading(context: Context, *, is_edition: bool = False) -> "Options":
    """How a command's options say that its files are to be read."""
    from birnn.documents import Options

    given = {name: context.params[name] for name in READING}
    return Options(format=context.params["input_format"], is_edition=is_edition, **given)


@contextmanager
def importing() -> Iterator[None]:
    """Collecting among the libraries' objects, now and at exit, would be a fifth of a short run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def open_filler(
    path: Path | None, corpus: list[Path] | None = None, options: "Options | None" = None
) -> "Filler":
    """The corpus is read as the input is, but may be in other formats."""
    with importing():
        from birnn.fill import Filler
    filler = Filler.from_pretrained(path)
    if not filler.model.finished:
        say(f"{path} is not fully trained, so its scores are rough; `birnn train --resume` ends it")
    if not corpus:
        return filler
    from birnn.documents import Options, open_documents

    options = replace(options or Options(), format=None, restorations=False)
    documents = open_documents(corpus, options, say)
    with importing():  # the passages, too, stay to the end
        return filler.with_corpus(p for document in documents for p in document.passages())
