"""Running a kernel on PyTorch's own OpenMP threads, or on Python's where those are out of reach.

A second pool would compete with PyTorch's workers, which spin between operators.
"""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from birnn.kernels.records import Team

_Kernel = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_Parallel = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint)


class OpenMP(NamedTuple):
    """The addresses of three C functions."""

    parallel: int
    count_threads: int
    pause: int


def _find_openmp() -> OpenMP | None:
    try:
        library = ctypes.CDLL(torch._C.__file__)  # a look-up searches what it links, too
        names = "GOMP_parallel", "omp_get_num_threads", "sched_yield"
        return OpenMP(*(ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in names))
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


def run(kernel: int, team: Team, threads: int) -> None:
    argument = ctypes.addressof(team)
    if threads == 1:
        _Kernel(kernel)(argument)
    elif openmp:
        team.count_threads = openmp.count_threads
        # Always the whole team: libgomp ends the threads that a smaller one leaves idle.
        _Parallel(openmp.parallel)(kernel, argument, threads, 0)
    else:
        helpers = min(threads, team.worker_count) - 1
        with ThreadPoolExecutor(threads) as pool:
            for _ in range(helpers):
                pool.submit(_Kernel(kernel), argument)
            _Kernel(kernel)(argument)
