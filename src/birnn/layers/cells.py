"""`RNNCell`, `GRUCell` and `LSTMCell`: torch.nn's single steps with another `forward`."""

from collections.abc import Sequence
from operator import attrgetter, itemgetter
from types import FunctionType
from typing import Any

from torch import Tensor, nn
from torch.compiler import is_compiling
from torch.jit import is_scripting

from birnn.layers.accelerated import Accelerated
from birnn.layers.design import STOCK_CELLS, Design, Form
from birnn.layers.support import as_fx_node, is_fx_leaf

_SEVERAL = tuple, list
_NAMES = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
_registered, _computed = itemgetter(*_NAMES), attrgetter(*_NAMES)


def _renamed(forward: Any) -> Any:
    """TorchScript knows a method by its function's name, and cannot call `super()`."""
    own = FunctionType(
        forward.__code__, forward.__globals__, "_stock_forward", forward.__defaults__
    )
    own.__annotations__ = forward.__annotations__
    return own


class SingleStep(Accelerated, nn.RNNCellBase):
    """What the cells share. Compilers see torch.nn's `forward`, so their graphs stay whole."""

    _design_settings = attrgetter("mode", "input_size", "hidden_size")
    _stock_forward: Any
    mode: str

    def _one_step(self, input: Any, hx: Any, states: Sequence[Any]) -> Any:
        """The new states, in a list if the kernels made them."""
        if not is_compiling():
            shortcut = self._shortcut
            if shortcut and (states_after := shortcut.run(self._parameters, input, states, None)):
                return states_after
            results = self._on_kernels(Form.ONE_STEP, input, states)
            if not isinstance(results, str):
                return list(results)
            if is_fx_leaf(self, input):
                return as_fx_node(self, input, hx)
        return self._stock_forward(input, hx)

    def _kernel_design(self) -> Design:
        bias = self.bias_ih is not None
        return Design(STOCK_CELLS[self.mode], self.input_size, self.hidden_size, bias)

    def _kernel_weights(self) -> Any:
        try:
            weights = _registered(self._parameters)
        except KeyError:  # normalised or pruned
            weights = _computed(self)
        return weights[:2] if weights[2] is None and weights[3] is None else weights


class OneStateStep(SingleStep):
    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        if not is_scripting():
            result = self._one_step(input, hx, () if hx is None else (hx,))
            return result[0] if type(result) is list else result
        return self._stock_forward(input, hx)


class RNNCell(OneStateStep, nn.RNNCell):
    """`torch.nn.RNNCell`, on birnn's kernels.

    >>> hidden = birnn.RNNCell(43, 256)(torch.randn(2, 43))
    """

    __jit_unused_properties__ = ["mode"]  # noqa: RUF012
    _stock_forward = _renamed(nn.RNNCell.forward)

    @property
    def mode(self) -> str:  # type: ignore[override]
        return "RNN_" + self.nonlinearity.upper()


class GRUCell(OneStateStep, nn.GRUCell):
    """`torch.nn.GRUCell`, on birnn's kernels.

    >>> hidden = birnn.GRUCell(43, 256)(torch.randn(2, 43))
    """

    mode, _stock_forward = "GRU", _renamed(nn.GRUCell.forward)


class LSTMCell(SingleStep, nn.LSTMCell):
    """`torch.nn.LSTMCell`, on birnn's kernels.

    >>> hidden, memory = birnn.LSTMCell(43, 256)(torch.randn(2, 43))
    """

    mode, _stock_forward = "LSTM", _renamed(nn.LSTMCell.forward)

    def forward(
        self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        if not is_scripting():
            states = () if hx is None else hx if isinstance(hx, _SEVERAL) else (hx,)
            result = self._one_step(input, hx, states)
            return tuple(result) if type(result) is list else result
        return self._stock_forward(input, hx)
