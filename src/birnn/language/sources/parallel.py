"""Dividing a batch among threads, for compiled code that lets go of the interpreter's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch


def in_parallel(work: Callable[[int, int], object], count: int, part: int = 8) -> None:
    """Call `work(first, last)` for parts of `range(count)`, on as many threads as PyTorch has."""
    firsts = range(0, count, part)
    threads = min(torch.get_num_threads(), len(firsts))
    if threads <= 1:
        work(0, count)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, firsts, [*firsts[1:], count]))
