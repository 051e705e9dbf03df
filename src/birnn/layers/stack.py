"""A module's layers, one after another, on the kernels."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from birnn.kernels.cells.gru import GRU
from birnn.kernels.cells.lstm import LSTM
from birnn.kernels.cells.rnn import RNN_RELU, RNN_TANH
from birnn.kernels.precisions import precision_for
from birnn.layers.autograd import Differentiable
from birnn.layers.layout import Layout
from birnn.layers.memory import with_dense_rows
from birnn.layers.quantized import QuantizedWeights
from birnn.layers.stock import States
from birnn.layers.support import is_plain
from birnn.layers.sweeps import Layer

CELLS = {cell.name.upper(): cell for cell in (RNN_TANH, RNN_RELU, GRU, LSTM)}


def kernel_weights(module: nn.RNNBase) -> list[Tensor] | None:
    """The module's weights, if they are all that the kernels take them to be."""
    weights: list[Any] = module._flat_weights
    hidden, directions = module.hidden_size, 1 + module.bidirectional
    rows = CELLS[module.mode].gates * hidden
    rest = [(rows, hidden), *[(rows,)] * (2 * module.bias)]
    first, later = [(rows, module.input_size), *rest], [(rows, directions * hidden), *rest]
    expected = first * directions + later * (directions * (module.num_layers - 1))
    if all(map(is_plain, weights)) and [weight.shape for weight in weights] == expected:
        return [weight.contiguous() for weight in weights]
    return None


def run_stack(
    module: nn.RNNBase,
    weights: Sequence[Tensor],
    quantized: QuantizedWeights | None,
    layout: Layout,
    x: Tensor,
    states: States,
    *,
    autocast: bool,
) -> tuple[Tensor, States]:
    """`x` is time-major or packed. Without `states`, they start at zero."""
    cell, directions = CELLS[module.mode], 1 + module.bidirectional
    taping = torch.is_grad_enabled() and any(t.requires_grad for t in (x, *weights, *states))
    precision = "bf16" if autocast else "float32"
    if quantized and not taping:
        precision, weights = "int8", quantized.of(module, list(weights))
    layer = Layer(cell, precision_for(precision), layout, module.hidden_size, directions)

    if states:
        initials = torch.stack(states).float().contiguous().chunk(module.num_layers, dim=1)
    else:
        shape = cell.states, directions, layout.batch, module.hidden_size
        initials = (torch.zeros(shape, dtype=torch.float32, device="cpu"),) * module.num_layers
    dtype, x = x.dtype, x.float()
    each, finals = len(weights) // module.num_layers, []
    for index, initial in enumerate(initials):
        if index and module.dropout and module.training:
            x = nn.functional.dropout(x, module.dropout)
        own = weights[index * each : (index + 1) * each]
        if taping:
            x, final = Differentiable.apply(layer, with_dense_rows(x), initial, *own)
        else:
            x, final, _ = layer.forward(with_dense_rows(x), initial, own, taping=False)
        finals.append(final.unbind())
    results = [x, *map(torch.cat, zip(*finals, strict=True))]
    output, *final_states = [result.to(dtype) for result in results] if autocast else results
    return output, tuple(final_states)
