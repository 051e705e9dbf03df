"""A stack of layers as an autograd function."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from birnn.layers import stock
from birnn.layers.memory import with_dense_rows
from birnn.layers.support import eager_under_compile, is_plain
from birnn.layers.sweeps import Stack


class Differentiable(torch.autograd.Function):
    """The tape holds its own copy of the states, so the output may be changed in place."""

    @staticmethod
    def forward(ctx: Any, stack: Stack, states: int, x: Tensor, *others: Tensor) -> Any:
        """`others` are so many initial states, then the weights."""
        output, final, saved = stack.forward(x, others[:states], others[states:], taping=True)
        ctx.stack, ctx.states, ctx.output_shape = stack, states, output.shape
        ctx.save_for_backward(*saved, *others)
        ctx.set_materialize_grads(False)
        return output, *final

    @staticmethod
    @eager_under_compile
    def backward(ctx: Any, d_output: Tensor | None, *d_final: Tensor | None) -> Any:
        stack, states, tensors = ctx.stack, ctx.states, ctx.saved_tensors
        saved, others = tensors[: 2 * stack.layers], tensors[2 * stack.layers :]
        needed = ctx.needs_input_grad[2:]
        if d_output is None:
            d_output = saved[0].new_zeros(()).expand(ctx.output_shape)
        d_results = d_output, *d_final
        if torch.is_grad_enabled() or not all(is_plain(d) for d in d_results if d is not None):
            inputs = saved[0], *others
            return None, None, *_through_stock(stack, inputs, states, needed, d_results)
        # A saved-tensor hook may hand back a copy with other strides.
        d_input, d_initial, d_weights = stack.backward(
            [with_dense_rows(tensor) for tensor in saved],
            [weight.contiguous() for weight in others[states:]],
            with_dense_rows(d_output),
            [None if d is None else d.contiguous() for d in d_final],
            for_input=needed[0],
            for_states=any(needed[1 : 1 + states]),
            for_weights=any(needed[1 + states :]),
        )
        return (
            None,
            None,
            d_input if needed[0] else None,
            *(d_initial or [None] * states),
            *(d_weights or [None] * (len(others) - states)),
        )


def _repeat_on_stock(
    stack: Stack, x: Tensor, states: list[Tensor], weights: list[Tensor]
) -> stock.Results:
    cell, _, layout, hidden_size, directions, layers = stack
    bias = weights[-1].dim() == 1
    operator = stock.Operator(cell.name.upper(), weights, bias, layers, 0, True, directions == 2)
    states = states or [x.new_zeros(layers * directions, layout.batch, hidden_size)] * cell.states
    if layout.lengths is not None:
        return stock.run_padded(operator, x, states, torch.from_numpy(layout.lengths))
    sizes = None if layout.batch_sizes is None else torch.from_numpy(layout.batch_sizes)
    return stock.run(operator, x, states, sizes)


def _through_stock(
    stack: Stack,
    inputs: Sequence[Tensor],
    states: int,
    needed: Sequence[bool],
    d_results: Sequence[Tensor | None],
) -> list[Tensor | None]:
    """Gradients that can be differentiated again, or batched, from PyTorch's operator."""
    differentiable = torch.is_grad_enabled()
    with torch.enable_grad(), torch.autocast("cpu", enabled=False):
        # A view of its own keeps a tied weight from being given its whole gradient twice.
        x, *others = inputs = [tensor.view_as(tensor) for tensor in inputs]
        output, final = _repeat_on_stock(stack, x, others[:states], others[states:])
    pairs = zip((output, *final), d_results, strict=True)
    results, gradients = zip(*[pair for pair in pairs if pair[1] is not None], strict=True)
    wanted = [tensor for tensor, is_needed in zip(inputs, needed, strict=True) if is_needed]
    found = iter(torch.autograd.grad(results, wanted, gradients, create_graph=differentiable))
    return [next(found) if is_needed else None for is_needed in needed]
