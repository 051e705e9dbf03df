"""Options that several commands share."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from birnn.cli.console import say

if TYPE_CHECKING:
    from birnn.fill import Filler

ModelPath = Annotated[
    Path | None,
    Option(
        "--model", "-m", metavar="DIR", help="A model folder. Default: the bundled English model."
    ),
]
GapChar = Annotated[
    str | None, Option(metavar="C", help="A mark for exactly one lost character, such as # or ?.")
]
NotationName = Annotated[
    str, Option("--notation", metavar="NAME", help="How gaps are written: default or leiden.")
]
MaxLength = Annotated[
    int, Option(metavar="N", help="The longest reading for a gap of unknown length.")
]
Paragraphs = Annotated[
    bool, Option("--paragraphs", help="Read across line breaks, up to a blank line.")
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


@contextmanager
def importing() -> Iterator[None]:
    """Collecting among the libraries' objects, now and at exit, would be a fifth of a short run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def open_filler(path: Path | None) -> "Filler":
    with importing():
        from birnn.fill import Filler
    filler = Filler.from_pretrained(path)
    if not filler.model.finished:
        say(f"{path} is not fully trained, so its scores are rough; `birnn train --resume` ends it")
    return filler
