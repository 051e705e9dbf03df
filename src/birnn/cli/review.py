from typing import Annotated

from typer import Argument, Context

from birnn.cli import options


def review(
    context: Context,
    text: Annotated[
        str | None,
        Argument(help="An edition, such as 'bene me[ren]ti'. Default: standard input."),
    ] = None,
    path: options.InputPath = None,
    output: options.OutputPath = None,
    model: options.ModelPath = None,
    top_k: options.TopK = None,
    corpus: options.Corpus = None,
    gap_char: options.GapChar = None,
    notation: options.NotationName = None,
    paragraphs: options.Paragraphs = None,
    column: options.Column = None,
    language: options.Language = None,
    encoding: options.Encoding = None,
    input_format: options.InputFormat = None,
    as_json: options.AsJson = False,
) -> None:
    """Score the restorations that an editor has made, the most doubtful first."""
    from birnn.cli.inputs import Inputs
    from birnn.text.output import check_output

    if output:
        check_output(output)
    reading = options.reading(context, is_edition=True)
    inputs = Inputs(text, path, reading, work=lambda passage: len(passage.restorations))
    with options.importing():
        from birnn.cli.reviewing import run
    run(options.open_filler(model, corpus, reading), inputs, output, top_k, as_json=as_json)
