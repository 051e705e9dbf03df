"""Speeding up a model that someone else wrote."""

import warnings
from typing import Literal, TypeVar

from torch import nn
from torch.nn.utils.parametrize import is_parametrized, type_before_parametrizations

from birnn.layers.modules import GRU, LSTM, RNN, Accelerated
from birnn.layers.quantized import QuantizedWeights

Model = TypeVar("Model", bound=nn.Module)
_REPLACEMENTS: dict[type, type] = {nn.RNN: RNN, nn.GRU: GRU, nn.LSTM: LSTM}


def _rebase(module: nn.Module, base: type) -> None:
    """Make the module an instance of `base`, beneath any parametrization."""
    if is_parametrized(module):
        # Its class is generated, and shared with its deep copies.
        generated = type(module)
        module.__class__ = type(generated.__name__, (base,), dict(vars(generated)))
    else:
        module.__class__ = base


def accelerate(model: Model, *, precision: Literal["float32", "int8"] = "float32") -> Model:
    """Move the model's RNN, GRU and LSTM layers onto birnn's kernels, in place, and return it.

    Parameters, hooks, the state dict and optimisers carry on. With `precision="int8"`, calls
    that need no gradient use an 8-bit copy of the weights.

    >>> model = birnn.accelerate(model)
    """
    if precision not in ("float32", "int8"):
        raise ValueError(
            f"precision is 'float32' or 'int8', not {precision!r}; for bf16, use torch.autocast"
        )
    for name, module in model.named_modules():
        kind = type_before_parametrizations(module)
        if kind in _REPLACEMENTS:
            _rebase(module, _REPLACEMENTS[kind])
        if isinstance(module, Accelerated):
            module._quantized = QuantizedWeights() if precision == "int8" else None
            module._quantize()
        elif isinstance(module, nn.RNNBase):
            warnings.warn(
                f"birnn.accelerate left {name or 'the model'} alone: {kind.__name__} is a subclass"
                " with code of its own. Derive it from birnn's layer to speed it up.",
                stacklevel=2,
            )
    return model
