"""Which sequences of a ragged batch run at each step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from birnn.kernels.cache import chore
from birnn.layers.memory import Table, table

Lengths = Tensor | Sequence[int]


class Ragged(NamedTuple):
    rows: int
    tables: Table  # as `Sweep.tables`

    def batch_sizes(self, steps: int) -> Tensor:
        return torch.tensor(self.tables.integers[: steps + 1]).diff()

    def lengths(self, steps: int) -> Tensor:
        places = torch.tensor(self.tables.integers[steps + 1 :])
        return (places.argsort().unsqueeze(1) < self.batch_sizes(steps)).sum(1)


def padded(lengths: Lengths, steps: int, batch: int) -> Ragged:
    own = as_lengths(lengths, batch)
    tables = table(bytes(8 * (steps + 1 + batch)))
    rows = chore("arrange")(own.data_ptr() >> 2, steps, batch, tables.address)
    if rows < 0:
        check_range(own, steps)
    return Ragged(rows, tables)


def packed(batch_sizes: Tensor, rows: int) -> Ragged | None:
    """None if these cannot be the batch sizes of so many rows."""
    counts = batch_sizes.numpy()
    if (
        counts.ndim != 1
        or counts.sum() != rows
        or counts[-1] < 1
        or (counts[1:] > counts[:-1]).any()
    ):
        return None
    tables = np.concatenate([[0], counts.cumsum(), np.arange(counts[0])], dtype=np.int64)
    return Ragged(rows, table(tables.tobytes()))


def as_lengths(lengths: Lengths, batch: int) -> Tensor:
    """One int64 for each sequence, side by side in the CPU's memory."""
    tensor = lengths if type(lengths) is Tensor else torch.as_tensor(lengths, device="cpu")
    if tensor.dtype is torch.int64 and tensor.shape == (batch,) and tensor.is_cpu:
        return tensor.contiguous()
    if batch and (tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool):
        raise TypeError(f"lengths must be integers, not {tensor.dtype}")
    if tensor.dim() > 1 or tensor.numel() != batch:
        raise ValueError(
            f"lengths has shape {list(tensor.shape)}, but the batch holds {batch} sequences"
        )
    return tensor.reshape(-1).to("cpu", torch.int64).contiguous()


def check_range(lengths: Tensor, steps: int) -> None:
    for length in map(int, lengths.aminmax() if len(lengths) else ()):
        if not 0 <= length <= steps:
            raise ValueError(f"lengths must be from 0 to the input's {steps} steps, got {length}")
