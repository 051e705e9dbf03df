"""A stack of layers on the GPU: for each, the inputs' products and then the kernel."""

from collections.abc import Sequence

import torch
from torch import Tensor

from birnn.layers.design import Design
from birnn.layers.gpu.plan import WARPS, Plan
from birnn.layers.stock import Results


def run(
    design: Design,
    plan: Plan,
    weights: Sequence[Tensor],
    x: Tensor,
    states: list[Tensor],
    lengths: Tensor | None,
) -> Results:
    """`x` is time-major, and no states are zero ones."""
    from birnn.layers.gpu import kernel

    (steps, batch, _), cell, hidden = x.shape, design.cell, design.hidden_size
    layers, directions, each = design.layers, design.directions, 2 + 2 * design.bias
    shape = cell.states, layers * directions, batch, hidden
    initial = torch.stack(states).contiguous() if states else x.new_zeros(shape)
    final, projected = (
        x.new_empty(shape),
        x.new_empty(directions, steps * batch, cell.gates * hidden),
    )
    lengths = None if lengths is None else lengths.to(x.device)
    sizes = cell.gates, cell.states, directions, hidden, plan.width, plan.units, WARPS
    launch, step = kernel.sweep[plan.slices, plan.groups, directions], kernel.equations(cell)
    with torch.cuda.device(x.device):
        for layer in range(layers):
            starts = range(layer * directions * each, (layer + 1) * directions * each, each)
            own, rows = [weights[start : start + each] for start in starts], x.flatten(0, 1)
            for (matrix, _, *biases), products in zip(own, projected, strict=True):
                if biases:
                    torch.addmm(biases[0], rows, matrix.T, out=products)
                else:
                    torch.mm(rows, matrix.T, out=products)
            x = x.new_empty(steps, batch, directions * hidden)
            if plan.units < plan.width:
                x.view(torch.int32).fill_(kernel.PENDING.value)
            recurrent = own[0][1], own[-1][1]
            offsets = (own[0][3], own[-1][3]) if design.bias else (None, None)
            launch(
                *(projected, *recurrent, *offsets, lengths, initial, final, x),
                *(steps, batch, layer, layers, step, *sizes),
                num_warps=WARPS,
                launch_cooperative_grid=plan.slices > 1,  # all its programs run at once
            )
    return x, list(final)
