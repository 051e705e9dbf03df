"""A module's layers, one after another, on the kernels."""

import operator
from functools import cache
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
from birnn.layers.support import is_plain
from birnn.layers.sweeps import Stack, States

_CELLS = {cell.name.upper(): cell for cell in (RNN_TANH, RNN_RELU, GRU, LSTM)}


@cache
def _shapes(
    mode: str, inputs: int, hidden: int, layers: int, directions: int, bias: bool
) -> list[tuple[int, ...]]:
    rows = _CELLS[mode].gates * hidden
    rest = [(rows, hidden), *[(rows,)] * (2 * bias)]
    first, later = [(rows, inputs), *rest], [(rows, directions * hidden), *rest]
    return first * directions + later * (directions * (layers - 1))


def kernel_weights(module: nn.RNNBase) -> list[Tensor] | None:
    """The module's weights, if they are all that the kernels take them to be."""
    registered = map(module._parameters.get, module._flat_weights_names)
    if not all(map(operator.is_, module._flat_weights, registered)):
        module._update_flat_weights()  # which takes longer than a small layer's kernel
    weights: list[Any] = module._flat_weights
    sizes = module.input_size, module.hidden_size, module.num_layers, 1 + module.bidirectional
    expected = _shapes(module.mode, *sizes, module.bias)
    if all(map(is_plain, weights)) and [weight.shape for weight in weights] == expected:
        return [weight.contiguous() for weight in weights]
    return None


def run_on_kernels(
    module: nn.RNNBase,
    weights: list[Tensor],
    quantized: QuantizedWeights | None,
    layout: Layout,
    x: Tensor,
    states: States,
) -> tuple[Tensor, States]:
    """`x` is time-major or packed. Without `states`, they start at zero."""
    cell, directions = _CELLS[module.mode], 1 + module.bidirectional
    taping = torch.is_grad_enabled() and any(t.requires_grad for t in (*weights, x, *states))
    precision, dtype = "float32", x.dtype
    if autocast := torch.is_autocast_enabled("cpu"):
        precision, x, states = "bf16", x.float(), [state.float() for state in states]
    if quantized and not taping:
        precision, weights = "int8", quantized.of(module, weights)
    elif quantized:
        quantized.forget()  # an optimiser's step will follow
    layers, dropout = module.num_layers, module.training and module.dropout
    stack = Stack(cell, precision_for(precision), layout, module.hidden_size, directions, layers)
    if dropout and layers > 1:
        each, finals = len(weights) // layers, []
        for layer in range(layers):
            x = nn.functional.dropout(x, dropout, training=layer > 0)
            initial = [state[layer * directions : (layer + 1) * directions] for state in states]
            own = weights[layer * each : (layer + 1) * each]
            x, final = _run(stack._replace(layers=1), x, initial, own, taping)
            finals.append(final)
        final = [torch.cat(parts) for parts in zip(*finals, strict=True)]
    else:
        x, final = _run(stack, x, states, weights, taping)
    return (x.to(dtype), [state.to(dtype) for state in final]) if autocast else (x, final)


def _run(
    stack: Stack, x: Tensor, states: States, weights: list[Tensor], taping: bool
) -> tuple[Tensor, States]:
    x, states = with_dense_rows(x), [state.contiguous() for state in states]
    if not taping:
        return stack.forward(x, states, weights, taping=False)[:2]
    output, *final = Differentiable.apply(stack, len(states), x, *states, *weights)
    return output, final
