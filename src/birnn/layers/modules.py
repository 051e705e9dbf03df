"""`RNN`, `GRU` and `LSTM`: torch.nn's layers with another `forward`."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from birnn.layers import layout, stock
from birnn.layers.layout import Lengths
from birnn.layers.quantized import QuantizedWeights
from birnn.layers.stack import CELLS, kernel_weights, run_stack
from birnn.layers.stock import States, as_argument, as_tuple
from birnn.layers.support import is_being_recorded, is_plain


def rebase(module: nn.Module, base: type) -> None:
    """Make the module an instance of `base`, beneath any parametrization."""
    if nn.utils.parametrize.is_parametrized(module):
        # Its class is generated, and shared with its deep copies.
        generated = type(module)
        module.__class__ = type(generated.__name__, (base,), dict(vars(generated)))
    else:
        module.__class__ = base


class Accelerated(nn.RNNBase):
    """What the three layers share. A call that the kernels do not cover is left to torch.nn."""

    _quantized: QuantizedWeights | None = None

    def forward(self, input: Any, hx: Any = None, lengths: Lengths | None = None) -> Any:
        """As torch.nn's. With `lengths`, each sequence of a padded batch ends at its own.

        Outputs past a sequence's end are zero, and its final state is that of its own last step.
        """
        if isinstance(input, torch.fx.Proxy):  # stay one node of the graph, as torch.nn's do
            tracer: Any = input.tracer
            options = {} if lengths is None else {"lengths": lengths}
            return tracer.create_proxy(
                "call_module", tracer.path_of_module(self), (input, hx), options
            )
        if isinstance(input, PackedSequence):
            if lengths is not None:
                raise ValueError("lengths= is for a padded batch; a PackedSequence has its own")
            return self._packed(input, hx) or super().forward(input, hx)
        if lengths is not None:
            return self._padded(input, hx, lengths) or super().forward(input, hx)
        if is_being_recorded():
            return super().forward(input, hx)
        return self._padded(input, hx, None) or super().forward(input, hx)

    def _packed(self, packed: PackedSequence, hx: Any) -> tuple[PackedSequence, Any] | None:
        rows, states = packed.data, () if hx is None else as_tuple(hx)
        if (
            is_being_recorded()
            or rows.dim() != 2
            or not (weights := self._weights_for(rows, states))
        ):
            return None
        batch = layout.packed(packed.batch_sizes, len(rows))
        if batch is None or not self._fits(rows, states, (batch.batch,)):
            return None
        if packed.sorted_indices is not None:
            states = tuple(state.index_select(1, packed.sorted_indices) for state in states)
        output, final = self._on_kernels(weights, batch, rows, states)
        return packed._replace(data=output), self.permute_hidden(
            as_argument(final), packed.unsorted_indices
        )

    def _padded(self, x: Tensor, hx: Any, lengths: Lengths | None) -> tuple[Tensor, Any] | None:
        """None leaves the call to torch.nn, which also words the errors for wrong shapes."""
        if x.dim() not in (2, 3):
            return None
        batched, states = x.dim() == 3, () if hx is None else as_tuple(hx)
        x = x.transpose(0, 1) if batched and self.batch_first else x
        if not self._fits(x, states, x.shape[1:-1]):
            return None
        if not batched:
            x, states = x.unsqueeze(1), tuple(state.unsqueeze(1) for state in states)
        steps, batch, _ = x.shape
        ends = None if lengths is None else layout.checked_lengths(lengths, steps, batch)

        if not is_being_recorded() and (weights := self._weights_for(x, states)):
            rows = layout.dense(steps, batch) if ends is None else layout.padded(steps, ends)
            output, final = self._on_kernels(weights, rows, x, states)
        elif ends is None:
            return None
        else:
            output, final = self._on_stock(x, states, ends)
        if not batched:
            output, final = output.squeeze(1), tuple(state.squeeze(1) for state in final)
        elif self.batch_first:
            output = output.transpose(0, 1)
        return output, as_argument(final)

    def _state_shapes(self, batch: tuple[int, ...]) -> list[tuple[int, ...]]:
        sizes = (self.proj_size or self.hidden_size, self.hidden_size)[: CELLS[self.mode].states]
        return [(self.num_layers * (1 + self.bidirectional), *batch, size) for size in sizes]

    def _fits(self, x: Tensor, states: States, batch: tuple[int, ...]) -> bool:
        return torch.jit.is_tracing() or (
            x.shape[-1] == self.input_size
            and (not states or [state.shape for state in states] == self._state_shapes(batch))
        )

    def _weights_for(self, x: Tensor, states: States) -> list[Tensor] | None:
        """The weights, if the kernels cover this call."""
        lowered = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else None
        if lowered is torch.float16 or not all(is_plain(t, lowered) for t in (x, *states)):
            return None
        self._update_flat_weights()
        return kernel_weights(self)

    def _on_kernels(
        self, weights: list[Tensor], batch: layout.Layout, x: Tensor, states: States
    ) -> tuple[Tensor, States]:
        autocast = torch.is_autocast_enabled("cpu")
        return run_stack(self, weights, self._quantized, batch, x, states, autocast=autocast)

    def _on_stock(self, x: Tensor, states: States, lengths: Tensor) -> tuple[Tensor, States]:
        self._update_flat_weights()
        self.check_input(x, None)
        states = states or tuple(map(x.new_zeros, self._state_shapes(x.shape[1:-1])))
        if not torch.jit.is_tracing() and (is_being_recorded() or x.numel() == 0):
            return stock.masking(self, x, states, lengths)
        forward = super().forward

        def run(packed: PackedSequence, states: States) -> tuple[PackedSequence, States]:
            output, final = forward(packed, as_argument(states))
            return output, as_tuple(final)

        return stock.packing(run, x, states, lengths)

    def _quantize(self) -> None:
        """Take a fresh int8 copy of the weights, if this layer keeps one."""
        if self._quantized:
            self._quantized.forget()
            self._update_flat_weights()
            if weights := kernel_weights(self):
                self._quantized.of(self, weights)

    def __prepare_scriptable__(self) -> nn.Module:
        twin = copy.copy(self)
        vars(twin).pop("_quantized", None)
        rebase(twin, next(kind for kind in (nn.RNN, nn.GRU, nn.LSTM) if isinstance(self, kind)))
        return twin


class RNN(Accelerated, nn.RNN):
    """`torch.nn.RNN`, on birnn's kernels.

    >>> rnn = birnn.RNN(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class GRU(Accelerated, nn.GRU):
    """`torch.nn.GRU`, on birnn's kernels.

    >>> rnn = birnn.GRU(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class LSTM(Accelerated, nn.LSTM):
    """`torch.nn.LSTM`, on birnn's kernels.

    >>> rnn = birnn.LSTM(43, 256, num_layers=2, bidirectional=True)
    >>> output, (hidden, memory) = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """
