"""A layer's int8 copy of its weights."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from birnn.kernels.precisions import Int8, precision_for
from birnn.layers.memory import empty

_EXACT_INPUT_SHARE = 0.25  # of the weights
_SMALL = 16_384  # weights, which are compared whole


def _stamp(module: nn.Module, weights: list[Tensor]) -> list[Any]:
    """Edits through `.data` and fused optimisers leave no version, so values are compared too."""
    stamp: list[Any] = []
    for weight in weights:
        flat = weight.detach().numpy().ravel()
        stamp.append(flat[:: max(1, weight.shape[-1] - 1) if flat.size > _SMALL else 1].tobytes())
    for tensor in (*module.parameters(), *module.buffers()):
        with suppress(RuntimeError):  # inference tensors have no version
            stamp.append((tensor.data_ptr(), tensor._version))
    return stamp


class QuantizedWeights:
    def __init__(self) -> None:
        self._copy: tuple[list[Any], list[Tensor]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return QuantizedWeights, ()  # the copy suits only the CPU that made it

    def forget(self) -> None:
        self._copy = None

    def of(self, module: nn.RNNBase, weights: list[Tensor]) -> list[Tensor]:
        """The weights with each matrix packed, or as they are where int8 runs as float32."""
        precision, stamp, copy = precision_for("int8"), _stamp(module, weights), self._copy
        if not isinstance(precision, Int8):
            return weights
        if copy is None or copy[0] != stamp:
            copy = self._copy = stamp, _quantized(module, weights, precision)
        return copy[1]


def _quantized(module: nn.RNNBase, weights: list[Tensor], precision: Int8) -> list[Tensor]:
    # Raw features, such as a spectrum, can span more than 8 bits; states cannot. So the first
    # layer's input stays float32 where that costs little.
    of_input = range(0, len(weights) // module.num_layers, 4 if module.bias else 2)
    share = sum(weights[index].numel() for index in of_input) / sum(w.numel() for w in weights)
    exact = of_input if share <= _EXACT_INPUT_SHARE else ()

    def pack(matrix: Tensor) -> Tensor:
        panels = precision.pack_weights(matrix.detach().numpy(), len(matrix) // module.hidden_size)
        return empty(*panels.shape).copy_(torch.from_numpy(panels))

    return [
        weight.detach().clone() if weight.dim() == 1 or index in exact else pack(weight)
        for index, weight in enumerate(weights)
    ]
