"""Buffers for the kernels, and their addresses in words."""

import ctypes
import math
import threading

import numpy as np
import torch
from torch import Tensor

from birnn.kernels.cpu import LANES

_HUGE_PAGE_WORDS = 1 << 20  # from here on NumPy asks for huge pages
_KEPT_SCRATCH_WORDS = 1 << 25
_thread = threading.local()


def address(tensor: Tensor | None) -> int:
    return 0 if tensor is None else tensor.data_ptr() // 4


def record_address(record: ctypes.Structure | ctypes.Array) -> int:
    return ctypes.addressof(record) // 4


def empty(*shape: int) -> Tensor:
    """An aligned float32 tensor. Faulting in small pages can take longer than filling them."""
    words = math.prod(shape)
    if words < _HUGE_PAGE_WORDS:
        return torch.empty(shape, dtype=torch.float32, device="cpu")
    array = np.empty(words + LANES, np.float32)
    first = -array.ctypes.data // 4 % LANES
    return torch.from_numpy(array[first : first + words].reshape(shape))


def scratch(words: int) -> Tensor:
    """Room for one kernel call. Each Python thread reuses its own, up to 128 MiB."""
    kept = getattr(_thread, "scratch", None)
    if kept is not None and kept.numel() >= words:
        return kept
    fresh = empty(words)
    if words <= _KEPT_SCRATCH_WORDS:
        _thread.scratch = fresh
    return fresh


def with_dense_rows(tensor: Tensor) -> Tensor:
    return tensor if tensor.stride(-1) == 1 else tensor.contiguous()
