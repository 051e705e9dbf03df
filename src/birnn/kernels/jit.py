"""Numba for self-contained array functions outside the recurrences."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use. Numba's cache watches one file: keep the callees in it."""
    dispatcher = njit(nogil=True)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher.enable_caching()
    return dispatcher
