"""`RNN`, `GRU` and `LSTM`: torch.nn's layers with another `forward`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from birnn.layers import layout, stock
from birnn.layers.layout import Lengths
from birnn.layers.quantized import QuantizedWeights
from birnn.layers.scripted import OneState, Scriptable, TwoStates
from birnn.layers.stack import kernel_weights, run_on_kernels
from birnn.layers.support import eager_under_compile, is_being_recorded, is_plain


def _as_list(hx: Any) -> list[Tensor]:
    return [] if hx is None else [hx] if isinstance(hx, Tensor) else list(hx)


def _as_result(states: Sequence[Tensor]) -> Any:
    """torch.nn gives a lone state bare."""
    return states[0] if len(states) == 1 else tuple(states)


class Accelerated(Scriptable):
    """What the three layers share. A call that the kernels do not cover is left to torch.nn."""

    __jit_ignored_attributes__ = ("_quantized",)
    _quantized: QuantizedWeights | None = None

    @eager_under_compile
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
        result: tuple[Any, Any] | None
        if not isinstance(input, PackedSequence):
            result = self._padded(input, _as_list(hx), lengths)
        elif lengths is None:
            result = self._packed(input, _as_list(hx))
        else:
            raise ValueError("lengths= is for a padded batch; a PackedSequence has its own")
        return result or super().forward(input, hx)

    def _packed(self, x: PackedSequence, states: list[Tensor]) -> tuple[PackedSequence, Any] | None:
        if x.data.dim() != 2 or not (weights := self._weights_for(x.data, states)):
            return None
        batch = layout.packed(x.batch_sizes, len(x.data))
        if batch is None or not self._fits(x.data, states, (batch.batch,)):
            return None
        if x.sorted_indices is not None and len(x.sorted_indices) != batch.batch:
            raise ValueError(f"sorted_indices must list the batch's {batch.batch} sequences")
        states = stock.reordered(states, x.sorted_indices)
        output, final = run_on_kernels(self, weights, self._quantized, batch, x.data, states)
        return x._replace(data=output), _as_result(stock.reordered(final, x.unsorted_indices))

    def _padded(
        self, x: Tensor, states: list[Tensor], lengths: Lengths | None
    ) -> tuple[Tensor, Any] | None:
        """None leaves the call to torch.nn, which also words the errors for wrong shapes."""
        weights = self._weights_for(x, states)
        if (not weights and lengths is None) or x.dim() not in (2, 3):
            return None
        batched = x.dim() == 3
        x = x.transpose(0, 1) if batched and self.batch_first else x
        if not self._fits(x, states, x.shape[1:-1]):
            return None
        if not batched:
            x, states = x.unsqueeze(1), [state.unsqueeze(1) for state in states]
        steps, batch, _ = x.shape
        ends = None if lengths is None else layout.checked_lengths(lengths, steps, batch)
        if weights:
            rows = layout.dense(steps, batch) if ends is None else layout.padded(steps, ends)
            output, final = run_on_kernels(self, weights, self._quantized, rows, x, states)
        else:
            assert ends is not None
            output, final = self._on_stock(x, states, ends)
        if not batched:
            output, final = output.squeeze(1), [state.squeeze(1) for state in final]
        elif self.batch_first:
            output = output.transpose(0, 1)
        return output, _as_result(final)

    def _fits(self, x: Tensor, states: list[Tensor], batch: tuple[int, ...]) -> bool:
        if torch.jit.is_tracing():
            return True
        count = self.num_layers * (1 + self.bidirectional)
        return x.shape[-1] == self.input_size and (
            not states
            or [state.shape for state in states]
            == [(count, *batch, n) for n in self._state_sizes()]
        )

    def _weights_for(self, x: Tensor, states: list[Tensor]) -> list[Tensor] | None:
        """The weights, if the kernels cover this call."""
        if is_being_recorded():
            return None
        lowered = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else None
        for tensor in (x, *states):
            if lowered is torch.float16 or not is_plain(tensor, lowered):
                return None
        return kernel_weights(self)

    def _on_stock(self, x: Tensor, states: list[Tensor], lengths: Tensor) -> stock.Results:
        self._update_flat_weights()
        self.check_input(x, None)
        states = states or self._zero_states(x, x.shape[1])
        if not torch.jit.is_tracing():
            if x.numel() == 0:
                width = self._state_sizes()[0] * (1 + self.bidirectional)
                return x.new_zeros(*x.shape[:2], width), [state.clone() for state in states]
            if is_being_recorded():
                return stock.run_masked(self._operator(), x, states, lengths)
        return stock.run_padded(self._operator(), x, states, lengths)

    def _quantize(self) -> None:
        """Take a fresh int8 copy of the weights, if this layer keeps one."""
        if self._quantized:
            self._quantized.forget()
            if weights := kernel_weights(self):
                self._quantized.of(self, weights)

    def _load_from_state_dict(self, *arguments: Any, **options: Any) -> None:
        super()._load_from_state_dict(*arguments, **options)
        if self._quantized:
            self._quantized.forget()


class RNN(Accelerated, OneState, nn.RNN):
    """`torch.nn.RNN`, on birnn's kernels.

    >>> rnn = birnn.RNN(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class GRU(Accelerated, OneState, nn.GRU):
    """`torch.nn.GRU`, on birnn's kernels.

    >>> rnn = birnn.GRU(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class LSTM(Accelerated, TwoStates, nn.LSTM):
    """`torch.nn.LSTM`, on birnn's kernels.

    >>> rnn = birnn.LSTM(43, 256, num_layers=2, bidirectional=True)
    >>> output, (hidden, memory) = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """
