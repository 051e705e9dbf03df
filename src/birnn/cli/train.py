from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from birnn.cli.console import say
from birnn.cli.options import GapChar, NotationName, Paragraphs

_INTERRUPTED = 130


def train(
    corpus: Annotated[list[Path], Argument(help="Text files, or folders of them.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The model folder to make.")
    ],
    minutes: Annotated[
        float | None, Option(metavar="M", help="The most time to take. Default: 10.")
    ] = None,
    steps: Annotated[
        int | None, Option(metavar="N", help="Train for this many steps, which repeats exactly.")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Held-out text. Default: a part of the corpus.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="For the first weights and the batches.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Carry on an interrupted run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in DIR.")] = False,
    device: Annotated[
        str | None, Option(metavar="D", help="cpu, cuda, ... Default: a CUDA GPU if there is one.")
    ] = None,
    gap_char: GapChar = None,
    notation: NotationName = "default",
    paragraphs: Paragraphs = False,
    megabytes: Annotated[
        float, Option(metavar="MB", help="The model's largest size on disk.")
    ] = 20,
) -> None:
    """Train a model to fill gaps, on your own text in any script."""
    from birnn.cli.progress import ConsoleReporter
    from birnn.fill import trainer
    from birnn.training.folder import ModelFolder

    try:
        trainer.train(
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
            megabytes=megabytes,
            reporter=ConsoleReporter(),
        )
    except KeyboardInterrupt:
        saved = ModelFolder(output).checkpoint.exists()
        say("Stopped; the same command with --resume carries on" if saved else "Stopped")
        raise Exit(_INTERRUPTED) from None
