"""`birnn tagger`: train, tag and evaluate."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from birnn.cli import options
from birnn.cli.console import printable, say, write

if TYPE_CHECKING:
    from birnn.tagger import Scores, Tagger

tagger = Typer(no_args_is_help=True, help="Label words: parts of speech, names and other spans.")

ModelPath = Annotated[Path, Option("--model", "-m", metavar="DIR", help="A tagger's folder.")]
_COLUMNS = "A number from 1, or a name such as XPOS."
Column = Annotated[
    str | None, Option(metavar="C", help=f"{_COLUMNS} Default: the one with such labels.")
]


@tagger.command()
def train(
    file: Annotated[Path, Argument(metavar="TRAIN", help="CoNLL-U, or CoNLL columns.")],
    output: options.NewModelPath,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Held-out sentences. Default: a tenth of TRAIN.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="C", help=f"{_COLUMNS} Default: UPOS, or the last.")
    ] = None,
    encoding: options.Encoding = None,
    minutes: options.Minutes = None,
    steps: options.Steps = None,
    seed: options.Seed = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = None,
) -> None:
    """Train a tagger on your own labelled file, in any script."""
    from birnn.cli.progress import ConsoleReporter, resumable
    from birnn.tagger import trainer

    with resumable(output):
        trainer.train(
            file,
            output,
            dev=dev,
            column=column,
            encoding=encoding,
            minutes=minutes,
            steps=steps,
            seed=seed,
            resume=resume,
            overwrite=overwrite,
            device=device,
            reporter=ConsoleReporter(),
        )


@tagger.command()
def tag(
    model: ModelPath,
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE",
            help="CoNLL-U, CoNLL columns, or a tokenised sentence a line. Default: standard input.",
        ),
    ] = None,
    column: Column = None,
    format: Annotated[
        str | None, Option(metavar="F", help="conllu, columns or text. Default: as it looks.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="A new file, or the input itself."),
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Write a file back with its labels filled in, and all else untouched."""
    from birnn.text.output import output_file

    source = None if file == Path("-") else file
    parts = _open(model).tag_file(source, column=column, format=format, encoding=encoding)
    if output is None:
        for part in parts:
            write(part)
    else:
        with output_file(output, in_place_of=source) as stream:
            stream.writelines(part.encode() for part in parts)


@tagger.command()
def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="CoNLL-U or CoNLL columns, with labels.")],
    model: ModelPath,
    column: Column = None,
    train: Annotated[
        Path | None, Option(metavar="FILE", help="The training file, to score unseen words apart.")
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a tagger: accuracy, and for spans precision, recall and F1."""
    scores = _open(model).evaluate(file, column=column, train=train, encoding=encoding)
    write(json.dumps(scores.as_dict()) + "\n" if as_json else _tables(scores))


def _open(path: Path) -> "Tagger":
    with options.importing():
        from birnn.tagger import Tagger
    opened = Tagger.from_pretrained(path)
    if not opened.model.finished:
        say(f"{path} is not fully trained; `birnn tagger train --resume` ends its training")
    return opened


def _tables(scores: "Scores") -> str:
    from birnn.cli.tables import table

    found = scores.as_dict()
    rows: list[tuple[str, ...]] = [("words", "accuracy", "count")]
    for name, prefix in {"all": "", "unknown": "unknown_", "unseen": "unseen_"}.items():
        if count := found[f"{prefix}words"]:
            rows.append((name, f"{found[f'{prefix}accuracy']:.2%}", f"{count:,}"))
    words = table(rows)
    if scores.f1 is None:
        return words
    rows = [("spans", "precision", "recall", "F1", "count")]
    for kind, spans in [*found["labels"].items(), ("all", scores.of_spans())]:
        shares = (f"{spans[name]:.2%}" for name in ("precision", "recall", "f1"))
        rows.append((printable(kind), *shares, f"{spans['spans']:,}"))
    return f"{words}\n{table(rows)}"
