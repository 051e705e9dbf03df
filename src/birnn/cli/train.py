from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from birnn.cli import options


def train(
    corpus: Annotated[
        list[Path], Argument(help="Texts, tables or EpiDoc files, or folders of them.")
    ],
    output: options.NewModelPath,
    minutes: options.Minutes = None,
    steps: options.Steps = None,
    dev: Annotated[
        Path | None, Option(metavar="PATH", help="Held-out text. Default: a part of the corpus.")
    ] = None,
    seed: options.Seed = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = None,
    gap_char: options.GapChar = None,
    notation: options.NotationName = None,
    paragraphs: options.Paragraphs = None,
    column: options.Column = None,
    language: options.Language = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    start_from: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Start from a model's folder, or from english."),
    ] = None,
    megabytes: Annotated[
        float | None, Option(metavar="MB", help="The model's largest size on disk. Default: 20.")
    ] = None,
    word_share: Annotated[
        float | None,
        Option(
            metavar="S",
            help="The share of the run for whole-word blanks. Default: 0.3 if the corpus is large.",
        ),
    ] = None,
) -> None:
    """Train a model to fill gaps, on your own text in any script."""
    from birnn import fill
    from birnn.cli.progress import ConsoleReporter, resumable

    with resumable(output):
        fill.train(
            corpus,
            output,
            minutes=minutes,
            steps=steps,
            dev=dev,
            seed=seed,
            resume=resume,
            overwrite=overwrite,
            device=device,
            gap_char=gap_char,
            notation=notation,
            paragraphs=paragraphs,
            column=column,
            language=language,
            encoding=encoding,
            input_format=input_format,
            start_from=start_from,
            megabytes=megabytes,
            word_share=word_share,
            reporter=ConsoleReporter(),
        )
