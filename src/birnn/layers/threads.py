"""Running a kernel on PyTorch's own OpenMP threads, or on Python's where those are out of reach.

A second pool would compete with PyTorch's workers, which spin between operators.
"""

import ctypes
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import torch

from birnn.kernels.records import Sweep

_function = cache(ctypes.CFUNCTYPE(None, ctypes.c_void_p))
_Parallel = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint)


class OpenMP(NamedTuple):
    parallel: Callable[[int, int, int, int], None]
    thread_number: int  # from here on, C functions that the kernels call
    count_threads: int
    pause: int


def _find_openmp() -> OpenMP | None:
    try:
        library = ctypes.CDLL(torch._C.__file__)  # a look-up searches what it links, too
        names = "omp_get_thread_num", "omp_get_num_threads", "sched_yield"
        addresses = (ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in names)
        return OpenMP(_Parallel(("GOMP_parallel", library)), *addresses)
    except (OSError, AttributeError):
        return None


openmp = _find_openmp()
_forked = False


def _after_fork() -> None:
    global _forked
    _forked = True  # OpenMP would wait for threads that the child does not have


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def available() -> int:
    return 1 if _forked else torch.get_num_threads()


def run(kernel: int, sweep: Sweep, threads: int) -> None:
    argument, function = ctypes.addressof(sweep), _function(kernel)
    if threads == 1:
        for _ in range(sweep.worker_count):
            function(argument)
    elif openmp:
        sweep.thread_number, sweep.count_threads, sweep.pause = openmp[1:]
        # Always the whole team: libgomp ends the threads that a smaller one leaves idle.
        openmp.parallel(kernel, argument, threads, 0)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(function, [argument] * sweep.worker_count))
