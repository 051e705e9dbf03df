import logging
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated, Any

from typer import Context, Option

from birnn.cli import options
from birnn.cli.console import say
from birnn.errors import InputError


def serve(
    context: Context,
    model: options.ModelPath = None,
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0: any free port.")] = 8642,
    corpus: options.Corpus = None,
    gap_char: options.GapChar = None,
    notation: options.NotationName = None,
    paragraphs: options.Paragraphs = None,
    column: options.Column = None,
    language: options.Language = None,
    encoding: options.Encoding = None,
) -> None:
    """Fill, review and correct in a web page, or through a JSON API, on this machine only.

    The options after --corpus say how to read it.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "serving needs the web extra; in birnn's folder, run: pip install '.[web]'"
        )
    from birnn import web
    from birnn.documents import Options

    with suppress(KeyboardInterrupt):
        reading = Options(**{name: context.params[name] for name in options.READING})
        filler = options.open_filler(model, corpus, reading)
        identity = web.Identity.of_files(model, corpus or [], _command(context.params))
        logging.getLogger("birnn").setLevel(logging.WARNING)  # visitors' files are not named here
        web.serve(filler, port, lambda url: say(f"Open {url} (Ctrl-C stops the server)"), identity)


def _command(given: dict[str, Any]) -> str:
    """This command without its port, as the user's shell takes it."""
    words = ["birnn", "serve"]
    for name in ("model", "corpus", *options.READING):
        value = given[name]
        if isinstance(value, bool):
            words.append("--paragraphs" if value else "--lines")
        elif value:
            flag = "-m" if name == "model" else "--" + name.replace("_", "-")
            words += flag, *map(str, value if name == "corpus" else [value])
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
