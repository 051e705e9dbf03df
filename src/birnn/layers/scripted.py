"""What `torch.jit.script` compiles in place of a layer's `forward`, `lengths=` included."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from birnn.layers import stock

Pair = tuple[Tensor, Tensor]


class Scriptable(nn.RNNBase):
    __overloads__ = {"forward": ["_scripted_padded", "_scripted_packed"]}  # noqa: RUF012

    def __prepare_scriptable__(self) -> nn.Module:
        self._is_scripted = True
        return self

    def __dir__(self) -> list[str]:
        """Tracing scripts any module in which it finds exported methods, and fails on its hooks."""
        hidden = () if "_is_scripted" in vars(self) else self.__overloads__["forward"]
        return [name for name in super().__dir__() if name not in hidden]

    def _operator(self) -> stock.Operator:
        return stock.Operator(
            self.mode,
            self._flat_weights,  # type: ignore[arg-type]
            self.bias,
            self.num_layers,
            self.dropout,
            self.training,
            self.bidirectional,
        )

    def _state_sizes(self) -> list[int]:
        output = self.proj_size if self.proj_size > 0 else self.hidden_size
        return [output, self.hidden_size] if self.mode == "LSTM" else [output]

    def _zero_states(self, like: Tensor, batch: int) -> list[Tensor]:
        count = self.num_layers * (2 if self.bidirectional else 1)
        return [like.new_zeros(count, batch, size) for size in self._state_sizes()]

    def _checked_states(self, x: Tensor, batch: int, states: list[Tensor] | None) -> list[Tensor]:
        zeros = self._zero_states(x, batch)
        if states is None:
            return zeros
        for index, state in enumerate(states):
            if state.shape != zeros[index].shape:
                raise RuntimeError(f"Expected hidden size {zeros[index].shape}, got {state.shape}")
        return states

    def _script_padded(
        self, x: Tensor, states: list[Tensor] | None, lengths: Tensor | None
    ) -> stock.Results:
        batched = x.dim() != 2
        if not batched:
            x = x.unsqueeze(1)
            states = None if states is None else [state.unsqueeze(1) for state in states]
        elif self.batch_first:
            x = x.transpose(0, 1)
        self.check_input(x, None)
        initial = self._checked_states(x, x.shape[1], states)
        if lengths is None:
            output, final = stock.run(self._operator(), x, initial)
        else:
            ends = lengths.cpu().reshape(x.shape[1])
            if bool(((ends < 0) | (ends > x.shape[0])).any()):
                raise ValueError("lengths must be from 0 to the input's number of steps")
            output, final = stock.run_padded(self._operator(), x, initial, ends)
        if not batched:
            return output.squeeze(1), [state.squeeze(1) for state in final]
        return output.transpose(0, 1) if self.batch_first else output, final

    def _script_packed(
        self, x: PackedSequence, states: list[Tensor] | None
    ) -> tuple[PackedSequence, list[Tensor]]:
        self.check_input(x.data, x.batch_sizes)
        initial = self._checked_states(x.data, int(x.batch_sizes[0]), states)
        return stock.run_packed(self._operator(), x, initial)


class OneState(Scriptable):
    @torch.jit.export
    def _scripted_padded(
        self, input: Tensor, hx: Tensor | None = None, lengths: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        output, final = self._script_padded(input, None if hx is None else [hx], lengths)
        return output, final[0]

    @torch.jit.export
    def _scripted_packed(
        self, input: PackedSequence, hx: Tensor | None = None
    ) -> tuple[PackedSequence, Tensor]:
        output, final = self._script_packed(input, None if hx is None else [hx])
        return output, final[0]


class TwoStates(Scriptable):
    @torch.jit.export
    def _scripted_padded(
        self, input: Tensor, hx: Pair | None = None, lengths: Tensor | None = None
    ) -> tuple[Tensor, Pair]:
        output, final = self._script_padded(input, None if hx is None else [hx[0], hx[1]], lengths)
        return output, (final[0], final[1])

    @torch.jit.export
    def _scripted_packed(
        self, input: PackedSequence, hx: Pair | None = None
    ) -> tuple[PackedSequence, Pair]:
        output, final = self._script_packed(input, None if hx is None else [hx[0], hx[1]])
        return output, (final[0], final[1])
