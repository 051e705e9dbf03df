"""The `birnn` command. Each command imports what it needs when it runs, so help is instant."""

import sys

import typer

from birnn.cli.console import say, showing_notices
from birnn.cli.correct import correct
from birnn.cli.doing_it_wrong import doing_it_wrong
from birnn.cli.evaluate import evaluate
from birnn.cli.fill import fill
from birnn.cli.generate import generate
from birnn.cli.options import repeat_corpus
from birnn.cli.review import review
from birnn.cli.serve import serve
from birnn.cli.tagger import tagger
from birnn.cli.train import train
from birnn.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _root() -> None:
    """Bidirectional recurrent networks, done right and fast."""


for command in (train, fill, review, correct, evaluate, generate, serve, doing_it_wrong):
    app.command()(command)
app.add_typer(tagger, name="tagger")


def main() -> None:
    """Run a command; bad input ends it with one line and exit status 1."""
    try:
        with showing_notices():
            # On Windows, Typer would expand *, ~ and %NAME% in a text, even one in quotes.
            app(repeat_corpus(sys.argv[1:]), prog_name="birnn", windows_expand_args=False)
    except InputError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        sys.exit(1)
