"""The recipe for the bundled English model. Run it again after a stop and it carries on.

    python examples/train_english.py BOOKS FOLDER

BOOKS is a folder of the books that the model card lists, a paragraph a line. The default
time suits an NVIDIA H100; two CPU cores need some nine hours for a model of the same size.
"""

from pathlib import Path

import typer

from birnn.cli.progress import ConsoleReporter
from birnn.fill import train


def main(books: Path, folder: Path, minutes: float = 6) -> None:
    resume = (folder / "checkpoint.safetensors").exists()
    train(
        books,
        folder,
        minutes=minutes,
        word_share=0.75,
        resume=resume,
        reporter=ConsoleReporter(),
    )


if __name__ == "__main__":
    typer.run(main)
