"""Work is done a little at a time, and ends when its client leaves or the server stops."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from anyio import from_thread
from fastapi import HTTPException, Request

Part = TypeVar("Part")


def while_wanted(
    parts: Iterable[Part], request: Request, is_stopping: Callable[[], bool]
) -> Iterator[Part]:
    """For a route that runs on a worker thread."""
    for part in parts:
        if is_stopping() or from_thread.run(request.is_disconnected):
            raise HTTPException(503, "the server is stopping")
        yield part
