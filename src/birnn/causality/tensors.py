"""Find the tensors in a nested value, and measure how two tensors differ."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Distribution


def named_tensors(value: object, name: str = "output") -> Iterator[tuple[str, Tensor]]:
    """Yield each tensor in `value` with the expression that reaches it, such as `output[0]`."""
    if isinstance(value, Tensor):
        if value.layout == torch.strided and not value.is_nested and value.numel():
            yield name, value.dequantize() if value.is_quantized else value
    elif isinstance(value, np.ndarray):
        if value.dtype.kind in "biufc":
            yield from named_tensors(torch.from_numpy(value.copy()), name)
    else:
        for suffix, part in _parts(value):
            yield from named_tensors(part, name + suffix)


def _parts(value: object) -> list[tuple[str, object]]:
    if isinstance(value, Mapping):
        return [(f"[{key!r}]", part) for key, part in value.items()]
    if isinstance(value, list | tuple):
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    if is_dataclass(value):
        return [(f".{field.name}", getattr(value, field.name, None)) for field in fields(value)]
    if isinstance(value, Distribution | SimpleNamespace):
        return [(f".{key}", part) for key, part in vars(value).items()]
    return []


def difference(first: Tensor, second: Tensor) -> Tensor:
    """The absolute difference, in which equal infinities (masked logits) do not differ."""
    dtype = torch.promote_types(first.dtype, torch.float32)
    if not (first.is_floating_point() or first.is_complex()):
        dtype = torch.int64
    apart = first.to(dtype) - second.to(dtype)
    return (apart.abs() if apart.is_complex() else apart.abs_()).nan_to_num_(nan=0.0)


def magnitude(first: Tensor, second: Tensor) -> float:
    """The largest finite value among those that differ, which leaves out fill values like -1e9."""
    differs = (first != second) & first.isfinite() & second.isfinite()
    zero = first.new_zeros(())
    return max(float(difference(one.where(differs, zero), zero).max()) for one in (first, second))


def largest_by_step(values: Tensor, axis: int) -> Tensor:
    """The largest value at each index of `axis`, on the CPU."""
    others = [dim for dim in range(values.ndim) if dim != axis]
    return (values.amax(others) if others else values).cpu().double()
