"""Which sequences of a batch run at each step, and where their rows lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from birnn.kernels.records import Sweep
from birnn.layers.memory import address

Lengths = Tensor | Sequence[int]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Layout:
    """Of a [steps, batch, features] tensor, or of a packed one: [rows, features]."""

    steps: int
    batch: int
    rows: int
    sweep: Sweep  # with the fields that describe the batch
    arrays: tuple[Integers, ...]  # what those point into
    lengths: Integers | None = None
    batch_sizes: Integers | None = None


def _layout(
    counts: Integers, places: Integers, *, packed: bool, lengths: Integers | None = None
) -> Layout:
    row_starts = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=row_starts[1:])
    positions = row_starts if packed else np.arange(len(counts), dtype=np.int64)
    arrays = {"row_starts": row_starts, "positions": positions, "places": places}
    steps, batch, rows = len(counts), len(places), int(row_starts[-1])
    sweep = Sweep(steps=steps, batch=batch, padded=not packed and rows < steps * batch)
    for name, array in arrays.items():
        setattr(sweep, name, array.ctypes.data // 4)
    return Layout(
        steps, batch, rows, sweep, tuple(arrays.values()), lengths, counts if packed else None
    )


@lru_cache(maxsize=16)
def dense(steps: int, batch: int) -> Layout:
    return _layout(np.full(steps, batch), np.arange(batch, dtype=np.int64), packed=False)


def padded(steps: int, lengths: Tensor) -> Layout:
    own = lengths.numpy().copy()
    ended = np.bincount(own, minlength=steps + 1).cumsum()[:steps]
    return _layout(len(own) - ended, np.argsort(-own, kind="stable"), packed=False, lengths=own)


def packed(batch_sizes: Tensor, rows: int) -> Layout | None:
    """None if these cannot be the batch sizes of so many rows."""
    counts = batch_sizes.numpy().copy()
    if (
        counts.ndim != 1
        or counts.sum() != rows
        or counts[-1] < 1
        or (counts[1:] > counts[:-1]).any()
    ):
        return None
    return _layout(counts, np.arange(counts[0], dtype=np.int64), packed=True)


def strided(tensor: Tensor) -> tuple[int, int, int]:
    """The address, step stride and place stride of a tensor's rows."""
    strides = tensor.stride()
    return address(tensor), strides[0], strides[-2]


def checked_lengths(lengths: Lengths, steps: int, batch: int) -> Tensor:
    tensor = torch.as_tensor(lengths, device="cpu")
    if batch and (tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool):
        raise TypeError(f"lengths must be integers, not {tensor.dtype}")
    if tensor.dim() > 1 or tensor.numel() != batch:
        raise ValueError(
            f"lengths has shape {list(tensor.shape)}, but the batch holds {batch} sequences"
        )
    tensor = tensor.reshape(-1).long()
    if batch and not (torch.compiler.is_compiling() or torch.jit.is_tracing()):
        for length in map(int, tensor.aminmax()):
            if not 0 <= length <= steps:
                raise ValueError(
                    f"lengths must be from 0 to the input's {steps} steps, got {length}"
                )
    return tensor
