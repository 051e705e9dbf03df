"""PyTorch's own operator, with `lengths=`, for the calls that the kernels do not cover.

All but `run_masked` is also TorchScript. States are lists, and tensors time-major or packed.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

Results = tuple[Tensor, list[Tensor]]


class Operator(NamedTuple):
    mode: str
    weights: list[Tensor]
    bias: bool
    layers: int
    dropout: float
    training: bool
    bidirectional: bool


def run(
    operator: Operator, x: Tensor, states: list[Tensor], sizes: Tensor | None = None
) -> Results:
    """`sizes` are the batch sizes of packed rows."""
    mode, weights, bias, layers, dropout, training, both = operator
    options = weights, bias, layers, dropout, training, both
    if mode == "LSTM":
        if sizes is None:
            output, hidden, memory = torch.lstm(x, states, *options, False)
        else:
            output, hidden, memory = torch.lstm(x, sizes, states, *options)
        return output, [hidden, memory]
    if sizes is None:
        if mode == "GRU":
            output, hidden = torch.gru(x, states[0], *options, False)
        elif mode == "RNN_TANH":
            output, hidden = torch.rnn_tanh(x, states[0], *options, False)
        else:
            output, hidden = torch.rnn_relu(x, states[0], *options, False)
    elif mode == "GRU":
        output, hidden = torch.gru(x, sizes, states[0], *options)
    elif mode == "RNN_TANH":
        output, hidden = torch.rnn_tanh(x, sizes, states[0], *options)
    else:
        output, hidden = torch.rnn_relu(x, sizes, states[0], *options)
    return output, [hidden]


def reordered(states: list[Tensor], order: Tensor | None) -> list[Tensor]:
    return states if order is None else [state.index_select(1, order) for state in states]


def run_packed(
    operator: Operator, x: PackedSequence, states: list[Tensor]
) -> tuple[PackedSequence, list[Tensor]]:
    rows, final = run(operator, x.data, reordered(states, x.sorted_indices), x.batch_sizes)
    output = PackedSequence(rows, x.batch_sizes, x.sorted_indices, x.unsorted_indices)
    return output, reordered(final, x.unsorted_indices)


def run_padded(operator: Operator, x: Tensor, states: list[Tensor], lengths: Tensor) -> Results:
    # Packing refuses an empty sequence: let it take one step on zeros, and discard that.
    is_empty = (lengths == 0).to(x.device).unsqueeze(1)
    packed = pack_padded_sequence(
        x.masked_fill(is_empty, 0), lengths.clamp(min=1), enforce_sorted=False
    )
    result, final = run_packed(operator, packed, states)
    output, _ = pad_packed_sequence(result, total_length=x.shape[0])
    kept = [torch.where(is_empty, states[index], state) for index, state in enumerate(final)]
    return output.masked_fill(is_empty, 0), kept


def run_masked(operator: Operator, x: Tensor, states: list[Tensor], lengths: Tensor) -> Results:
    """The same a step at a time, for graphs in which no shape may depend on the lengths."""
    steps, directions = x.shape[0], 1 + operator.bidirectional
    running = (torch.arange(steps).unsqueeze(1) < lengths).unsqueeze(2).to(x.device)
    each = len(operator.weights) // (operator.layers * directions)
    finals = []
    for layer in range(operator.layers):
        x = nn.functional.dropout(x, operator.dropout, operator.training and layer > 0)
        x, outputs = x.masked_fill(~running, 0), []
        for direction in range(directions):
            index, order = layer * directions + direction, -1 if direction else 1
            weights = operator.weights[index * each : (index + 1) * each]
            single = Operator(operator.mode, weights, operator.bias, 1, 0, operator.training, False)
            state, rows = [part[index : index + 1] for part in states], []
            for time in range(steps)[::order]:
                row, moved = run(single, x[time : time + 1], state)
                state = [  # PyTorch 2.11 exports an LSTM's state with an axis too many
                    new.view_as(old).where(running[time], old)
                    for new, old in zip(moved, state, strict=True)
                ]
                rows.append(row)
            outputs.append(torch.cat(rows[::order]))
            finals.append(state)
        x = torch.cat(outputs, dim=2)
    return x.masked_fill(~running, 0), [torch.cat(parts) for parts in zip(*finals, strict=True)]
