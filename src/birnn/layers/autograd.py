"""A call as an autograd function."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from birnn.layers import stock
from birnn.layers.calls import Call, Needs
from birnn.layers.design import STOCK_CELLS, Form
from birnn.layers.layout import Ragged
from birnn.layers.memory import with_dense_rows
from birnn.layers.support import eager_under_compile, is_plain, is_profiling, profiled

Setting = tuple[Call, Ragged | None, int, int]  # and the weights' table, and how many states


class Differentiable(torch.autograd.Function):
    """The tape holds its own copy of the states, so the output may be changed in place."""

    @staticmethod
    def forward(ctx: Any, setting: Setting, x: Tensor, *others: Tensor) -> Any:
        """`others` are the initial states, then the weights."""
        call, ragged, weights, states = ctx.setting = setting
        saved: list[Tensor | None] = [x, None]
        results = call.forward(
            [t.data_ptr() for t in (x, *others[:states])], weights, ragged, saved
        )
        ctx.save_for_backward(*saved, *others)
        ctx.set_materialize_grads(False)
        return tuple(results)

    @staticmethod
    @eager_under_compile
    def backward(ctx: Any, *d_results: Tensor | None) -> Any:
        (call, ragged, _, states), tensors = ctx.setting, ctx.saved_tensors
        saved, others = tensors[: 3 * call.design.layers], tensors[3 * call.design.layers :]
        needed = ctx.needs_input_grad[1:]
        if torch.is_grad_enabled() or not all(is_plain(d) for d in d_results if d is not None):
            return None, *_through_stock(ctx.setting, saved, others, needed, d_results)
        d_output, *d_final = d_results
        # A saved-tensor hook may hand back a copy with other strides.
        arguments = (
            [None if tensor is None else with_dense_rows(tensor) for tensor in saved],
            [weight.contiguous() for weight in others[states:]],
            ragged,
            [None if d_output is None else with_dense_rows(d_output)]
            + [None if d is None else d.contiguous() for d in d_final],
            Needs(needed[0], any(needed[1 : 1 + states]), any(needed[1 + states :])),
        )
        run = profiled(call.backward, f"{call} backward") if is_profiling() else call.backward
        d_input, d_initial, d_weights = run(*arguments)
        return (
            None,
            d_input if needed[0] else None,
            *(d_initial or [None] * states),
            *(d_weights or [None] * (len(others) - states)),
        )


def _repeat_on_stock(
    setting: Setting, x: Tensor, others: list[Tensor], masks: Sequence[Tensor | None]
) -> list[Tensor]:
    """The results, but for axes of length one."""
    call, ragged, _, count = setting
    design, weights, is_packed = call.design, others[count:], call.form is Form.PACKED
    if design.cell not in STOCK_CELLS.values():
        raise RuntimeError(f"the {design.cell.name} cell has only plain first derivatives")

    def time_major(tensor: Tensor) -> Tensor:
        tensor = tensor.transpose(0, 1) if call.axes == (1, 0) else tensor
        return tensor if is_packed else tensor.reshape(call.steps, call.batch, -1)

    shapes = [(design.layers, design.directions, call.batch, size) for size in design.state_sizes]
    states = list(map(Tensor.reshape, others[:count], shapes)) or list(map(x.new_zeros, shapes))
    x, each, finals = time_major(x), len(weights) // design.layers, []
    for layer, mask in enumerate(masks):
        own, initial = weights[layer * each :][:each], [state[layer] for state in states]
        both = design.directions == 2
        operator = stock.Operator(design.cell.name.upper(), own, design.bias, 1, 0, True, both)
        x = x if mask is None else x * time_major(mask)
        if ragged and not is_packed:
            x, final = stock.run_padded(operator, x, initial, ragged.lengths(call.steps))
        else:
            sizes = ragged.batch_sizes(call.steps) if ragged else None
            x, final = stock.run(operator, x, initial, sizes)
        finals.append(final)
    final = [torch.cat(parts) for parts in zip(*finals, strict=True)]
    return [x.transpose(0, 1) if call.axes == (1, 0) else x, *final[call.shares_output :]]


def _through_stock(
    setting: Setting,
    saved: Sequence[Tensor],
    others: Sequence[Tensor],
    needed: Sequence[bool],
    d_results: Sequence[Tensor | None],
) -> list[Tensor | None]:
    """Gradients that can be differentiated again, or batched, from PyTorch's operator."""
    differentiable = torch.is_grad_enabled()
    with torch.enable_grad(), torch.autocast("cpu", enabled=False):
        # A view of its own keeps a tied weight from being given its whole gradient twice.
        inputs = [tensor.view_as(tensor) for tensor in (saved[0], *others)]
        pairs = zip(
            _repeat_on_stock(setting, inputs[0], inputs[1:], saved[1::3]), d_results, strict=True
        )
        results = [result.reshape(d.shape) for result, d in pairs if d is not None]
    gradients = [d for d in d_results if d is not None]
    wanted = [tensor for tensor, is_needed in zip(inputs, needed, strict=True) if is_needed]
    found = iter(torch.autograd.grad(results, wanted, gradients, create_graph=differentiable))
    return [next(found) if is_needed else None for is_needed in needed]
