"""A layer as an autograd function."""

from typing import Any

import torch
from torch import Tensor

from birnn.layers import stock
from birnn.layers.memory import with_dense_rows
from birnn.layers.support import is_plain
from birnn.layers.sweeps import Layer


class Differentiable(torch.autograd.Function):
    """The tape holds its own copy of the states, so the output may be changed in place."""

    @staticmethod
    def forward(ctx: Any, layer: Layer, x: Tensor, initial: Tensor, *weights: Tensor) -> Any:
        output, final, tape = layer.forward(x, initial, weights, taping=True)
        ctx.layer = layer
        ctx.save_for_backward(tape, x, initial, *weights)
        return output, final

    @staticmethod
    def backward(ctx: Any, *d_results: Tensor) -> Any:
        tape, *inputs = ctx.saved_tensors
        needed = ctx.needs_input_grad[1:]
        if torch.is_grad_enabled() or not all(map(is_plain, d_results)):
            return None, *_through_stock(ctx.layer, inputs, needed, d_results)
        x, _, *weights = inputs
        # A saved-tensor hook may hand back a copy with other strides.
        return None, *ctx.layer.backward(
            with_dense_rows(x),
            [weight.contiguous() for weight in weights],
            tape.contiguous(),
            *map(with_dense_rows, d_results),
            for_input=needed[0],
            for_weights=any(needed[2:]),
        )


def _through_stock(
    layer: Layer, inputs: list[Tensor], needed: tuple[bool, ...], d_results: tuple[Tensor, ...]
) -> list[Tensor | None]:
    """Gradients that can be differentiated again, or batched, from PyTorch's operator."""
    differentiable = torch.is_grad_enabled()
    with torch.enable_grad(), torch.autocast("cpu", enabled=False):
        # A view of its own keeps a tied weight from being given its whole gradient twice.
        x, initial, *weights = inputs = [tensor.view_as(tensor) for tensor in inputs]
        results = stock.run_layer(layer, x, initial, weights)
    wanted = [tensor for tensor, is_needed in zip(inputs, needed, strict=True) if is_needed]
    found = iter(torch.autograd.grad(results, wanted, d_results, create_graph=differentiable))
    return [next(found) if is_needed else None for is_needed in needed]
