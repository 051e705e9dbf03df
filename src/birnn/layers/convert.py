"""Speeding up a model that someone else wrote."""

import warnings
from collections.abc import Iterator
from typing import Any, Literal, TypeVar

import torch
from torch import nn
from torch.nn.utils.parametrize import type_before_parametrizations

from birnn.layers.accelerated import Accelerated
from birnn.layers.cells import GRUCell, LSTMCell, RNNCell
from birnn.layers.dequantize import dequantize, quantized_kind
from birnn.layers.modules import GRU, LSTM, RNN
from birnn.layers.subclasses import objection, rebase

Model = TypeVar("Model", bound=nn.Module)
_OURS = RNN, GRU, LSTM, RNNCell, GRUCell, LSTMCell
_REPLACEMENTS: dict[type, type] = {getattr(nn, ours.__name__): ours for ours in _OURS}


def check_is_module(model: Any, function: str) -> None:
    """A library's reader or pipeline is often a plain object that holds the model."""
    if not isinstance(model, nn.Module):
        held = [n for n, v in getattr(model, "__dict__", {}).items() if isinstance(v, nn.Module)]
        hint = f"; try its .{' or .'.join(held)}" if held else ""
        given = f"the class {model.__name__}" if isinstance(model, type) else type(model).__name__
        raise TypeError(f"birnn.{function} takes a torch.nn.Module, not {given}{hint}")


def recurrent_modules(model: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    for name, module in model.named_modules():
        if (
            isinstance(module, (nn.RNNBase, nn.RNNCellBase))
            or quantized_kind(module)
            or getattr(module, "original_name", None) in [ours.__name__ for ours in _OURS]
        ):
            yield name or "the model", module


def _stock_kind(module: nn.Module) -> type | None:
    return next((stock for stock in _REPLACEMENTS if isinstance(module, stock)), None)


def why_passed_over(module: nn.Module) -> str | None:
    """Why `accelerate` cannot convert a recurrent module, if it cannot."""
    kind = type_before_parametrizations(module)
    if isinstance(module, Accelerated) or quantized_kind(module) is kind:
        return None
    if isinstance(module, torch.jit.ScriptModule):
        return "it is TorchScript"
    if stock := _stock_kind(module):
        if "forward" in vars(module):
            return "its forward has been replaced"
        return objection(kind, stock, _REPLACEMENTS[stock])
    return f"{kind.__name__} does not derive from one of torch.nn's layers or cells"


def accelerate(model: Model, *, precision: Literal["float32", "int8"] = "float32") -> Model:
    """Move the model's recurrent layers and cells onto birnn's kernels, in place, and return it.

    Parameters, hooks, the state dict and optimisers carry on. With `precision="int8"`, calls
    that need no gradient use an 8-bit copy of the weights.

    >>> model = birnn.accelerate(model)
    """
    check_is_module(model, "accelerate")
    if precision not in ("float32", "int8"):
        raise ValueError(
            f"precision is 'float32' or 'int8', not {precision!r}; for bf16, use torch.autocast"
        )
    modules, notes = list(recurrent_modules(model)), []
    for name, module in modules:
        if reason := why_passed_over(module):
            notes.append(f"left {name} alone: {reason}")
            continue
        if was_quantized := quantized_kind(module):
            dequantize(module)
        if not isinstance(module, Accelerated) and (stock := _stock_kind(module)):
            rebase(module, stock, _REPLACEMENTS[stock])
        assert isinstance(module, Accelerated)
        module._set_precision("int8" if was_quantized else precision)
    if not modules:
        notes.append(f"converted nothing: {type(model).__name__} has no recurrent layer or cell")
    for note in notes:
        warnings.warn(f"birnn.accelerate {note}", stacklevel=2)
    return model
