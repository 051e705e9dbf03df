"""Leaving to other programs the cores that they use.

The threads of an operator wait for each other, so one that shares its core holds up them all.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil
import torch

_SECONDS_WATCHED = 0.5
_CHOSEN_BY_USER = ("OMP_NUM_THREADS", "MKL_NUM_THREADS")

_log = logging.getLogger(__name__)


class _Usage(NamedTuple):
    clock: float
    cores: int  # on which this process may run
    seconds_of_others: float  # on those cores

    @classmethod
    def now(cls) -> "_Usage":
        cores = psutil.cpu_times(percpu=True)
        if hasattr(os, "sched_getaffinity"):
            cores = [core for n, core in enumerate(cores) if n in os.sched_getaffinity(0)] or cores
        busy = sum(core.user + core.system + getattr(core, "nice", 0) for core in cores)
        return cls(time.monotonic(), len(cores), busy - time.process_time())


@contextmanager
def sharing_cores() -> Iterator[Callable[[], None]]:
    """Gives a function to call between steps, which fits PyTorch's threads to the free cores."""
    most = torch.get_num_threads()
    if most == 1 or any(os.environ.get(name) for name in _CHOSEN_BY_USER):
        yield lambda: None
        return
    before = _Usage.now()

    def adjust() -> None:
        nonlocal before
        if time.monotonic() - before.clock < _SECONDS_WATCHED:
            return
        now = _Usage.now()
        taken = round(
            (now.seconds_of_others - before.seconds_of_others) / (now.clock - before.clock)
        )
        before, threads = now, max(1, min(most, now.cores - taken)) if taken > 0 else most
        if threads < torch.get_num_threads():
            _log.info("Other programs are busy, so training uses fewer threads while they are")
        _use(threads)

    try:
        yield adjust
    finally:
        _use(most)


def _use(threads: int) -> None:
    if threads != torch.get_num_threads():
        torch.set_num_threads(threads)
