import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from birnn.cli import options
from birnn.cli.console import write
from birnn.cli.correct.options import Examples, MinScore, ProfilePath, Request
from birnn.errors import InputError


def evaluate(
    context: Context,
    gold: Annotated[Path, Argument(help="A file or folder that the model was not trained on.")],
    masked: Annotated[
        Path | None, Option(metavar="FILE", help="The same lines with gaps. Default: cut some.")
    ] = None,
    restorations: Annotated[
        bool, Option("--restorations", help="Hide the editors' restorations, and cut no gaps.")
    ] = False,
    no_lengths: Annotated[
        bool, Option("--no-lengths", help="With --restorations, withhold their lengths too.")
    ] = False,
    ocr: Annotated[
        Path | None, Option(metavar="FILE", help="The same lines as OCR read them: test correct.")
    ] = None,
    examples: Examples = None,
    profile: ProfilePath = None,
    min_score: MinScore = None,
    model: options.ModelPath = None,
    corpus: options.Corpus = None,
    gap_char: options.GapChar = None,
    notation: options.NotationName = None,
    paragraphs: options.Paragraphs = None,
    column: options.Column = None,
    language: options.Language = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    gaps: Annotated[int, Option(metavar="N", help="How many gaps of each kind to cut.")] = 300,
    seed: Annotated[int, Option(metavar="S", help="For cutting them.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Measure how well a model restores text whose reading is known."""
    if no_lengths and not restorations:
        raise InputError("--no-lengths needs --restorations")
    if ocr and (masked or restorations or corpus):
        raise InputError("--ocr does not go with --masked, --restorations or --corpus")
    if ocr:
        request = Request.of(context)
        from birnn.cli.correct.evaluation import evaluate_corrections

        evaluate_corrections(ocr, gold, request, as_json=as_json)
        return
    if examples or profile or min_score is not None:
        raise InputError("--examples, --profile and --min-score need --ocr")
    reading = options.reading(context)
    filler = options.open_filler(model, corpus, reading)
    from birnn.cli.progress import following
    from birnn.cli.tables import evaluation_table
    from birnn.fill import evaluation

    with following("gaps") as progress:
        found = evaluation.evaluate(
            filler,
            gold,
            masked,
            restorations=restorations,
            lengths=not no_lengths,
            gaps=gaps,
            seed=seed,
            progress=progress,
            input_format=input_format,
            **{name: context.params[name] for name in options.READING},
        )
    if as_json:
        by_length = {name: asdict(scores) for name, scores in found.by_length.items()}
        write(json.dumps({**asdict(found.overall), "by_length": by_length}) + "\n")
    else:
        write(evaluation_table(found))
