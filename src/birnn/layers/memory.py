"""Buffers for the kernels, and their addresses in words."""

import ctypes
import math
import threading
import weakref
from collections import deque
from contextlib import suppress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from birnn.kernels.cpu import LANES

_LARGE_WORDS = 1 << 16  # malloc gives such blocks back to the system when they are freed
_KEPT_WORDS = 1 << 26
_CPU = torch.device("cpu")
_thread = threading.local()
# A deque needs no lock, which a finalizer could not safely take.
_spares: deque[NDArray[np.float32]] = deque()


def address(tensor: Tensor) -> int:
    return tensor.data_ptr() // 4


def record_address(record: ctypes.Structure | ctypes.Array) -> int:
    return ctypes.addressof(record) // 4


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


def _aligned(block: NDArray[np.float32], words: int) -> NDArray[np.float32]:
    first = -block.ctypes.data // 4 % LANES
    return block[first : first + words]


def empty(*shape: int) -> Tensor:
    """An aligned float32 tensor. Large ones are recycled: new pages cost more than filling them."""
    words = math.prod(shape)
    if words < _LARGE_WORDS:
        return torch.empty(*shape, dtype=torch.float32, device=_CPU)
    block = _block(words + LANES)
    view = _aligned(block, words).reshape(shape)
    weakref.finalize(view, _keep, block).atexit = False
    return torch.from_numpy(view)


def scratch(words: int) -> Tensor:
    """Room for one kernel call. Each Python thread reuses its own, up to 128 MiB."""
    kept = getattr(_thread, "scratch", None)
    if kept is None or kept.numel() < words:
        kept = torch.from_numpy(_aligned(np.empty(words + LANES, np.float32), words))
        _thread.scratch = kept if words <= _KEPT_WORDS // 2 else None
    return kept


def with_dense_rows(tensor: Tensor) -> Tensor:
    return tensor if tensor.stride(-1) == 1 else tensor.contiguous()
