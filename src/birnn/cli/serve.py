import logging
from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from birnn.cli.console import say
from birnn.cli.options import ModelPath, open_filler
from birnn.errors import InputError


def serve(
    model: ModelPath = None,
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0: any free port.")] = 8642,
) -> None:
    """Fill gaps in a web page, or through a JSON API, on this machine only."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "serving needs the web extra; in birnn's folder, run: pip install '.[web]'"
        )
    from birnn import web

    with suppress(KeyboardInterrupt):
        filler = open_filler(model)
        logging.getLogger("birnn").setLevel(logging.WARNING)  # visitors' files are not named here
        web.serve(filler, port, lambda url: say(f"Open {url} (Ctrl-C stops the server)"))
