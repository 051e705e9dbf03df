"""Filling a long text a part to a thread.

A part's Python then overlaps with another's arithmetic, which PyTorch's own threads cannot do.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import torch

from birnn.text.streams import in_parts

Part = TypeVar("Part")
Item = TypeVar("Item")

_MOST_THREADS = 8  # more would only wait for the interpreter's lock


def even_parts(
    items: Iterable[Item], size_of: Callable[[Item], int], sizes: range
) -> Iterator[list[Item]]:
    """A part for each thread at a time, all alike in size, so that none waits for a longer one."""
    count = min(torch.get_num_threads(), _MOST_THREADS)
    for shared in in_parts(items, size_of, count * sizes.stop):
        share = -(-sum(map(size_of, shared)) // count)
        yield from in_parts(shared, size_of, max(share, sizes.start))


def in_order(work: Callable[[Part], Iterable[Item]], parts: Iterable[Part]) -> Iterator[Item]:
    """Each part's items. Too few parts to share out are worked on here, on PyTorch's threads."""
    parts, threads = iter(parts), torch.get_num_threads()
    first = list(islice(parts, min(threads, _MOST_THREADS)))
    if len(first) < max(2, min(threads, _MOST_THREADS)):
        yield from chain.from_iterable(map(work, chain(first, parts)))
        return
    pool = _pool(len(first), threads)
    try:
        running = deque(pool.submit(_listed, work, part) for part in first)
        for part in parts:
            running.append(pool.submit(_listed, work, part))
            yield from running.popleft().result()
        for future in running:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(workers: int, threads: int) -> ThreadPoolExecutor:
    """In each of its threads, PyTorch uses that thread alone."""
    pool, ready = ThreadPoolExecutor(workers), threading.Barrier(workers + 1)

    def prepare() -> None:
        torch.get_num_threads()  # a thread's first call sets its count, and must not come later
        torch.set_num_threads(1)
        ready.wait()

    for _ in range(workers):
        pool.submit(prepare)
    ready.wait()
    torch.set_num_threads(threads)  # which is also the count for threads yet to start
    return pool


def _listed(work: Callable[[Part], Iterable[Item]], part: Part) -> list[Item]:
    return list(work(part))
