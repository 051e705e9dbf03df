"""Listening on loopback."""

import socket
from collections.abc import Callable

import uvicorn

from birnn.errors import InputError
from birnn.fill import Filler
from birnn.web.app import create_app


def serve(filler: Filler, port: int, on_ready: Callable[[str], object] = print) -> None:
    """Serve until interrupted. Port 0 takes any free one; `on_ready` is given the page's URL."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"{error.strerror}; choose another --port") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
        list(filler.fill_many(["____"]))  # so that no visitor waits for the compiler
        config = uvicorn.Config(create_app(filler), log_level="warning")
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
