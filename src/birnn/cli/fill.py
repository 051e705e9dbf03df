import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Context, Option

from birnn.cli import options
from birnn.errors import InputError


class Format(StrEnum):
    TABLE = "table"
    TEXT = "text"
    JSON = "json"


def fill(
    context: Context,
    text: Annotated[
        str | None, Argument(help="A text with gaps, such as 'I am ____'. Default: standard input.")
    ] = None,
    path: options.InputPath = None,
    output: options.OutputPath = None,
    model: options.ModelPath = None,
    top_k: options.TopK = None,
    gap_char: options.GapChar = None,
    notation: options.NotationName = None,
    max_length: Annotated[
        int | None,
        Option(metavar="N", help="The longest reading for a gap of unknown length. Default: 20."),
    ] = None,
    min_score: Annotated[
        float | None,
        Option(
            metavar="S",
            help="Leave a gap open below this score. Default: 0.5 for an edition's marks, else 0.",
        ),
    ] = None,
    corpus: options.Corpus = None,
    candidates: Annotated[
        str | None, Option(metavar="A,B", help="Rank your own readings instead of the model's.")
    ] = None,
    gap: Annotated[
        int | None, Option(metavar="N", help="The one gap that --candidates are for, from 1.")
    ] = None,
    bank: Annotated[
        str | None, Option(metavar="A,B", help="Words to share among the blanks, each used once.")
    ] = None,
    paragraphs: options.Paragraphs = None,
    column: options.Column = None,
    language: options.Language = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    style: Annotated[
        Format | None,
        Option(
            "--format", help="Default: a table, but the filled text from a file to a file or pipe."
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Fill the gaps in a text or an edition. ____ is one word, and --gap-char one character."""
    from birnn.cli.inputs import Inputs
    from birnn.cli.outputs import places
    from birnn.text.output import check_output

    if as_json and style not in (None, Format.JSON):
        raise InputError(f"choose one of --json and --format {style}")
    if gap is not None and (candidates is None or gap < 1):
        raise InputError("--gap takes a gap's number, from 1, and needs --candidates")
    for_reading = sys.stdout.isatty() or text is not None or top_k or candidates
    style = Format.JSON if as_json else style
    style = style or (Format.TABLE if for_reading and not output else Format.TEXT)
    if output and not (style is Format.TEXT and path and path.is_dir()):
        check_output(output)
    reading = options.reading(context)
    inputs = Inputs(text, path, reading, work=lambda passage: len(passage.gaps))
    targets = places(inputs, output) if style is Format.TEXT else []

    with options.importing():
        from birnn.cli.filling import Filling
        from birnn.fill import FillOptions
    own = _listed(candidates)
    settings = FillOptions(
        top_k=top_k,
        max_length=FillOptions.max_length if max_length is None else max_length,
        min_score=min_score,
        candidates={gap - 1: own} if gap and own else own,
        bank=_listed(bank),
    )
    filling = Filling(options.open_filler(model, corpus, reading), settings, inputs)
    if style is Format.TEXT:
        filling.write_back(targets)
    else:
        filling.show(output, as_json=style is Format.JSON)
    filling.conclude()


def _listed(words: str | None) -> list[str] | None:
    return None if words is None else [word.strip() for word in words.split(",")]
