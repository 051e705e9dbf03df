"""Work is done a little at a time, and ends when its client leaves or the server stops."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from anyio import from_thread
from fastapi import HTTPException, Request

Part = TypeVar("Part")

_SECONDS_BETWEEN_CHECKS = 0.05  # each waits for the event loop's thread


def while_wanted(
    parts: Iterable[Part], request: Request, is_stopping: Callable[[], bool]
) -> Iterator[Part]:
    """For a route that runs on a worker thread."""
    due = 0.0
    for part in parts:
        if time.monotonic() >= due:
            if is_stopping() or from_thread.run(request.is_disconnected):
                raise HTTPException(503, "the server is stopping")
            due = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        yield part
