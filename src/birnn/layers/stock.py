"""PyTorch's own operator, with `lengths=`, for the calls that the kernels do not cover."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from birnn.layers.sweeps import Layer

States = tuple[Tensor, ...]


def as_tuple(state: Any) -> States:
    return (state,) if isinstance(state, Tensor) else tuple(state)


def as_argument(states: States) -> Any:
    """torch.nn takes a lone state bare."""
    return states[0] if len(states) == 1 else states


def _operator(
    name: str, weights: Sequence[Tensor], directions: int, *x: Tensor, states: States
) -> tuple[Tensor, States]:
    """One layer, on a time-major tensor or on packed rows and their batch sizes."""
    has_bias = any(weight.dim() == 1 for weight in weights)
    options = (has_bias, 1, 0.0, torch.is_grad_enabled(), directions == 2, False)[: 7 - len(x)]
    output, *final = getattr(torch, name)(*x, as_argument(states), list(weights), *options)
    return output, tuple(final)


def packing(
    run: Callable[[PackedSequence, States], tuple[PackedSequence, States]],
    x: Tensor,
    states: States,
    lengths: Tensor,
) -> tuple[Tensor, States]:
    """Run a function of packed sequences on a padded, time-major batch."""
    # Packing refuses an empty sequence: let it take one step on zeros, and discard that.
    is_empty = (lengths == 0).to(x.device).unsqueeze(1)
    packed = pack_padded_sequence(
        x.masked_fill(is_empty, 0), lengths.clamp(min=1), enforce_sorted=False
    )
    result, final = run(packed, states)
    output, _ = pad_packed_sequence(result, total_length=x.shape[0])
    kept = (torch.where(is_empty, *pair) for pair in zip(states, final, strict=True))
    return output.masked_fill(is_empty, 0), tuple(kept)


def masking(
    module: nn.RNNBase, x: Tensor, states: States, lengths: Tensor
) -> tuple[Tensor, States]:
    """The same a step at a time, for graphs in which no shape may depend on the lengths."""
    steps, directions = x.shape[0], 1 + module.bidirectional
    running = (torch.arange(steps).unsqueeze(1) < lengths).unsqueeze(2).to(x.device)
    each = len(module._flat_weights) // (module.num_layers * directions)
    finals = []
    for layer in range(module.num_layers):
        x = nn.functional.dropout(x, module.dropout, module.training and layer > 0)
        x, outputs = x.masked_fill(~running, 0), []
        for direction in range(directions):
            index, order = layer * directions + direction, -1 if direction else 1
            weights: Any = module._flat_weights[index * each : (index + 1) * each]
            state, rows = tuple(part[index : index + 1] for part in states), []
            for time in range(steps)[::order]:
                row, moved = _operator(
                    module.mode.lower(), weights, 1, x[time : time + 1], states=state
                )
                state = tuple(
                    new.where(running[time], old) for new, old in zip(moved, state, strict=True)
                )
                rows.append(row)
            outputs.append(torch.cat(rows[::order]))
            finals.append(state)
        x = torch.cat(outputs, dim=2)
    return x.masked_fill(~running, 0), tuple(
        torch.cat(parts) for parts in zip(*finals, strict=True)
    )


def run_layer(
    layer: Layer, x: Tensor, initial: Tensor, weights: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """What `Layer.forward` computes."""
    operator = partial(_operator, layer.cell.name, weights, layer.directions)

    def on_packed(packed: Any, states: States) -> tuple[PackedSequence, States]:
        ordered = tuple(state[:, packed.sorted_indices] for state in states)
        rows, final = operator(packed.data, packed.batch_sizes, states=ordered)
        return packed._replace(data=rows), tuple(
            state[:, packed.unsorted_indices] for state in final
        )

    layout, states = layer.layout, initial.unbind()
    if layout.lengths is not None:
        output, final = packing(on_packed, x, states, torch.from_numpy(layout.lengths))
    elif layout.batch_sizes is not None:
        output, final = operator(x, torch.from_numpy(layout.batch_sizes), states=states)
    else:
        output, final = operator(x, states=states)
    return output, torch.stack(final)
