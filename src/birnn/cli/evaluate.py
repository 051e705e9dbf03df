import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from birnn.cli.console import write
from birnn.cli.options import AsJson, GapChar, ModelPath, NotationName, Paragraphs, open_filler


def evaluate(
    gold: Annotated[Path, Argument(help="Complete text that the model was not trained on.")],
    masked: Annotated[
        Path | None, Option(metavar="FILE", help="The same lines with gaps. Default: cut some.")
    ] = None,
    model: ModelPath = None,
    gap_char: GapChar = None,
    notation: NotationName = "default",
    paragraphs: Paragraphs = False,
    gaps: Annotated[int, Option(metavar="N", help="How many gaps of each kind to cut.")] = 300,
    seed: Annotated[int, Option(metavar="S", help="For cutting them.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Measure how well a model restores text whose reading is known."""
    filler = open_filler(model)
    from birnn.cli.tables import evaluation_table
    from birnn.fill import evaluation

    found = evaluation.evaluate(
        filler,
        gold,
        masked,
        gap_char=gap_char,
        notation=notation,
        paragraphs=paragraphs,
        gaps=gaps,
        seed=seed,
    )
    if as_json:
        by_length = {name: asdict(scores) for name, scores in found.by_length.items()}
        write(json.dumps({**asdict(found.overall), "by_length": by_length}) + "\n")
    else:
        write(evaluation_table(found))
