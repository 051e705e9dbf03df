import sys
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from birnn.cli.console import END_OF_INPUT, say
from birnn.cli.correct.options import Examples, MinScore, ProfilePath, Request
from birnn.cli.options import AsJson, Column, Encoding, InputFormat, ModelPath, is_path
from birnn.errors import InputError
from birnn.text.output import check_output


class Format(StrEnum):
    DIFF = "diff"
    TEXT = "text"
    JSON = "json"


def correct(
    context: Context,
    text: Annotated[
        str | None, Argument(help="A text with faults. Default: standard input.")
    ] = None,
    source: Annotated[
        Path | None,
        Option(
            "--input", "-i", metavar="PATH", help="Text, a table, ALTO, PAGE or hOCR; or a folder."
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="PATH", help="Write to a new file or folder.")
    ] = None,
    model: ModelPath = None,
    examples: Examples = None,
    min_score: MinScore = None,
    profile: ProfilePath = None,
    save_profile: Annotated[
        Path | None, Option(metavar="FILE", help="Save the confusions and words that were learned.")
    ] = None,
    show_profile: Annotated[
        bool, Option("--show-profile", help="List the commonest confusions.")
    ] = False,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Cores to use. Default: all.")
    ] = None,
    dask: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Correct a folder on this Dask scheduler's cluster."),
    ] = None,
    column: Column = None,
    encoding: Encoding = None,
    input_format: InputFormat = None,
    style: Annotated[
        Format | None,
        Option("--format", help="Default: a diff on a terminal, and the text elsewhere."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Correct the faults that OCR or handwriting recognition made."""
    is_folder = source is not None and source.is_dir()
    if text is not None and source is not None:
        raise InputError("give a text or --input, not both")
    if text and is_path(text):
        raise InputError(f"{text} is a file or folder; correct it with --input {text}")
    if as_json and style not in (None, Format.JSON):
        raise InputError(f"choose one of --json and --format {style}")
    if is_folder and (output is None or style is Format.DIFF):
        raise InputError(f"{source} is a folder; give --output FOLDER, for its text or --json")
    if dask and not is_folder:
        raise InputError("--dask is for a folder")
    for path in filter(None, (save_profile, None if is_folder else output)):
        check_output(path)
    if output and save_profile and output.resolve() == save_profile.resolve():
        raise InputError("--output and --save-profile name the same path")
    on_terminal = sys.stdout.isatty() and output is None
    style = Format.JSON if as_json else style or (Format.DIFF if on_terminal else Format.TEXT)

    request = Request.of(context)
    import torch

    from birnn.cli.correct.document import correct_document
    from birnn.cli.correct.folder import correct_folder
    from birnn.cli.correct.profile import report
    from birnn.documents import load_document, open_document

    if jobs:
        torch.set_num_threads(min(jobs, torch.get_num_threads()))
    learned = partial(report, show=show_profile, path=save_profile)
    if source and output and is_folder:
        if not correct_folder(source, output, request, learned, style is Format.JSON, jobs, dask):
            raise Exit(1)
        return
    if text is None and source is None and sys.stdin.isatty():
        say(f"Type or paste a text. {END_OF_INPUT} ends it.")
    if text is None:
        document = open_document(source, request.options)
    else:
        options = replace(request.options, format=input_format or "text")
        document = load_document(text.removesuffix("\n") + "\n", "text", options)
    correct_document(document, request, learned, style, output, typed=text is not None)
