from typing import Annotated

from typer import Argument, Option

from birnn.cli.console import write
from birnn.cli.options import ModelPath, open_filler


def generate(
    prefix: Annotated[str, Argument(help="The text to continue.")],
    model: ModelPath = None,
    length: Annotated[int, Option(metavar="N", help="How many characters to add.")] = 200,
    temperature: Annotated[
        float, Option(metavar="T", help="0 takes the likeliest character; higher is wilder.")
    ] = 0.7,
    seed: Annotated[int | None, Option(metavar="S", min=0, help="Repeat a sample.")] = None,
) -> None:
    """Continue a text, with a fill model's forward direction alone."""
    text = open_filler(model).generate(prefix, length=length, temperature=temperature, seed=seed)
    write(text + "\n")
