"""`RNN`, `GRU` and `LSTM`: torch.nn's layers with another `forward`."""

from typing import Any

import torch
from torch import Tensor, nn

from birnn.layers import gpu, layout, stock
from birnn.layers.layer import Layer
from birnn.layers.layout import Lengths
from birnn.layers.scripted import OneState, Scriptable, TwoStates
from birnn.layers.support import as_fx_node, is_being_recorded, is_fx_leaf


class StockLayer(Layer, Scriptable):
    """A call that no kernel covers is left to torch.nn, which also words the errors."""

    def _without_kernels(self, reason: str, input: Any, hx: Any, lengths: Lengths | None) -> Any:
        if is_fx_leaf(self, input):
            return as_fx_node(self, input, hx, **{} if lengths is None else {"lengths": lengths})
        may_suit_gpu = type(input) is Tensor and input.is_cuda and not is_being_recorded()
        if (lengths is None and not may_suit_gpu) or input.dim() not in (2, 3):
            return super(Layer, self).forward(input, hx)
        batched = input.dim() == 3
        x = input.transpose(0, 1) if batched and self.batch_first else input
        states = [] if hx is None else [hx] if isinstance(hx, Tensor) else list(hx)
        if not self._fits_padded(x, states):
            return super(Layer, self).forward(input, hx)
        if not batched:
            x, states = x.unsqueeze(1), [state.unsqueeze(1) for state in states]
        ends = None if lengths is None else layout.as_lengths(lengths, x.shape[1])
        if may_suit_gpu and (results := self._on_gpu(x, states, ends)):
            output, final = results
        elif ends is None:
            return super(Layer, self).forward(input, hx)
        else:
            output, final = self._padded_on_stock(x, states, ends)
        if not batched:
            output, final = output.squeeze(1), [state.squeeze(1) for state in final]
        elif self.batch_first:
            output = output.transpose(0, 1)
        return output, final[0] if len(final) == 1 else tuple(final)

    def _fits_padded(self, x: Tensor, states: list[Tensor]) -> bool:
        if torch.jit.is_tracing():
            return True
        count = self.num_layers * (1 + self.bidirectional)
        expected = [(count, *x.shape[1:-1], size) for size in self._state_sizes()]
        return x.shape[-1] == self.input_size and [s.shape for s in states] in ([], expected)

    def _on_gpu(
        self, x: Tensor, states: list[Tensor], lengths: Tensor | None
    ) -> stock.Results | None:
        design, weights = self._kernel_design(), self._kernel_weights()
        plan = gpu.plan_for(design, weights, x, states, lengths is not None)
        if not plan or (self.training and self.dropout):
            return None
        if lengths is not None:
            layout.check_range(lengths, len(x))
        if self._watcher:
            self._watcher(plan)
        return gpu.run(design, plan, weights, x, states, lengths)

    def _padded_on_stock(self, x: Tensor, states: list[Tensor], lengths: Tensor) -> stock.Results:
        self._update_flat_weights()
        self.check_input(x, None)
        states = states or self._zero_states(x, x.shape[1])
        if not torch.jit.is_tracing():
            if not torch.compiler.is_compiling():
                layout.check_range(lengths, len(x))
            if x.numel() == 0:
                width = self._state_sizes()[0] * (1 + self.bidirectional)
                return x.new_zeros(*x.shape[:2], width), [state.clone() for state in states]
            if is_being_recorded():
                return stock.run_masked(self._operator(), x, states, lengths)
        return stock.run_padded(self._operator(), x, states, lengths)


class RNN(StockLayer, OneState, nn.RNN):
    """`torch.nn.RNN`, on birnn's kernels.

    >>> rnn = birnn.RNN(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class GRU(StockLayer, OneState, nn.GRU):
    """`torch.nn.GRU`, on birnn's kernels.

    >>> rnn = birnn.GRU(43, 256, bidirectional=True)
    >>> output, hidden = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """


class LSTM(StockLayer, TwoStates, nn.LSTM):
    """`torch.nn.LSTM`, on birnn's kernels.

    >>> rnn = birnn.LSTM(43, 256, num_layers=2, bidirectional=True)
    >>> output, (hidden, memory) = rnn(torch.randn(35, 2, 43), lengths=[35, 20])
    """
