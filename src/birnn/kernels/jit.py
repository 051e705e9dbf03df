"""Numba for self-contained array functions outside the recurrences."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use. Numba's cache watches one file: keep the callees in it."""
    return _cached(njit(nogil=True)(function))


def compiled_lean(function: Function) -> Function:
    """For an inner loop that makes no array: its calls then count no references."""
    return _cached(njit(nogil=True, _nrt=False)(function))


def _cached(dispatcher: Any) -> Any:
    with suppress(RuntimeError):  # no folder is writable
        dispatcher.enable_caching()
    return dispatcher
