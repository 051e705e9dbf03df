"""A layer's int8 copy of its weights."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from birnn.kernels.precisions import Int8, precision_for
from birnn.layers.memory import empty


def _stamp(module: nn.Module) -> list[tuple[int, int]]:
    """Changes when a parameter is replaced or stepped, but not when its `.data` is edited."""
    stamp = []
    for parameter in module.parameters():
        with suppress(RuntimeError):  # inference tensors have no version
            stamp.append((parameter.data_ptr(), parameter._version))
    return stamp


class QuantizedWeights:
    def __init__(self) -> None:
        self._copy: tuple[list[tuple[int, int]], list[Tensor]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return QuantizedWeights, ()  # the copy suits only the CPU that made it

    def forget(self) -> None:
        self._copy = None

    def of(self, module: nn.RNNBase, weights: list[Tensor]) -> list[Tensor]:
        """The weights with each matrix packed, or as they are where int8 runs as float32."""
        precision, stamp, copy = precision_for("int8"), _stamp(module), self._copy
        if not isinstance(precision, Int8):
            return weights
        if copy is None or copy[0] != stamp:

            def pack(matrix: Tensor) -> Tensor:
                gates = len(matrix) // module.hidden_size
                panels = precision.pack_weights(matrix.detach().numpy(), gates)
                return empty(*panels.shape).copy_(torch.from_numpy(panels))

            packed = [pack(w) if w.dim() == 2 else w.detach().clone() for w in weights]
            copy = self._copy = stamp, packed
        return copy[1]
