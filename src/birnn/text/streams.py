"""Take a stream a bounded part at a time, so that memory does not grow with it."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def in_parts(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Each part ends with the item that brings it to `limit`."""
    part: list[Item] = []
    size = 0
    for item in items:
        part.append(item)
        size += size_of(item)
        if size >= limit:
            yield part
            part, size = [], 0
    if part:
        yield part
