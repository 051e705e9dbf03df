"""Buffers for the kernels, and their addresses in words."""

import math
import threading
import weakref
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch._C._dynamo.guards import (  # type: ignore[attr-defined]
    _empty_strided_cpu as _small,  # what compiled graphs use: a third of `torch.empty`'s time
)

from birnn.kernels.cpu import LANES

_LARGE_WORDS = 1 << 16  # malloc gives such blocks back to the system when they are freed
_KEPT_WORDS = 1 << 26
# A deque needs no lock, which a finalizer could not safely take.
_spares: deque[NDArray[np.float32]] = deque()


class Room:
    """Aligned memory, which lasts as long as this does."""

    def __init__(self, words: int) -> None:
        block = np.empty(words + LANES, np.float32)
        self.words, self.floats = words, block[_first_aligned(block) :][:words]
        self.bytes = self.floats.view(np.uint8).data
        self.start = self.floats.ctypes.data  # in bytes


class Table(NamedTuple):
    """Integers for a kernel to read, which last as long as this does."""

    address: int
    integers: array


def table(integers: Iterable[int]) -> Table:
    own = array("q", integers)
    return Table(own.buffer_info()[0] >> 2, own)


def addresses(tensors: Iterable[Tensor]) -> Table:
    return table([tensor.data_ptr() >> 2 for tensor in tensors])


def _keep(block: NDArray[np.float32]) -> None:
    if block.size + sum(spare.size for spare in _spares.copy()) <= _KEPT_WORDS:
        _spares.append(block)


def _block(words: int) -> NDArray[np.float32]:
    """A freed block that fits, or a new one in place of as much that does not."""
    with suppress(IndexError):  # none is left
        for _ in range(len(_spares)):
            block = _spares.pop()
            if words <= block.size <= words * 1.5:
                return block
            _spares.appendleft(block)
        freed = 0
        while freed < words:
            freed += _spares.popleft().size
    return np.empty(words, np.float32)


def _first_aligned(block: NDArray[np.float32]) -> int:
    return -block.ctypes.data // 4 % LANES


def _large(shape: Sequence[int], strides: Sequence[int]) -> Tensor:
    """Recycled, because new pages cost more than filling them."""
    block = _block(math.prod(shape) + LANES)
    offset, steps = 4 * _first_aligned(block), [4 * stride for stride in strides]
    view: NDArray[np.float32] = np.ndarray(shape, np.float32, block, offset, steps)
    weakref.finalize(view, _keep, block).atexit = False
    return torch.from_numpy(view)


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    strides = [1]
    for size in shape[:0:-1]:
        strides.append(strides[-1] * size)
    return tuple(reversed(strides))


def allocator(shape: Sequence[int], strides: Sequence[int] = ()) -> Callable[[], Tensor]:
    """Makes aligned float32 tensors. The strides may put the axes in another order."""
    layout = tuple(shape), tuple(strides) or dense_strides(shape)
    if math.prod(shape) < _LARGE_WORDS:
        return partial(_small, *layout, torch.float32)
    return partial(_large, *layout)


def empty(words: int) -> Tensor:
    return _small((words,), (1,), torch.float32) if words < _LARGE_WORDS else _large((words,), (1,))


class _Thread(threading.local):
    scratch = Room(0)


_thread = _Thread()


def scratch(words: int) -> Room:
    """Room for one kernel call. Each Python thread reuses its own, up to 128 MiB."""
    kept = _thread.scratch
    if kept.words < words:
        kept = Room(words)
        if words <= _KEPT_WORDS // 2:
            _thread.scratch = kept
    return kept


def with_dense_rows(tensor: Tensor) -> Tensor:
    return tensor if tensor.stride(-1) == 1 else tensor.contiguous()
