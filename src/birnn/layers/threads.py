"""Running a kernel on PyTorch's own OpenMP threads, or on Python's where those are out of reach.

A second pool would compete with PyTorch's workers, which spin between operators.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import CFUNCTYPE, c_char_p, c_int32, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import torch

from birnn.kernels.cache import Code

Launch = Callable[[int], object]  # given a `Sweep`'s address


class OpenMP(NamedTuple):
    launcher: Callable[[Code, int], Launch]
    callbacks: tuple[int, ...]  # C functions: a thread's number, their count, and a pause


class _Location(ctypes.Structure):
    """The `ident_t` with which a compiler tells the runtime where a parallel region is."""

    _fields_ = [("numbers", c_int32 * 4), ("source", c_char_p)]


_LOCATION = ctypes.pointer(_Location((0, 2, 0, 0), b";birnn;kernel;0;0;;"))


def _gnu(library: ctypes.CDLL) -> Callable[[Code, int], Launch]:
    parallel = CFUNCTYPE(None, c_void_p, c_void_p, c_int32, c_int32)(("GOMP_parallel", library))
    return lambda code, threads: lambda sweep: parallel(code.entry, sweep, threads, 0)


def _intel(library: ctypes.CDLL) -> Callable[[Code, int], Launch]:
    """Intel's runtime, which PyTorch uses on Windows, and LLVM's."""
    own_number, ask_for, fork = (
        library[f"__kmpc_{name}"] for name in ("global_thread_num", "push_num_threads", "fork_call")
    )
    fork.argtypes = c_void_p, c_int32, c_void_p  # and then the task's own, which are variadic

    def launch(code: Code, threads: int, sweep: int) -> None:
        ask_for(_LOCATION, own_number(_LOCATION), threads)
        fork(_LOCATION, 1, code.task, c_void_p(sweep))

    return lambda code, threads: partial(launch, code, threads)


def openmp_in(path: str) -> OpenMP | None:
    for runtime in (_intel, _gnu):
        with suppress(OSError, AttributeError):
            library = ctypes.CDLL(path)
            if sys.platform == "win32":
                pause = ctypes.CDLL("kernel32").SwitchToThread
            else:
                pause = library.sched_yield
            functions = library.omp_get_thread_num, library.omp_get_num_threads, pause
            callbacks = tuple(ctypes.cast(function, c_void_p).value or 0 for function in functions)
            return OpenMP(runtime(library), callbacks)
    return None


# Except on Windows, a look-up in a library also searches those that it links.
openmp = openmp_in(
    str(Path(torch.__file__).parent / "lib" / "libiomp5md.dll")
    if sys.platform == "win32"
    else torch._C.__file__
)
available: Callable[[], int] = torch.get_num_threads


def _after_fork() -> None:
    global available
    available = lambda: 1  # noqa: E731 - a team would wait for threads that the child lacks


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "birnn")  # it starts a thread only when all are busy


def _on_python_threads(function: Launch, threads: int, sweep: int) -> None:
    others = [_pool().submit(function, sweep) for _ in range(threads - 1)]
    try:
        function(sweep)
    finally:  # the sweep's memory must outlast them
        for other in others:
            other.result()


def launcher(code: Code, threads: int) -> Launch:
    """Without OpenMP, the kernel is entered once for each thread."""
    if threads > 1 and openmp:
        return openmp.launcher(code, threads)
    function = CFUNCTYPE(None, c_void_p)(code.entry)
    return function if threads == 1 else partial(_on_python_threads, function, threads)
