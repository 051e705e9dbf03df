"""Listening on loopback."""

import socket
from collections.abc import Callable

import uvicorn

from birnn.documents import Notation
from birnn.errors import InputError
from birnn.fill import Filler
from birnn.web.app import create_app
from birnn.web.identity import Identity

_FIRST_TEXTS = ("____", "default"), ("[..] [- - -]", "leiden")  # so no visitor waits for a compiler


def serve(
    filler: Filler,
    port: int,
    on_ready: Callable[[str], object] = print,
    identity: Identity | None = None,
) -> None:
    """Serve until interrupted. Port 0 takes any free one; `on_ready` is given the page's URL."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"{error.strerror}; choose another --port") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
        for text, notation in _FIRST_TEXTS:
            list(filler.fill_many([text], Notation(notation)))
        app = create_app(filler, identity, lambda: server.should_exit)
        server: uvicorn.Server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        server.run([listener])
